// The library sends every document of a language, or none. Setup files of any language, and Markdown,
// are sent one by one, so this file does it by hand.
import { realpathSync } from "node:fs";
import * as vscode from "vscode";
import {
  type BaseLanguageClient,
  DidChangeTextDocumentNotification,
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
  type Middleware,
  type StaticFeature,
} from "vscode-languageclient/node";
import { hasOwnLanguage, isMarkdown, mayBeTranscript } from "./documents";
import { setupFilesNotification, setupFilesRequest } from "./protocol";

/**
 * Sends the server the open documents of other languages that concern it. It gets a setup file's text and
 * no question about it. A Markdown file gets every feature from the time that it has a shout comment.
 */
export class OtherDocuments {
  /** By URI. A document stays with the server until it is closed. */
  private readonly sent = new Map<string, vscode.TextDocument>();
  /** By real path, since a file may be open through a link. */
  private setupFiles = new Set<string>();

  /** Asks for the list of setup files, and sends those that are open. */
  private catchUp = async () => {};

  /** Keeps the library, whose selector takes all Markdown, from speaking of a file that has not been sent. */
  readonly middleware: Middleware = {
    didOpen: async (document, next) => (isMarkdown(document) ? undefined : next(document)),
    didChange: async (event, next) => (isMarkdown(event.document) ? undefined : next(event)),
    didClose: async (document, next) => (isMarkdown(document) ? undefined : next(document)),
    // An edit that was made from the disk would corrupt a setup file's unsaved text.
    provideRenameEdits: async (document, position, name, token, next) => {
      await this.catchUp();
      return next(document, position, name, token);
    },
    sendRequest: async (type, params, token, next) =>
      this.isUnsent(params) ? (null as never) : next(type, params, token),
  };

  has(document: vscode.TextDocument): boolean {
    return this.sent.has(String(document.uri));
  }

  /** Returns what to register with the client, which starts and ends it with the connection. */
  feature(client: BaseLanguageClient): StaticFeature {
    const { workspace } = vscode;
    const converter = client.code2ProtocolConverter;
    const subscriptions: vscode.Disposable[] = [];

    const open = (document: vscode.TextDocument) => {
      if (this.has(document) || !this.isWanted(client, document)) return;
      this.sent.set(String(document.uri), document);
      this.updatePalette();
      void client.sendNotification(DidOpenTextDocumentNotification.type, converter.asOpenTextDocumentParams(document));
    };
    const change = (event: vscode.TextDocumentChangeEvent) => {
      const { uri, version } = event.document;
      if (event.contentChanges.length === 0) return;
      if (this.has(event.document)) {
        const params = converter.asChangeTextDocumentParams(event, uri, version);
        void client.sendNotification(DidChangeTextDocumentNotification.type, params);
      } else if (isMarkdown(event.document)) {
        open(event.document);
      }
    };
    const close = (document: vscode.TextDocument) => {
      if (!this.sent.delete(String(document.uri))) return;
      this.updatePalette();
      void client.sendNotification(
        DidCloseTextDocumentNotification.type,
        converter.asCloseTextDocumentParams(document),
      );
    };
    const onSetupFiles = ({ uris }: { uris: string[] }) => {
      this.setupFiles = new Set(uris.map((uri) => realPath(vscode.Uri.parse(uri))));
      workspace.textDocuments.forEach(open);
    };
    client.onNotification(setupFilesNotification, onSetupFiles);
    this.catchUp = async () => onSetupFiles(await client.sendRequest(setupFilesRequest, {}));

    return {
      fillClientCapabilities: () => {},
      getState: () => ({ kind: "static" }),
      initialize: () => {
        subscriptions.push(
          workspace.onDidOpenTextDocument(open),
          workspace.onDidChangeTextDocument(change),
          workspace.onDidCloseTextDocument(close),
        );
        workspace.textDocuments.forEach(open);
      },
      clear: () => {
        for (const subscription of subscriptions.splice(0)) subscription.dispose();
      },
    };
  }

  private isWanted(client: BaseLanguageClient, document: vscode.TextDocument): boolean {
    if (document.uri.scheme !== "file" || hasOwnLanguage(document)) return false;
    // A server that does not know Markdown would take every `$ ` line of a README for a command.
    if (isMarkdown(document)) {
      return Boolean(client.initializeResult?.capabilities.experimental?.shoutMarkdown) && mayBeTranscript(document);
    }
    return this.setupFiles.has(realPath(document.uri));
  }

  /** Reports whether a request is about an open Markdown document that the server does not have. */
  private isUnsent(params: unknown): boolean {
    const uri = (params as { textDocument?: { uri?: string } } | undefined)?.textDocument?.uri;
    if (uri === undefined || this.sent.has(uri)) return false;
    return vscode.workspace.textDocuments.some((open) => String(open.uri) === uri && isMarkdown(open));
  }

  private updatePalette(): void {
    const paths = [...this.sent.values()].filter(isMarkdown).map(({ uri }) => uri.path);
    void vscode.commands.executeCommand("setContext", "shout.markdownTranscripts", paths);
  }
}

function realPath({ fsPath }: vscode.Uri): string {
  try {
    return realpathSync(fsPath);
  } catch {
    return fsPath; // it has not been saved yet
  }
}
