import * as vscode from "vscode";

/** VS Code saves every changed file as it starts a test run, and calls those saves manual. This tells them apart. */
export class Saves {
  /** The documents that VS Code is about to save by itself. */
  private readonly expected = new WeakSet<vscode.TextDocument>();

  /** VS Code asks the extension for the run first, and saves next. */
  onTestRun(): void {
    if (!vscode.workspace.getConfiguration("testing").get("saveBeforeTest")) return;
    for (const document of vscode.workspace.textDocuments) {
      if (document.isDirty) this.expected.add(document);
    }
  }

  /** Call it once for each save. */
  isUsers(document: vscode.TextDocument): boolean {
    return !this.expected.delete(document);
  }
}
