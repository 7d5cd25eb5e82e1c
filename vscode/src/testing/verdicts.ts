// VS Code gives a parent the tick of any one child, and no state but a failure outranks a tick. So a
// file that passed only in part can be kept from a tick only by keeping the ticks from its sections.
// This file decides which to keep back.
import type * as vscode from "vscode";
import type { Result } from "../protocol";
import type { Gutter } from "./gutter";
import { describeFailure, holderOf, lineOf } from "./messages";
import type { Outline, Span } from "./tree";

/** What became of an item's own commands, which are those that none of its sections holds. */
export interface Outcome {
  run: vscode.TestRun;
  /**
   * "skipped" means that the file asked to skip some of them, and "sharedFailed" that a command which
   * their case shares failed in its run. "partial" and "stopped" are no verdict.
   */
  state: "passed" | "failed" | "skipped" | "sharedFailed" | "partial" | "stopped";
  passed: number;
  skipped: number;
  durationMs: number;
  messages: vscode.TestMessage[];
  failureLines: number[];
}

/** Remembers outcomes from run to run, and shows a whole file's at the end of each. */
export class Verdicts {
  private readonly outcomes = new WeakMap<vscode.TestItem, Outcome>();
  private readonly stale = new WeakSet<Outcome>();
  /** Counts the changes to each file, so that a run can tell that it was overtaken. */
  private readonly changes = new WeakMap<vscode.TestItem, number>();
  /** The top-level rows that stand in for sections whose ticks are kept back, and their sections. */
  private readonly standIns = new Map<vscode.TestItem, vscode.TestItem>();
  /** The run that last showed each file, and the failures that it has messages for. */
  private readonly shownIn = new WeakMap<vscode.TestItem, { run: vscode.TestRun; failureLines: number[] }>();
  private lastRun?: vscode.TestRun;
  /** The files that have been dimmed since their last run ended. */
  private readonly dimmed = new WeakSet<vscode.TestItem>();

  constructor(
    private readonly controller: vscode.TestController,
    private readonly gutter: Gutter,
  ) {}

  version([file]: Outline): number {
    return this.changes.get(file.item) ?? 0;
  }

  /** Returns the section that a row stands in for, or else the row itself. */
  original(row: vscode.TestItem): vscode.TestItem {
    return this.standIns.get(row) ?? row;
  }

  /** Dims a file's results, which no longer describe it. */
  outdate(outline: Outline): void {
    this.changes.set(outline[0].item, this.version(outline) + 1);
    for (const { item } of outline) {
      const outcome = this.outcomes.get(item);
      if (outcome) this.makeStale(outcome);
    }
    this.removeStandIns(outline);
    this.controller.invalidateTestResults(outline[0].item);
    this.dimmed.add(outline[0].item);
    for (const { item } of outline) this.gutter.redraw(item);
  }

  removeStandIns([file]: Outline): void {
    for (const row of this.standIns.keys()) {
      if (String(row.uri) !== String(file.item.uri)) continue;
      this.standIns.delete(row);
      this.controller.items.delete(row.id);
    }
  }

  /** `version` is the file's when the run began. */
  record(outline: Outline, outcomes: ReadonlyMap<Span, Outcome>, version: number): void {
    for (const [{ item }, outcome] of outcomes) {
      this.outcomes.set(item, outcome);
      if (version !== this.version(outline)) this.makeStale(outcome);
    }
  }

  private makeStale(outcome: Outcome): void {
    this.stale.add(outcome);
    // Their lines may have moved.
    outcome.messages = [];
  }

  /** Gives a file's failed items the messages of the failures that the server has in them now. */
  placeMessages(outline: Outline, failures: readonly Result[]): void {
    for (const span of outline) {
      const outcome = this.outcomes.get(span.item);
      if (outcome?.state !== "failed") continue;
      const own = failures.filter((failure) => holderOf(outline, failure) === span);
      outcome.messages = own.flatMap((failure) => describeFailure(failure, span.item));
      outcome.failureLines = own.map(lineOf);
    }
  }

  /** Reports whether an item has a verdict of its own that is not dimmed. A parent has one only if it failed. */
  isBright({ item, children }: Span): boolean {
    const outcome = this.outcomes.get(item);
    if (!outcome || this.stale.has(outcome)) return false;
    return outcome.state === "failed" || (children.length === 0 && outcome.state === "passed");
  }

  /** VS Code's badge counts the failures of the last run alone. */
  isInBadge(outline: Outline): boolean {
    return this.shownIn.get(outline[0].item)?.run === this.lastRun && outline.some((span) => this.hasFailed(span));
  }

  /** Returns the lines of the failures whose messages VS Code shows in a file, which are those of the last run alone. */
  inlineFailures([file]: Outline): number[] {
    const shown = this.shownIn.get(file.item);
    return shown && shown.run === this.lastRun ? shown.failureLines : [];
  }

  hasFailed({ item }: Span): boolean {
    return this.outcomes.get(item)?.state === "failed";
  }

  /**
   * Shows a run's outcomes, and states the earlier ones again: the gutter sums a file up from the last
   * run alone. Call it once for a run and a file, since within a run VS Code lets no pass replace another state.
   */
  show(run: vscode.TestRun, outline: Outline, chosen: readonly vscode.TestItem[]): void {
    this.removeStandIns(outline);
    this.lastRun = run;
    const failureLines = outline.flatMap(({ item }) => {
      const outcome = this.outcomes.get(item);
      return outcome && (outcome.run === run || outcome.messages.length > 0) ? outcome.failureLines : [];
    });
    this.shownIn.set(outline[0].item, { run, failureLines });
    const rows = [outline[0].item];

    const visit = (span: Span, mayTick: boolean): void => {
      const summary = this.summarize(run, span);
      span.item.description = describe(summary, mayTick);
      this.showOwn(run, span, mayTick);
      if (summary.state === "passed" && !mayTick && chosen.includes(span.item)) {
        const row = this.addStandIn(outline, span.item);
        run.passed(row, summary.durationMs);
        rows.push(row);
      }
      const hasVerdict = summary.state === "passed" || summary.state === "failed";
      for (const child of span.children) visit(child, mayTick && hasVerdict);
    };
    visit(outline[0], true);

    const isOvertaken = outline.some(({ item }) => {
      const outcome = this.outcomes.get(item);
      return outcome?.run === run && this.stale.has(outcome);
    });
    if (isOvertaken) this.controller.invalidateTestResults(rows);
    // A quick run can end before the gutter has shown it running, and leave the dim icon there.
    if (this.dimmed.has(outline[0].item)) for (const { item } of outline) this.gutter.redraw(item);
    if (!isOvertaken) this.dimmed.delete(outline[0].item);
  }

  /** Of earlier runs, a failure holds until it is tried again, and a pass only for the text that it came from. */
  private current(run: vscode.TestRun, { item }: Span): Outcome | undefined {
    const outcome = this.outcomes.get(item);
    if (!outcome || outcome.run === run || outcome.state === "failed") return outcome;
    return outcome.state === "stopped" || this.stale.has(outcome) ? undefined : outcome;
  }

  /** Adds up an item and its sections. */
  private summarize(run: vscode.TestRun, span: Span): Summary {
    const own = this.current(run, span);
    const parts: Summary[] = span.children.map((child) => this.summarize(run, child));
    if (own) parts.push(own);
    else if (parts.length === 0) return { state: "partial", passed: 0, skipped: 0, durationMs: 0 };
    const sum = (field: "passed" | "skipped" | "durationMs") => parts.reduce((total, part) => total + part[field], 0);
    const state = worstFirst.find((state) => parts.some((part) => part.state === state)) ?? "passed";
    return { state, passed: sum("passed"), skipped: sum("skipped"), durationMs: sum("durationMs") };
  }

  /** A parent gets a state of its own only for a failure of its own, since the badge counts every state. */
  private showOwn(run: vscode.TestRun, span: Span, mayTick: boolean): void {
    const { item, children } = span;
    const outcome = this.current(run, span);
    if (outcome?.state === "failed") {
      // This run's messages have been shown already.
      run.failed(item, outcome.run === run ? [] : outcome.messages, outcome.durationMs);
      if (this.stale.has(outcome)) this.controller.invalidateTestResults(item);
    } else if (children.length === 0) {
      if (outcome?.state === "passed" && mayTick) run.passed(item, outcome.durationMs);
      else run.skipped(item);
    }
  }

  /** Adds a row with no parent, which can take the section's tick in the Testing view and the gutter. */
  private addStandIn([file]: Outline, section: vscode.TestItem): vscode.TestItem {
    const row = this.controller.createTestItem(
      `${section.id}#alone`,
      `${file.item.label} › ${section.label}`,
      section.uri,
    );
    row.range = this.gutter.rangeOf(section);
    this.controller.items.add(row);
    this.standIns.set(row, section);
    return row;
  }
}

type Summary = Pick<Outcome, "state" | "passed" | "skipped" | "durationMs">;

const worstFirst: Outcome["state"][] = ["failed", "stopped", "partial", "sharedFailed", "skipped"];

/** Words what an item's icon cannot say. Only an empty description clears the last one. */
function describe({ state, passed, skipped }: Summary, mayTick: boolean): string {
  if (state === "stopped") return "stopped";
  if (state === "sharedFailed") return "a shared command failed";
  if (state === "partial") return passed > 0 ? "partly run" : "not run";
  if (state === "skipped" && passed > 0) return `${passed} passed, ${skipped} skipped`;
  return state === "passed" && !mayTick ? "passed" : "";
}
