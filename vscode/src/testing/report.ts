import * as vscode from "vscode";
import type { Result } from "../protocol";
import type { Outline, Span } from "./tree";

interface Tally extends Span {
  passes: number;
  durationMs: number;
  failed: boolean;
  /** Whether something in it was skipped or did not run. */
  incomplete: boolean;
  shownAsPassed: boolean;
}

/**
 * Turns one file's results into the states of its items. An item passes only if the run reaches its
 * end, and every result in it, of which there must be one, is a pass.
 */
export class FileReport {
  private readonly tallies: Tally[];
  /** The items that the run goes through to their end. */
  private readonly covered: Tally[];
  /** The section or file that was asked for. There is none for a single command. */
  private readonly target?: Span;
  /** An update's failures, which wait to learn whether it mended them. */
  private readonly held: Result[] = [];
  private lastLine = 0;

  constructor(
    private readonly run: vscode.TestRun,
    private readonly outline: Outline,
    line?: number,
    private readonly updating = false,
  ) {
    this.tallies = outline.map((span) => ({
      ...span,
      passes: 0,
      durationMs: 0,
      failed: false,
      incomplete: false,
      shownAsPassed: false,
    }));
    this.target = line === undefined ? outline[0] : outline.slice(1).find((span) => span.from === line);
    const limit = this.target?.to ?? (line ?? 0) + 1;
    this.covered = this.tallies.filter((tally) => tally.to <= limit);
    for (const { item } of this.covered) run.enqueued(item);
  }

  start(): void {
    for (const { item } of this.covered) this.run.started(item);
  }

  add(result: Result): void {
    if (!result.wholeFile) this.lastLine = Math.max(this.lastLine, result.line);
    if (this.updating && result.verdict === "failed" && !result.wholeFile) {
      this.held.push(result);
    } else {
      this.count(result);
    }
    if (this.updating || result.wholeFile) return;
    // A later row of @each may yet fail these. VS Code lets any other verdict replace a pass.
    for (const tally of this.covered) {
      if (tally.to <= result.line && !tally.shownAsPassed && passed(tally)) {
        tally.shownAsPassed = true;
        this.run.passed(tally.item, tally.durationMs);
      }
    }
  }

  print(text: string): void {
    this.run.appendOutput(`${text}\n`.replace(/\n/g, "\r\n"), undefined, this.outline[0].item);
  }

  /** Ends a run that went as far as it was asked to, and rewrote the expectations of so many failures. */
  finish(updated = 0): void {
    const asked = new Set(this.held.filter(({ line }) => line >= (this.target?.from ?? this.lastLine)));
    // The server gives only a count, so unless it mended all of them none is taken as mended.
    for (const result of this.held.splice(0)) {
      this.count(
        asked.size === updated && asked.has(result)
          ? { line: result.line, durationMs: result.durationMs, verdict: "passed" }
          : result,
      );
    }
    for (const tally of this.covered) {
      if (tally.failed) this.run.failed(tally.item, [], tally.durationMs);
      else if (passed(tally)) this.run.passed(tally.item, tally.durationMs);
      else this.run.skipped(tally.item);
    }
  }

  /** Ends a run that was cut short. Its passes are taken back, since it may have had more rows to go. */
  abandon(error?: string): void {
    for (const tally of this.tallies) tally.incomplete = true;
    this.finish();
    if (error) this.run.errored(this.outline[0].item, new vscode.TestMessage(error));
  }

  private count(result: Result): void {
    const holders = this.tallies.filter(
      ({ from, to }) => result.wholeFile || (from <= result.line && result.line < to),
    );
    for (const tally of holders) {
      tally.durationMs += result.durationMs;
      if (result.verdict === "passed") tally.passes++;
      else tally.incomplete = true;
    }
    if (result.message)
      this.print(`${this.outline[0].item.label}:${(result.messageLine ?? result.line) + 1}: ${result.message}`);
    // Of the commands that did not run, the server explains only one that no failure accounts for.
    if (result.verdict === "failed" || (result.verdict === "notRun" && result.message)) {
      const blamed = result.wholeFile ? holders.slice(0, 1) : holders;
      for (const tally of blamed) tally.failed = true;
      const { item } = blamed.at(-1) ?? this.outline[0];
      this.run.failed(item, describe(result, item));
    }
  }
}

function passed(tally: Tally): boolean {
  return tally.passes > 0 && !tally.incomplete;
}

function describe(result: Result, { uri }: vscode.TestItem): vscode.TestMessage[] {
  // A string, and never a MarkdownString: it holds a program's output.
  const messages = [new vscode.TestMessage(result.message ?? "failed")];
  // The diff comes second. A line shows its first message, and a diff's label is only the start of each side.
  if (result.expected !== undefined && result.actual !== undefined) {
    messages.push(vscode.TestMessage.diff("Compare expected and actual", result.expected, result.actual));
  }
  const location = uri && new vscode.Location(uri, new vscode.Position(result.messageLine ?? result.line, 0));
  return messages.map((message) => Object.assign(message, { location }));
}
