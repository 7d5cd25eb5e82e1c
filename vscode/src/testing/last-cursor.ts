import * as vscode from "vscode";
import type { Place } from "../protocol";

/**
 * Lets "Rerun Last Run" repeat a run up to the cursor. VS Code repeats a run by its items and its profile,
 * and no item stands for a part of a section. So such a run has a profile of its own, which knows the line.
 */
export class LastCursor implements vscode.Disposable {
  private place?: Required<Place>;
  private profile?: vscode.TestRunProfile;
  private readonly subscription = vscode.workspace.onDidChangeTextDocument((event) => this.follow(event));

  constructor(
    private readonly controller: vscode.TestController,
    private readonly rerun: (place: Place) => Promise<void>,
  ) {}

  /** Returns the profile for a run up to a place. VS Code knows a new profile only after an `await`. */
  async remember(place: Required<Place>): Promise<vscode.TestRunProfile> {
    this.place = { ...place };
    this.profile ??= this.controller.createRunProfile(
      "Repeat Run to Cursor",
      vscode.TestRunProfileKind.Run,
      () => this.place && this.rerun(this.place),
      false,
      // No item has this tag, so none offers the profile.
      new vscode.TestTag("cursor"),
    );
    return this.profile;
  }

  private follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const { place } = this;
    if (place?.uri !== String(document.uri)) return;
    for (const { range, text } of contentChanges) {
      const added = text.split("\n").length - 1 - (range.end.line - range.start.line);
      if (range.end.isBeforeOrEqual(new vscode.Position(place.line, 0))) place.line += added;
      else place.line = Math.min(place.line, range.end.line + added);
    }
  }

  dispose(): void {
    this.subscription.dispose();
  }
}
