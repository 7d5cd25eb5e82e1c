import * as vscode from "vscode";
import type { DiffView } from "./diff";
import { showError } from "./errors";
import type { Place } from "./protocol";
import type { Server } from "./server";
import type { Shells } from "./shell";
import { mismatchOf } from "./testing/messages";
import type { Runner } from "./testing/runner";

async function cursor(server: Server): Promise<Required<Place>> {
  const editor = vscode.window.activeTextEditor;
  const client = await server.ready();
  if (!editor || !client.isTranscript(editor.document)) throw new Error("open a transcript first.");
  return { uri: editor.document.uri.toString(), line: editor.selection.active.line };
}

async function activeFile(server: Server): Promise<Place> {
  return { uri: (await cursor(server)).uri };
}

/** What the commands act on. */
export interface Services {
  server: Server;
  runner: Runner;
  diff: DiffView;
  shells: Shells;
}

/** Registers the palette's commands. Their ids differ from the server's, which exist only while it runs. */
export function registerCommands(start: () => Services): vscode.Disposable {
  const commands: Record<string, (services: Services, argument: never) => Promise<unknown>> = {
    "shout.runFile": async ({ server, runner }) => runner.runAt("shout.run", await activeFile(server)),
    "shout.runToCursor": async ({ server, runner }) => runner.runAt("shout.run", await cursor(server)),
    "shout.updateFile": async ({ server, runner }) => runner.runAt("shout.update", await activeFile(server)),
    "shout.updateAtCursor": async ({ server, runner }) => runner.runAt("shout.update", await cursor(server)),
    "shout.acceptAtCursor": async ({ server }) => server.execute("shout.accept", await cursor(server)),
    "shout.acceptMessage": ({ server }, { message }: { message: vscode.TestMessage }) =>
      server.execute("shout.accept", mismatchOf(message)),
    "shout.acceptDiff": ({ diff }, actual: vscode.Uri) => diff.mend("shout.accept", actual),
    "shout.wildcardAtCursor": async ({ server }) => server.execute("shout.wildcard", await cursor(server)),
    "shout.wildcardMessage": ({ server }, { message }: { message: vscode.TestMessage }) =>
      server.execute("shout.wildcard", mismatchOf(message)),
    "shout.wildcardDiff": ({ diff }, actual: vscode.Uri) => diff.mend("shout.wildcard", actual),
    "shout.acceptWorkspace": ({ server }) => server.execute("shout.acceptAll", {}),
    "shout.showDiff": async ({ server, diff }) => diff.show(await cursor(server)),
    "shout.openShell": async ({ server, shells }) => shells.open(await cursor(server)),
    "shout.runWorkspace": ({ runner }) => runner.runAll(),
    "shout.stopRuns": ({ runner }) => runner.stop(),
    "shout.restartServer": ({ server }) => (vscode.workspace.isTrusted ? server.restart() : server.ready()),
  };
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([id, action]) =>
      vscode.commands.registerCommand(id, (argument: never) => action(start(), argument).catch(showError)),
    ),
  );
}
