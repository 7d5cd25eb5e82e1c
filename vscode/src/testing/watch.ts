import * as vscode from "vscode";
import { isTranscript } from "../documents";
import type { Server } from "../server";
import type { Tree } from "./tree";

const delayMs = 200;

/** Keeps the tree in step with the buffers and the disk. */
export function watch(tree: Tree, server: Server): vscode.Disposable {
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

  const { workspace } = vscode;
  const tests = workspace.createFileSystemWatcher("**/{*.shout,*.t,shout.toml}");
  // Deleting a directory gives one event, under the directory's name.
  const deletions = workspace.createFileSystemWatcher("**", true, true, false);
  return vscode.Disposable.from(
    tests,
    deletions,
    server.onDidStart(refreshAll),
    tests.onDidCreate(refreshAll),
    tests.onDidDelete(refreshAll),
    tests.onDidChange((uri) => {
      // An open file's results follow its buffer, which saving does not change.
      if (!workspace.textDocuments.some((open) => open.uri.toString() === uri.toString())) tree.outdate(uri.toString());
      refreshAll();
    }),
    deletions.onDidDelete((gone) => tree.uris().some((uri) => `${uri}/`.startsWith(`${gone}/`)) && refreshAll()),
    workspace.onDidRenameFiles(refreshAll),
    workspace.onDidChangeWorkspaceFolders(refreshAll),
    workspace.onDidOpenTextDocument((document) => isTranscript(document) && refresh(document)),
    workspace.onDidCloseTextDocument(({ uri }) => tree.outline(uri.toString()) && refreshAll()),
    workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length === 0 || !isTranscript(document)) return;
      tree.outdate(document.uri.toString());
      refresh(document);
    }),
    new vscode.Disposable(() => timers.forEach(clearTimeout)),
  );
}
