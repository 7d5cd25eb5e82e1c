import type { ChildProcess } from "node:child_process";
import * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  LanguageClient,
  MessageType,
  type Middleware,
  ShowMessageNotification,
} from "vscode-languageclient/node";
import { selector } from "./documents";
import { literal } from "./text";

export interface Hooks {
  /** Sees the commands of lenses and code actions, whose ids the library registers by itself. */
  executeCommand: Middleware["executeCommand"];
  closed(): void;
}

/** The connection to one server process. */
export class Client extends LanguageClient {
  constructor(child: ChildProcess, log: vscode.LogOutputChannel, hooks: Hooks) {
    super("shout", "shout", async () => child, {
      documentSelector: selector,
      outputChannel: log,
      // The Testing API puts run buttons in the gutter.
      initializationOptions: { runLenses: false },
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          hooks.closed();
          return { action: CloseAction.DoNotRestart, handled: true };
        },
      },
      middleware: {
        executeCommand: hooks.executeCommand,
        handleWorkDoneProgress: (token, step, next) => {
          const title = step.kind === "begin" ? { title: literal(step.title) } : {};
          next(token, { ...step, ...title, message: step.message && literal(step.message) });
        },
      },
    });
    this.onNotification(ShowMessageNotification.type, ({ type, message }) => {
      if (type === MessageType.Error) void vscode.window.showErrorMessage(literal(message));
      else if (type === MessageType.Warning) void vscode.window.showWarningMessage(literal(message));
      else void vscode.window.showInformationMessage(literal(message));
    });
  }

  /** Only logs. The library would show several notifications for one failure, none of which says what to do. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
