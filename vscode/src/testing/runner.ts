import * as vscode from "vscode";
import { canonical } from "../documents";
import { isCancellation, showError } from "../errors";
import type { Place, Target } from "../protocol";
import type { Server } from "../server";
import { ContinuousRun } from "./continuous";
import { LastCursor } from "./last-cursor";
import { RunReports, runStopped, summarize } from "./run-reports";
import { type Choice, choose, selectByFile } from "./selection";
import { type RunCommand, stream } from "./stream";
import type { Tree } from "./tree";

type FileCommand = Exclude<RunCommand, "shout.runAll">;

interface Session {
  run: vscode.TestRun;
  token: vscode.CancellationToken;
}

/** Makes a Test Explorer run of every run, wherever it was asked for. */
export class Runner {
  private readonly active = new Set<vscode.CancellationTokenSource>();
  readonly profiles: Record<FileCommand, vscode.TestRunProfile>;
  private readonly lastCursor: LastCursor;
  private readonly requested = new vscode.EventEmitter<void>();
  /** Fires when the Test Explorer or the gutter asks for a run. */
  readonly onRequest = this.requested.event;

  constructor(
    controller: vscode.TestController,
    private readonly tree: Tree,
    private readonly server: Server,
  ) {
    const continuous = new ContinuousRun(server);
    const profile = (label: string, command: FileCommand) =>
      controller.createRunProfile(
        label,
        vscode.TestRunProfileKind.Run,
        (request, token) => {
          if (request.continuous) {
            return continuous.add(isEverything(request) ? undefined : [...selectByFile(tree, request).keys()], token);
          }
          this.requested.fire();
          return this.runRequest(command, request).catch(showError);
        },
        command === "shout.run",
      );
    this.profiles = {
      "shout.run": profile("Run", "shout.run"),
      "shout.update": profile("Update Expectations", "shout.update"),
    };
    this.profiles["shout.run"].supportsContinuousRun = true;
    this.lastCursor = new LastCursor(controller, (place) => {
      this.requested.fire();
      return this.runAt("shout.run", place).catch(showError);
    });
  }

  get isRunning(): boolean {
    return this.active.size > 0;
  }

  dispose(): void {
    this.lastCursor.dispose();
  }

  runAll(): Promise<void> {
    return this.runRequest("shout.run", new vscode.TestRunRequest(undefined, undefined, this.profiles["shout.run"]));
  }

  /** A rerun of what starts here is a plain run, so that nothing is rewritten unawares. */
  async runAt(command: FileCommand, place: Place): Promise<void> {
    const uri = canonical(place.uri);
    const { line } = place;
    await this.server.ready();
    await this.tree.relist([uri]);
    const outline = this.tree.outline(uri);
    // The server says why a file is not a test.
    if (!outline) return void (await this.server.execute(command, place));
    const { item, from } = outline.findLast(({ from }) => from <= (line ?? -1)) ?? outline[0];
    const isWhole = line === undefined || (line === from && item !== outline[0].item);
    const profile = isWhole ? this.profiles["shout.run"] : await this.lastCursor.remember({ uri, line });
    const choice = { uri, lines: line === undefined ? undefined : [line], chosen: [item] };
    await this.within(new vscode.TestRunRequest([item], undefined, profile), (session) =>
      this.send(session, command, [choice]),
    );
  }

  async stop(): Promise<void> {
    for (const source of this.active) source.cancel();
    await this.server.execute("shout.stop", {});
  }

  private async runRequest(command: FileCommand, request: vscode.TestRunRequest): Promise<void> {
    await this.server.ready();
    await this.within(request, async (session) => {
      const choices = await choose(this.tree, request);
      const isRunAll = isEverything(request) && command === "shout.run";
      if (isRunAll || choices.length > 0) await this.send(session, isRunAll ? "shout.runAll" : command, choices);
    });
  }

  /** Sends all the files in one command, so that the project's `before` runs once. */
  private async send({ run, token }: Session, command: RunCommand, choices: Choice[]): Promise<void> {
    const reports = new RunReports(run, this.tree, command === "shout.update");
    for (const choice of choices) reports.expect(choice.uri, choice);
    const files: Target[] = command === "shout.runAll" ? [] : choices.map(({ uri, lines }) => ({ uri, lines }));
    const only = files.length === 1 ? files[0] : undefined;
    const argument = files.length > 1 ? { files } : { ...only };
    const { summary } = await stream(this.server, command, argument, reports, token);
    const name = only && this.tree.outline(only.uri)?.[0].item.label;
    summarize(run, name ? `${name}: ${summary}` : summary);
  }

  private async within(request: vscode.TestRunRequest, work: (session: Session) => Promise<void>): Promise<void> {
    const run = this.tree.startRun(request);
    const source = new vscode.CancellationTokenSource();
    const subscription = run.token.onCancellationRequested(() => source.cancel());
    if (run.token.isCancellationRequested) source.cancel();
    this.active.add(source);
    try {
      await work({ run, token: source.token });
    } catch (error) {
      if (isCancellation(error)) summarize(run, runStopped);
      throw error;
    } finally {
      this.active.delete(source);
      subscription.dispose();
      run.end();
    }
  }
}

function isEverything({ include, exclude }: vscode.TestRunRequest): boolean {
  return !include && !exclude?.length && Boolean(vscode.workspace.workspaceFolders?.length);
}
