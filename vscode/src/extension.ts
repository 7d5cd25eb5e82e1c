import * as vscode from "vscode";
import { registerCommands } from "./commands";
import { showError } from "./errors";
import { runOnSave } from "./save";
import { Server } from "./server";
import { Runner } from "./testing/runner";
import { Tree } from "./testing/tree";
import { watch } from "./testing/watch";

let stopServer: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("shout", { log: true });
  // Runs from lenses and code actions go through the Test Explorer too, so that it never shows an older verdict.
  const server: Server = new Server(context.asAbsolutePath("bin/shout"), log, (command, args, next) => {
    if (command === "shout.run" || command === "shout.update") return runner.runAt(command, args[0]).catch(showError);
    if (command === "shout.runAll") return runner.runAll().catch(showError);
    if (command === "shout.stop") return runner.stop().catch(showError);
    return next(command, args);
  });
  const controller = vscode.tests.createTestController("shout", "shout");
  const tree = new Tree(controller, server);
  const runner = new Runner(controller, tree, server);

  context.subscriptions.push(
    log,
    controller,
    watch(tree, server),
    registerCommands(server, runner),
    runOnSave(runner),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("shout.path") && server.restart(),
    ),
  );
  stopServer = () => server.stop();
  void server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return stopServer?.();
}
