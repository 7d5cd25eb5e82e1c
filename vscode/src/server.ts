import type { ChildProcess } from "node:child_process";
import * as vscode from "vscode";
import { type NotificationType, State } from "vscode-languageclient/node";
import { spawnServer } from "./binary";
import { Client, type Hooks } from "./client";
import {
  commandRequest,
  eventNotification,
  resultsChangedNotification,
  runEndedNotification,
  testsChangedNotification,
} from "./protocol";
import { messageOf, notice } from "./text";

/** Thrown when there is no server. The user has been told why. */
export class Unavailable extends Error {}

/** Starts, stops and restarts the language server. */
export class Server {
  private readonly started = new vscode.EventEmitter<void>();
  private readonly stopped = new vscode.EventEmitter<void>();
  /** Each subscribes a new client to one notification. */
  private readonly relays: ((client: Client) => void)[] = [];
  readonly onDidStart = this.started.event;
  readonly onDidStop = this.stopped.event;
  readonly onEvent = this.relay(eventNotification);
  readonly onRunEnded = this.relay(runEndedNotification);
  readonly onTestsChanged = this.relay(testsChangedNotification);
  readonly onResultsChanged = this.relay(resultsChangedNotification);

  private current?: { child: ChildProcess; client: Client };
  /** Settles when the latest start has worked or failed. */
  private starting: Promise<void> = Promise.resolve();
  private stopping: Promise<void> = Promise.resolve();
  /** Counts stops, so that a start can tell when it has been overtaken. */
  private generation = 0;
  private problem = "the language server is not running.";

  constructor(
    private readonly bundled: string,
    private readonly log: vscode.LogOutputChannel,
    private readonly hooks: Hooks,
  ) {}

  /** The client, for background work that can do without one. */
  get running(): Client | undefined {
    return this.current?.client.isRunning() ? this.current.client : undefined;
  }

  /** The client, for something that the user asked for. */
  async ready(): Promise<Client> {
    await this.starting;
    if (this.running) return this.running;
    void this.explain();
    throw new Unavailable(this.problem);
  }

  /** The URIs of the open documents that the server reads as transcripts. */
  openTranscripts(): string[] {
    return vscode.workspace.textDocuments
      .filter((open) => this.running?.isTranscript(open))
      .map(({ uri }) => String(uri));
  }

  async execute(command: string, argument: object, token?: vscode.CancellationToken): Promise<unknown> {
    const client = await this.ready();
    return client.sendRequest(commandRequest, { command, arguments: [argument] }, token);
  }

  restart(): Promise<void> {
    const stopped = this.stop();
    const generation = this.generation;
    this.starting = stopped.then(() => this.start(generation));
    return this.starting;
  }

  stop(): Promise<void> {
    this.generation++;
    const { current } = this;
    this.current = undefined;
    if (current) {
      // Stopping fails if the server is slow or never answered. After SIGTERM it still runs its teardowns.
      this.stopping = current.client.stop().catch(() => void current.child.kill());
    }
    return this.stopping;
  }

  /** Makes an event of a notification, from whichever server is running. */
  private relay<T>(type: NotificationType<T>): vscode.Event<T> {
    const emitter = new vscode.EventEmitter<T>();
    this.relays.push((client) => client.onNotification(type, (params) => emitter.fire(params)));
    return emitter.event;
  }

  private async start(generation: number): Promise<void> {
    const isLatest = () => generation === this.generation;
    if (!vscode.workspace.isTrusted || !isLatest()) return;
    const fail = (problem: string) => {
      if (!isLatest()) return;
      this.generation++; // one failure can surface in several ways, and gets one message
      this.problem = problem;
      this.log.error(problem);
      void this.explain();
    };
    const child = await spawnServer(this.bundled).catch((error) => fail(messageOf(error)));
    if (!child) return;
    if (!isLatest()) return void child.kill();

    let problem = `${child.spawnfile} did not answer as a language server. Check the shout.path setting.`;
    const client = new Client(child, this.log, this.hooks, () => fail(problem));
    client.onDidChangeState(({ newState }) => newState === State.Stopped && this.stopped.fire());
    for (const relay of this.relays) relay(client);
    this.current = { child, client };
    try {
      await client.start();
      problem = "the language server stopped unexpectedly. Restart it to check and run transcripts.";
      this.started.fire();
    } catch {
      fail(problem);
    }
  }

  private async explain(): Promise<void> {
    if (!vscode.workspace.isTrusted) {
      const manage = await vscode.window.showWarningMessage(
        notice("nothing runs until you trust this workspace."),
        "Manage Trust",
      );
      if (manage) await vscode.commands.executeCommand("workbench.trust.manage");
      return;
    }
    const choice = await vscode.window.showErrorMessage(notice(this.problem), "Restart", "Open Settings", "Show Log");
    if (choice === "Restart") await this.restart();
    if (choice === "Open Settings") await vscode.commands.executeCommand("workbench.action.openSettings", "shout.path");
    if (choice === "Show Log") this.log.show();
  }
}
