import * as vscode from "vscode";

/** VS Code sends changes to items in batches, 200 ms apart, and draws them 100 ms later. */
const shiftMs = 1000;
const batchMs = 300;

/**
 * Keeps the gutter's icons up to date. VS Code draws an icon again when its state or its line changes, but not
 * when it is dimmed, so a tick would stay bright after an edit. Moving an item by a part of a line, and back,
 * draws it anew in the same place.
 */
export class Gutter {
  private readonly ranges = new WeakMap<vscode.TestItem, vscode.Range>();
  private readonly shifted = new WeakMap<vscode.TestItem, NodeJS.Timeout>();
  private readonly movedBackAt = new WeakMap<vscode.TestItem, number>();

  /** Reports whether VS Code may still have an item a part of a line below its heading. */
  isShifted(item: vscode.TestItem): boolean {
    return this.shifted.has(item) || Date.now() < (this.movedBackAt.get(item) ?? 0) + batchMs;
  }

  rangeOf(item: vscode.TestItem): vscode.Range | undefined {
    return this.ranges.get(item);
  }

  place(item: vscode.TestItem, range: vscode.Range): void {
    this.ranges.set(item, range);
    if (this.shifted.has(item)) this.redraw(item);
    else item.range = range;
  }

  redraw(item: vscode.TestItem): void {
    const range = this.ranges.get(item);
    if (!range) return;
    const moveBack = () => {
      this.shifted.delete(item);
      this.movedBackAt.set(item, Date.now());
      item.range = range;
    };
    clearTimeout(this.shifted.get(item));
    this.shifted.set(item, setTimeout(moveBack, shiftMs));
    // A move counts only for the version of the text that it was made in, so each must differ from the last.
    const fraction = item.range?.start.line === range.start.line + 0.25 ? 0.5 : 0.25;
    item.range = new vscode.Range(range.start.line + fraction, 0, range.end.line + fraction, 0);
  }
}
