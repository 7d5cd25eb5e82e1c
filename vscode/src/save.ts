import * as vscode from "vscode";
import { isTranscript } from "./documents";

/**
 * Calls run after each manual save, if the user has turned that on. The server's own `runOnSave` stays
 * off: it streams no results, so a failure would leave the last run's ticks in the gutter and the tree.
 */
export function runOnSave(run: (uri: string) => void): vscode.Disposable {
  const manual = new WeakSet<vscode.TextDocument>();
  return vscode.Disposable.from(
    vscode.workspace.onWillSaveTextDocument(({ document, reason }) => {
      if (reason === vscode.TextDocumentSaveReason.Manual) manual.add(document);
      else manual.delete(document);
    }),
    vscode.workspace.onDidSaveTextDocument((document) => {
      const enabled = vscode.workspace.getConfiguration("shout").get("runOnSave") === true;
      if (manual.delete(document) && enabled && isTranscript(document)) run(document.uri.toString());
    }),
  );
}
