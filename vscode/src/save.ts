import * as vscode from "vscode";

/** VS Code calls a save manual when a test run or this extension makes it. This tells those from the user's own. */
export class Saves {
  /** The documents that are about to be saved, and not by the user. */
  private readonly expected = new WeakSet<vscode.TextDocument>();

  /** VS Code asks the extension for the run first, and saves next. */
  onTestRun(): void {
    if (!vscode.workspace.getConfiguration("testing").get("saveBeforeTest")) return;
    for (const document of vscode.workspace.textDocuments) {
      if (document.isDirty) this.expected.add(document);
    }
  }

  async save(document: vscode.TextDocument): Promise<void> {
    this.expected.add(document);
    await document.save();
    this.expected.delete(document);
    if (document.isDirty) throw new Error(`${vscode.workspace.asRelativePath(document.uri)} could not be saved.`);
  }

  /** Call it once for each save. */
  isUsers(document: vscode.TextDocument): boolean {
    return !this.expected.delete(document);
  }
}
