import * as vscode from "vscode";
import { canonical } from "../documents";
import type { RunEvent, RunReply } from "../protocol";
import { FileReport, type Task } from "./report";
import type { Tree } from "./tree";

/** Hands the events of one run of the server's to the reports of its files, and ends each report once. */
export class RunReports {
  private readonly unfinished = new Map<string, FileReport>();

  constructor(
    private readonly run: vscode.TestRun,
    private readonly tree: Tree,
    private readonly updating = false,
  ) {}

  expect(uri: string, task: Task = {}): void {
    const outline = this.tree.outline(uri);
    if (outline)
      this.unfinished.set(uri, new FileReport(this.run, this.tree, outline, { ...task, updating: this.updating }));
  }

  take(event: RunEvent): void {
    const uri = canonical(event.uri);
    const report = this.unfinished.get(uri);
    if (!report) {
      // The `before` command of shout.toml has no item to fail.
      if (event.kind !== "result" || event.result.verdict !== "failed") return;
      const message = `${vscode.workspace.asRelativePath(vscode.Uri.parse(uri))}: ${event.result.message}`;
      this.run.appendOutput(`${message}\n`.replace(/\n/g, "\r\n"));
      return;
    }
    report.take(event);
    // An update waits for the reply, which says what it mended.
    if (event.kind === "end" && !this.updating) {
      this.unfinished.delete(uri);
      report.finish();
    }
  }

  finish({ updatedLines, updatedLinesByUri = {} }: RunReply): void {
    const mended = new Map(Object.entries(updatedLinesByUri).map(([uri, lines]) => [canonical(uri), lines]));
    for (const [uri, report] of this.unfinished) report.finish(mended.get(uri) ?? updatedLines);
  }

  abandon(error?: string): void {
    for (const report of this.unfinished.values()) report.abandon(error);
  }
}

export const serverStopped = "The language server stopped.";
export const runStopped = "the run was stopped";

export function summarize(run: vscode.TestRun, summary: string): void {
  run.appendOutput(`${summary}\r\n`);
  vscode.window.setStatusBarMessage(`shout: ${summary}`, 5000);
}
