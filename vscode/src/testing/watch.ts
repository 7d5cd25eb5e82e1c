import * as vscode from "vscode";
import { canonical, mayBeTranscript } from "../documents";
import type { Server } from "../server";
import type { Runner } from "./runner";
import type { ServerRuns } from "./server-runs";
import type { Tree } from "./tree";

const delayMs = 200;

/** Keeps the tree in step with the buffers, and with the disk, which the server watches. */
export function watch(tree: Tree, server: Server, runner: Runner, serverRuns: ServerRuns): vscode.Disposable {
  const timers = new Map<string, NodeJS.Timeout>();
  const soon = (key: string, work: () => void) => {
    clearTimeout(timers.get(key));
    timers.set(
      key,
      setTimeout(() => {
        timers.delete(key);
        work();
      }, delayMs),
    );
  };
  const refreshAll = () => soon("", () => tree.refreshAll());
  const refresh = ({ uri }: vscode.TextDocument) => soon(uri.toString(), () => tree.refresh(uri.toString()));
  const restateFailures = () => {
    // VS Code prefers the states of a later run, which would hide what a running one has yet to find.
    if (!runner.isRunning && !serverRuns.isRunning) tree.restateFailures();
  };

  const { workspace } = vscode;
  let visible = new Set(vscode.window.visibleTextEditors);
  return vscode.Disposable.from(
    server.onDidStart(() => {
      // A new server cannot say when the results of the last one stop holding.
      for (const uri of tree.uris()) tree.outdate(uri);
      refreshAll();
    }),
    tree.onDidChangeFailures(() => soon("failures", restateFailures)),
    server.onTestsChanged(refreshAll),
    server.onResultsChanged(({ uri, stale }) => stale && soon(`stale ${uri}`, () => tree.checkResults(canonical(uri)))),
    vscode.window.onDidChangeVisibleTextEditors((editors) => {
      const before = visible;
      visible = new Set(editors);
      for (const editor of editors) if (!before.has(editor)) void tree.checkMessages(String(editor.document.uri));
    }),
    workspace.onDidChangeWorkspaceFolders(refreshAll),
    workspace.onDidOpenTextDocument((document) => mayBeTranscript(document) && refresh(document)),
    workspace.onDidCloseTextDocument(({ uri }) => tree.outline(uri.toString()) && refreshAll()),
    workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length === 0 || !(tree.outline(String(document.uri)) || mayBeTranscript(document))) return;
      tree.outdate(document.uri.toString());
      refresh(document);
    }),
    new vscode.Disposable(() => timers.forEach(clearTimeout)),
  );
}
