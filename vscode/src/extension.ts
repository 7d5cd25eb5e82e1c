import * as vscode from "vscode";
import { registerCommands, type Services } from "./commands";
import { DiffView } from "./diff";
import { mayBeTranscript } from "./documents";
import { showError } from "./errors";
import { Saves } from "./save";
import { Server } from "./server";
import { Shells } from "./shell";
import { addDebugProfile } from "./testing/debug";
import { Runner } from "./testing/runner";
import { ServerRuns } from "./testing/server-runs";
import { Tree } from "./testing/tree";
import { watch } from "./testing/watch";

let services: Services | undefined;

/** Any Markdown file activates the extension, so the server and the Testing view wait for a sign of a transcript. */
export function activate(context: vscode.ExtensionContext): void {
  const { workspace } = vscode;
  const startOnce = () => {
    services ??= start(context);
    return services;
  };
  const consider = (document: vscode.TextDocument) => {
    if (!services && mayBeTranscript(document)) startOnce();
  };
  context.subscriptions.push(
    registerCommands(startOnce),
    workspace.onDidOpenTextDocument(consider),
    workspace.onDidChangeTextDocument(({ document }) => consider(document)),
  );
  workspace.textDocuments.forEach(consider);
  if (services) return;
  void workspace.findFiles("**/{*.shout,shout.toml}", undefined, 1).then((found) => found.length > 0 && startOnce());
}

export function deactivate(): Promise<void> | undefined {
  return services?.server.stop();
}

function start(context: vscode.ExtensionContext): Services {
  const log = vscode.window.createOutputChannel("shout", { log: true });
  const saves = new Saves();
  const server: Server = new Server(context.asAbsolutePath("bin/shout"), log, {
    // Runs from lenses and code actions go through the Test Explorer too, so that it never shows an older verdict.
    executeCommand: (command, args, next) => {
      if (command === "shout.run" || command === "shout.update") return runner.runAt(command, args[0]).catch(showError);
      if (command === "shout.runAll") return runner.runAll().catch(showError);
      if (command === "shout.stop") return runner.stop().catch(showError);
      return next(command, args);
    },
    isUsersSave: (document) => saves.isUsers(document),
  });
  const controller = vscode.tests.createTestController("shout", "shout");
  const tree = new Tree(controller, server);
  const runner = new Runner(controller, tree, server);
  const serverRuns = new ServerRuns(runner.profiles["shout.run"], tree, server);
  const diff = new DiffView(server);
  const shells = new Shells(server, saves);
  addDebugProfile(controller, tree, server, shells, saves);

  context.subscriptions.push(
    log,
    controller,
    diff,
    runner,
    watch(tree, server, runner, serverRuns),
    runner.onRequest(() => saves.onTestRun()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("shout.path") && server.restart(),
    ),
  );
  void server.restart();
  return { server, runner, diff, shells };
}
