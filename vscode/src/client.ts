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
import { hasOwnLanguage, isMarkdown, markdownSelector, selector } from "./documents";
import { OtherDocuments } from "./other-documents";
import { SettingsFeature, settings } from "./settings";
import { literal } from "./text";

export interface Hooks {
  /** Sees the commands of lenses and code actions, whose ids the library registers by itself. */
  executeCommand: Middleware["executeCommand"];
  /** Reports whether the user asked for a save of this document, and not for something that saves every file. */
  isUsersSave(document: vscode.TextDocument): boolean;
}

/** The Testing view has its own. These would run past it, and leave its ticks on what has since failed. */
const reruns = ["shout.runLast", "shout.runFailed"];

/** The connection to one server process. */
export class Client extends LanguageClient {
  private readonly others: OtherDocuments;

  constructor(child: ChildProcess, log: vscode.LogOutputChannel, hooks: Hooks, closed: () => void) {
    const others = new OtherDocuments();
    super("shout", "shout", async () => child, {
      documentSelector: [...selector, ...markdownSelector],
      outputChannel: log,
      initializationOptions: settings,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          closed();
          return { action: CloseAction.DoNotRestart, handled: true };
        },
      },
      middleware: {
        ...others.middleware,
        executeCommand: hooks.executeCommand,
        provideCodeActions: async (document, range, context, token, next) => {
          const actions = await next(document, range, context, token);
          return actions?.filter(({ command }) => typeof command !== "object" || !reruns.includes(command.command));
        },
        willSave: (event, next) => {
          const reason = hooks.isUsersSave(event.document) ? event.reason : vscode.TextDocumentSaveReason.AfterDelay;
          return next({ ...event, reason });
        },
        handleWorkDoneProgress: (token, step, next) => {
          const title = step.kind === "begin" ? { title: literal(step.title) } : {};
          next(token, { ...step, ...title, message: step.message && literal(step.message) });
        },
      },
    });
    this.others = others;
    this.registerFeature(others.feature(this));
    this.registerFeature(new SettingsFeature(this));
    this.onNotification(ShowMessageNotification.type, ({ type, message }) => {
      if (type === MessageType.Error) void vscode.window.showErrorMessage(literal(message));
      else if (type === MessageType.Warning) void vscode.window.showWarningMessage(literal(message));
      else void vscode.window.showInformationMessage(literal(message));
    });
  }

  isTranscript(document: vscode.TextDocument): boolean {
    return hasOwnLanguage(document) || (isMarkdown(document) && this.others.has(document));
  }

  /** Only logs. The library would show several notifications for one failure, none of which says what to do. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
