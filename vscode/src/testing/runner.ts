import * as vscode from "vscode";
import { canonical, openTranscripts } from "../documents";
import { isCancellation, isDisconnection, showError } from "../errors";
import type { Place } from "../protocol";
import type { Server } from "../server";
import { FileReport } from "./report";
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
  private readonly profiles: Record<FileCommand, vscode.TestRunProfile>;
  /** When the Test Explorer or the gutter last asked for a run, in milliseconds since the epoch. */
  requestedAt = 0;

  constructor(
    private readonly controller: vscode.TestController,
    private readonly tree: Tree,
    private readonly server: Server,
  ) {
    const profile = (label: string, command: FileCommand) =>
      controller.createRunProfile(
        label,
        vscode.TestRunProfileKind.Run,
        (request) => {
          this.requestedAt = Date.now();
          return this.runRequest(command, request).catch(showError);
        },
        command === "shout.run",
      );
    this.profiles = {
      "shout.run": profile("Run", "shout.run"),
      "shout.update": profile("Update Expectations", "shout.update"),
    };
  }

  runAll(): Promise<void> {
    return this.runRequest("shout.run", new vscode.TestRunRequest(undefined, undefined, this.profiles["shout.run"]));
  }

  async runAt(command: FileCommand, { uri, line }: Place): Promise<void> {
    const place = { uri: canonical(uri), line };
    await this.server.ready();
    await this.relist([place.uri]);
    const outline = this.tree.outline(place.uri);
    // The server says why a file is not a test.
    if (!outline) return void (await this.server.execute(command, place));
    const { item, from } = outline.findLast(({ from }) => from <= (line ?? -1)) ?? outline[0];
    // A rerun repeats the whole item under the profile, so a run of less than an item gets none.
    const isWhole = line === undefined || (line === from && item.id !== place.uri);
    const request = new vscode.TestRunRequest([item], undefined, isWhole ? this.profiles[command] : undefined);
    await this.within(request, (session) => this.runFile(session, command, place));
  }

  /** Runs a saved file, unless it is a setup file or has no command. */
  async runSaved(uri: string): Promise<void> {
    await this.tree.refresh(uri);
    if (this.server.running && this.tree.outline(uri)) await this.runAt("shout.run", { uri });
  }

  async stop(): Promise<void> {
    for (const source of this.active) source.cancel();
    await this.server.execute("shout.stop", {});
  }

  private async runRequest(command: FileCommand, request: vscode.TestRunRequest): Promise<void> {
    await this.server.ready();
    await this.within(request, async (session) => {
      await (request.include ? this.relist(request.include.map(({ uri }) => String(uri))) : this.tree.refreshAll());
      const files = selectByFile(request.include ?? this.tree.everyFile(), request.exclude ?? []);
      const isEverything = !request.include && !request.exclude?.length && vscode.workspace.workspaceFolders?.length;
      if (isEverything && command === "shout.run") return this.send(session, "shout.runAll", {}, [...files.keys()]);

      for (const item of [...files.values()].flat()) session.run.enqueued(item);
      for (const [uri, items] of files) {
        items.sort((a, b) => (a.range?.start.line ?? 0) - (b.range?.start.line ?? 0));
        // Sections share one shell, so running the last runs them all. An update takes one at a time.
        for (const item of command === "shout.run" ? items.slice(-1) : items) {
          await this.runItem(session, command, uri, item).catch((error) => {
            // Any other error is this file's alone, and shows on its item.
            if (isCancellation(error) || isDisconnection(error)) throw error;
          });
        }
      }
    });
  }

  private async runItem(session: Session, command: FileCommand, uri: string, item: vscode.TestItem): Promise<void> {
    await this.tree.refresh(uri); // an update, or typing, may have moved its lines
    const span = this.tree.outline(uri)?.find((span) => span.item.id === item.id);
    if (span) await this.runFile(session, command, { uri, line: item.id === uri ? undefined : span.from });
    else session.run.skipped(item);
  }

  private runFile(session: Session, command: FileCommand, place: Place): Promise<void> {
    return this.send(session, command, place, [place.uri]);
  }

  private async send(
    { run, token }: Session,
    command: RunCommand,
    place: Partial<Place>,
    uris: string[],
  ): Promise<void> {
    const reports = new Map<string, FileReport>();
    for (const uri of uris) {
      const outline = this.tree.outline(uri);
      if (outline) reports.set(uri, new FileReport(run, outline, place.line, command === "shout.update"));
    }
    const { summary } = await stream(this.server, command, place, reports, token);
    const name = place.uri ? `${this.tree.outline(place.uri)?.[0].item.label ?? place.uri}: ` : "";
    run.appendOutput(`${name}${summary}\r\n`);
    vscode.window.setStatusBarMessage(`shout: ${summary}`, 5000);
  }

  /** Brings files' lines up to date. The server lists a closed file only as part of the workspace. */
  private async relist(uris: string[]): Promise<void> {
    const open = openTranscripts();
    if (uris.some((uri) => !open.includes(uri))) await this.tree.refreshAll();
    for (const uri of new Set(uris)) await this.tree.refresh(uri);
  }

  private async within(request: vscode.TestRunRequest, work: (session: Session) => Promise<void>): Promise<void> {
    const run = this.controller.createTestRun(request);
    const source = new vscode.CancellationTokenSource();
    const subscription = run.token.onCancellationRequested(() => source.cancel());
    if (run.token.isCancellationRequested) source.cancel();
    this.active.add(source);
    try {
      await work({ run, token: source.token });
    } finally {
      this.active.delete(source);
      subscription.dispose();
      run.end();
    }
  }
}
