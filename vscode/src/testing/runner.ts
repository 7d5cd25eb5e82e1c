import * as vscode from "vscode";
import { canonical } from "../documents";
import { isCancellation, isDisconnection, showError } from "../errors";
import type { Place } from "../protocol";
import type { Server } from "../server";
import { ContinuousRun } from "./continuous";
import type { Task } from "./report";
import { RunReports, runStopped, summarize } from "./run-reports";
import { selectByFile } from "./selection";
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
  private readonly requested = new vscode.EventEmitter<void>();
  /** Fires when the Test Explorer or the gutter asks for a run. */
  readonly onRequest = this.requested.event;

  constructor(
    private readonly controller: vscode.TestController,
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
            return continuous.add(isEverything(request) ? undefined : [...this.select(request).keys()], token);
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
  }

  runAll(): Promise<void> {
    return this.runRequest("shout.run", new vscode.TestRunRequest(undefined, undefined, this.profiles["shout.run"]));
  }

  async runAt(command: FileCommand, { uri, line }: Place): Promise<void> {
    const place = { uri: canonical(uri), line };
    await this.server.ready();
    await this.tree.relist([place.uri]);
    const outline = this.tree.outline(place.uri);
    // The server says why a file is not a test.
    if (!outline) return void (await this.server.execute(command, place));
    const { item, from } = outline.findLast(({ from }) => from <= (line ?? -1)) ?? outline[0];
    // A rerun repeats the whole item under the profile, so a run of less than an item gets none.
    const isWhole = line === undefined || (line === from && item !== outline[0].item);
    const request = new vscode.TestRunRequest([item], undefined, isWhole ? this.profiles[command] : undefined);
    await this.within(request, (session) => this.runFile(session, command, place, { chosen: [item] }));
  }

  async stop(): Promise<void> {
    for (const source of this.active) source.cancel();
    await this.server.execute("shout.stop", {});
  }

  private async runRequest(command: FileCommand, request: vscode.TestRunRequest): Promise<void> {
    await this.server.ready();
    await this.within(request, async (session) => {
      await (request.include
        ? this.tree.relist(request.include.map(({ uri }) => String(uri)))
        : this.tree.refreshAll());
      const files = this.select(request);
      if (isEverything(request) && command === "shout.run")
        return this.send(session, "shout.runAll", {}, [...files.keys()]);

      const enqueue = (item: vscode.TestItem) =>
        item.children.size > 0 ? item.children.forEach(enqueue) : session.run.enqueued(item);
      for (const item of [...files.values()].flat()) enqueue(item);
      for (const [uri, items] of files) {
        await this.runItems(session, command, uri, items).catch((error) => {
          // Any other error is this file's alone, and shows on its item.
          if (isCancellation(error) || isDisconnection(error)) throw error;
        });
      }
    });
  }

  private select({ include, exclude }: vscode.TestRunRequest): Map<string, vscode.TestItem[]> {
    const originals = (rows: readonly vscode.TestItem[]) => rows.map((row) => this.tree.verdicts.original(row));
    return selectByFile(originals(include ?? this.tree.everyFile()), originals(exclude ?? []));
  }

  private async runItems(
    session: Session,
    command: FileCommand,
    uri: string,
    chosen: vscode.TestItem[],
  ): Promise<void> {
    const inOrder = chosen.toSorted((a, b) => (a.range?.start.line ?? 0) - (b.range?.start.line ?? 0));
    const listed = this.tree.outline(uri);
    // Where sections share one shell, running the last runs them all. An update takes one at a time.
    const isOneRun = command === "shout.run" && !(listed && this.tree.isIsolated(listed));
    for (const item of isOneRun ? inOrder.slice(-1) : inOrder) {
      await this.tree.refresh(uri); // an update, or typing, may have moved its lines
      const span = this.tree.outline(uri)?.find((span) => span.item.id === item.id);
      if (!span) continue;
      const place = { uri, line: item.parent ? span.from : undefined };
      await this.runFile(session, command, place, { chosen, hasMore: item !== inOrder.at(-1) });
    }
  }

  private runFile(session: Session, command: FileCommand, place: Place, task: Task): Promise<void> {
    return this.send(session, command, place, [place.uri], task);
  }

  private async send(
    { run, token }: Session,
    command: RunCommand,
    place: Partial<Place>,
    uris: string[],
    task: Task = {},
  ): Promise<void> {
    const reports = new RunReports(run, this.tree, { ...task, line: place.line, updating: command === "shout.update" });
    for (const uri of uris) reports.expect(uri);
    const { summary } = await stream(this.server, command, place, reports, token);
    const name = place.uri ? `${this.tree.outline(place.uri)?.[0].item.label ?? place.uri}: ` : "";
    summarize(run, `${name}${summary}`);
  }

  private async within(request: vscode.TestRunRequest, work: (session: Session) => Promise<void>): Promise<void> {
    const run = this.controller.createTestRun(request);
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
