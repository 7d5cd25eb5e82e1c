import * as vscode from "vscode";
import { DiffView } from "./diff";
import { isTranscript } from "./documents";
import { showError } from "./errors";
import type { Place } from "./protocol";
import type { Server } from "./server";
import type { Runner } from "./testing/runner";

function cursor(): Required<Place> {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !isTranscript(editor.document)) throw new Error("open a transcript first.");
  return { uri: editor.document.uri.toString(), line: editor.selection.active.line };
}

/** Registers the palette's commands. Their ids differ from the server's, which exist only while it runs. */
export function registerCommands(server: Server, runner: Runner): vscode.Disposable {
  const diff = new DiffView(server);
  const commands: Record<string, () => Promise<unknown>> = {
    "shout.runFile": async () => runner.runAt("shout.run", { uri: cursor().uri }),
    "shout.runToCursor": async () => runner.runAt("shout.run", cursor()),
    "shout.updateFile": async () => runner.runAt("shout.update", { uri: cursor().uri }),
    "shout.updateAtCursor": async () => runner.runAt("shout.update", cursor()),
    "shout.acceptAtCursor": async () => server.execute("shout.accept", cursor()),
    "shout.showDiff": async () => diff.show(cursor()),
    "shout.runWorkspace": () => runner.runAll(),
    "shout.stopRuns": () => runner.stop(),
    "shout.restartServer": () => (vscode.workspace.isTrusted ? server.restart() : server.ready()),
  };
  return vscode.Disposable.from(
    diff,
    ...Object.entries(commands).map(([id, action]) =>
      vscode.commands.registerCommand(id, () => action().catch(showError)),
    ),
  );
}
