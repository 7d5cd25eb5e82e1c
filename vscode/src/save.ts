import * as vscode from "vscode";
import { isTranscript } from "./documents";
import { showError } from "./errors";
import type { Runner } from "./testing/runner";

/** VS Code saves every file as it starts a test run, and calls that manual. Only the timing gives it away. */
const afterRequestMs = 1000;

/**
 * Runs a file after each manual save, if the user has turned that on. The server's own `runOnSave` stays
 * off: it streams no results, so a failure would leave the last run's ticks in the gutter and the tree.
 */
export function runOnSave(runner: Runner): vscode.Disposable {
  const manual = new WeakSet<vscode.TextDocument>();
  return vscode.Disposable.from(
    vscode.workspace.onWillSaveTextDocument(({ document, reason }) => {
      const isForTestRun = Date.now() - runner.requestedAt < afterRequestMs;
      if (reason === vscode.TextDocumentSaveReason.Manual && !isForTestRun) manual.add(document);
      else manual.delete(document);
    }),
    vscode.workspace.onDidSaveTextDocument((document) => {
      const enabled = vscode.workspace.getConfiguration("shout").get("runOnSave") === true;
      if (manual.delete(document) && enabled && isTranscript(document))
        runner.runSaved(document.uri.toString()).catch(showError);
    }),
  );
}
