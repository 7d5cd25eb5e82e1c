import * as vscode from "vscode";
import { canonical } from "../documents";
import { showError } from "../errors";
import type { RunEnded, RunEvent } from "../protocol";
import type { Server } from "../server";
import { RunReports, runStopped, serverStopped, summarize } from "./run-reports";
import type { Tree } from "./tree";

/** Shows the runs that the server starts by itself, after a save or while it watches, in the Test Explorer. */
export class ServerRuns {
  /** By stream. */
  private readonly runs = new Map<string, { run: vscode.TestRun; reports: RunReports }>();
  /** Events wait in order while a file's sections, which may just have been typed, are listed again. */
  private queue: Promise<void> = Promise.resolve();

  constructor(
    private readonly profile: vscode.TestRunProfile,
    private readonly tree: Tree,
    private readonly server: Server,
  ) {
    server.onEvent((event) => {
      const { stream } = event;
      if (typeof stream === "string") this.inTurn(() => this.take(stream, event));
    });
    server.onRunEnded((ended) => this.inTurn(() => this.end(ended)));
    server.onDidStop(() =>
      this.inTurn(() => {
        for (const stream of this.runs.keys()) this.end({ stream, error: serverStopped });
      }),
    );
  }

  get isRunning(): boolean {
    return this.runs.size > 0;
  }

  private inTurn(work: () => void | Promise<void>): void {
    this.queue = this.queue.then(work).catch(showError);
  }

  private async take(stream: string, event: RunEvent): Promise<void> {
    if (event.kind === "start") {
      const uri = canonical(event.uri);
      if (!this.runs.has(stream)) await this.tree.refreshAll();
      await this.tree.refresh(uri);
      const { reports } = this.runs.get(stream) ?? this.begin(stream, uri);
      reports.expect(uri);
      // A watch runs the text on disk, which says nothing of an unsaved buffer.
      if (vscode.workspace.textDocuments.some((open) => open.isDirty && String(open.uri) === uri))
        this.tree.outdate(uri);
    }
    this.runs.get(stream)?.reports.take(event);
  }

  private begin(stream: string, firstUri: string): { reports: RunReports } {
    const file = this.tree.outline(firstUri)?.[0].item;
    // "Rerun Last Run" would take a request that names no file for one of all files.
    const request = new vscode.TestRunRequest(file ? [file] : [], undefined, file && this.profile);
    const run = this.tree.startRun(request);
    run.token.onCancellationRequested(() => this.server.execute("shout.stop", {}).catch(showError));
    const begun = { run, reports: new RunReports(run, this.tree) };
    this.runs.set(stream, begun);
    return begun;
  }

  private end({ stream, stopped, error, summary }: RunEnded): void {
    const begun = this.runs.get(stream);
    if (!begun) return;
    this.runs.delete(stream);
    begun.reports.abandon(error);
    if (stopped) summarize(begun.run, runStopped);
    else if (summary) summarize(begun.run, summary);
    begun.run.end();
  }
}
