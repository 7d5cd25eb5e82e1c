import * as vscode from "vscode";
import type { Remedies, Result, RunEvent } from "../protocol";
import { describeFailure, holderOf, lineOf } from "./messages";
import type { Outline, Span, Tree } from "./tree";
import type { Outcome, Verdicts } from "./verdicts";

/** The results of an item's own commands in one run. */
interface Tally extends Record<Result["verdict"], number> {
  durationMs: number;
  messages: vscode.TestMessage[];
  failureLines: number[];
  sharedFailures: Set<number>;
}

/** What a run of a file was asked to do. */
export interface Task {
  /** The commands or headings to run up to. Without any, the whole file runs. */
  lines?: readonly number[];
  updating?: boolean;
  /** The items that the user chose. */
  chosen?: readonly vscode.TestItem[];
}

/** Turns the events of one file's run into outcomes for its items. */
export class FileReport {
  private readonly verdicts: Verdicts;
  private readonly version: number;
  private readonly tallies = new Map<Span, Tally>();
  /** The items without sections that the run goes through to their end. */
  private readonly covered: Set<Span>;
  /** An update's failures, which wait to learn whether it mended them. */
  private readonly held: Result[] = [];
  /** Mismatches, whose messages wait to learn whether they can be accepted. */
  private unexplained: { result: Result; holder: Span }[] = [];
  /** The item that the last result was in. */
  private latest?: Span;
  private isStopped = false;

  constructor(
    private readonly run: vscode.TestRun,
    tree: Tree,
    private readonly outline: Outline,
    private readonly task: Task = {},
  ) {
    this.verdicts = tree.verdicts;
    this.version = this.verdicts.version(outline);
    const leaves = outline.filter(({ children }) => children.length === 0);
    const coveredBy = (line: number) => {
      const section = outline.slice(1).find((span) => span.from === line);
      const end = section?.to ?? line + 1;
      const start = tree.isIsolated(outline) ? (section?.from ?? end) : 0;
      return leaves.filter(({ from, to }) => start <= from && to <= end);
    };
    this.covered = new Set(task.lines?.flatMap(coveredBy) ?? leaves);
    for (const { item } of outline) item.description = "";
    for (const { item } of this.covered) run.enqueued(item);
  }

  take(event: RunEvent): void {
    switch (event.kind) {
      case "start":
        for (const { item } of this.covered) this.run.started(item);
        break;
      case "result":
        if (this.task.updating && event.result.verdict === "failed" && !event.result.wholeFile)
          this.held.push(event.result);
        else this.count(event.result);
        break;
      case "mismatch":
        this.settle(event.result);
        break;
      case "output":
        this.print(`${this.outline[0].item.label}: ${event.message}`);
        break;
      case "end":
        this.isStopped = Boolean(event.stopped);
    }
  }

  /** Ends the file's run. `mended` holds the lines of the commands whose expectations were rewritten. */
  finish(mended: readonly number[] = []): void {
    const lines = new Set(mended);
    for (const result of this.held.splice(0)) {
      this.count(lines.has(result.line) ? { ...result, verdict: "passed", message: undefined } : result);
    }
    for (const { sharedFailures } of this.tallies.values()) for (const line of lines) sharedFailures.delete(line);
    for (const { result, holder } of this.unexplained.splice(0)) this.explain(result, holder);
    if (this.isStopped) this.print(`${this.outline[0].item.label}: stopped`);
    const outcomes = new Map<Span, Outcome>();
    for (const span of this.outline) {
      const outcome = this.outcomeOf(span);
      if (outcome) outcomes.set(span, outcome);
    }
    this.verdicts.record(this.outline, outcomes, this.version);
    this.verdicts.show(this.run, this.outline, this.task.chosen ?? []);
  }

  /** Ends a run that was cut short, by a stop or by an error. */
  abandon(error?: string): void {
    this.isStopped = true;
    this.finish();
    if (error) this.run.errored(this.outline[0].item, new vscode.TestMessage(error));
  }

  private count(result: Result): void {
    const [file] = this.outline;
    const holder = holderOf(this.outline, result);
    this.tickFinished(holder);
    // A verdict on the whole file is a verdict on each section, but only the file is blamed for a failure.
    for (const span of result.wholeFile ? this.outline : [holder]) {
      const tally = this.tallyOf(span);
      if (!isFailure(result)) tally[result.verdict]++;
      else if (span === holder) tally.failed++;
      else tally.notRun++;
    }
    const tally = this.tallyOf(holder);
    tally.durationMs += result.durationMs;
    for (const line of result.sharedFailures ?? []) tally.sharedFailures.add(line);
    if (result.message) this.print(`${file.item.label}:${(result.messageLine ?? result.line) + 1}: ${result.message}`);
    if (!isFailure(result)) return;
    tally.failureLines.push(lineOf(result));
    this.run.failed(holder.item, []);
    if (result.id === undefined) this.explain(result, holder);
    else this.unexplained.push({ result, holder });
  }

  /** Takes the server's word, after a command's last row of @each, on whether its output can be accepted. */
  private settle({ line, acceptable, wildcard }: Remedies): void {
    for (const { result, holder } of this.unexplained) {
      if (result.line === line) this.explain({ ...result, acceptable, wildcard }, holder);
    }
    this.unexplained = this.unexplained.filter(({ result }) => result.line !== line);
  }

  private explain(result: Result, holder: Span): void {
    const messages = describeFailure(result, holder.item);
    this.tallyOf(holder).messages.push(...messages);
    this.run.failed(holder.item, messages);
  }

  /** Ticks a section once a whole file's run has moved on. VS Code lets any other state replace a pass. */
  private tickFinished(next: Span): void {
    const finished = this.latest;
    this.latest = next;
    if (!finished || finished.to > next.from || this.task.updating || this.task.lines) return;
    const outcome = this.covered.has(finished) ? this.outcomeOf(finished) : undefined;
    if (outcome?.state === "passed") this.run.passed(finished.item, outcome.durationMs);
  }

  /** Returns nothing if the run leaves the item's earlier outcome as it is. */
  private outcomeOf(span: Span): Outcome | undefined {
    const isParent = span.children.length > 0;
    const wasReached = (span: Span): boolean => this.tallies.has(span) || span.children.some(wasReached);
    if (!wasReached(span) && !this.covered.has(span)) return undefined;

    const tally = this.tallies.get(span) ?? emptyTally();
    const { passed, failed, skipped, notRun } = tally;
    const outcome = (state: Outcome["state"]): Outcome => ({ ...tally, run: this.run, state });
    if (failed > 0) return outcome("failed");
    const wasNotRetried = this.isStopped || (notRun > 0 && passed === 0);
    if (wasNotRetried && this.verdicts.hasFailed(span)) return undefined;
    // Passes are taken back, since the file may have had more rows of @each to go.
    if (this.isStopped) return outcome("stopped");
    // A parent's own commands come before its sections, so they have run if any section has.
    const isWhole = isParent || (this.covered.has(span) && passed + skipped > 0);
    if (!isWhole || notRun > 0) return outcome("partial");
    if (tally.sharedFailures.size > 0) return outcome("sharedFailed");
    return outcome(skipped > 0 ? "skipped" : "passed");
  }

  private tallyOf(span: Span): Tally {
    const tally = this.tallies.get(span) ?? emptyTally();
    this.tallies.set(span, tally);
    return tally;
  }

  private print(text: string): void {
    this.run.appendOutput(`${text}\n`.replace(/\n/g, "\r\n"), undefined, this.outline[0].item);
  }
}

function emptyTally(): Tally {
  return {
    passed: 0,
    failed: 0,
    skipped: 0,
    notRun: 0,
    durationMs: 0,
    messages: [],
    failureLines: [],
    sharedFailures: new Set(),
  };
}

/** Of the commands that did not run, the server explains only one that no failure or stop accounts for. */
function isFailure({ verdict, message }: Result): boolean {
  return verdict === "failed" || (verdict === "notRun" && Boolean(message));
}
