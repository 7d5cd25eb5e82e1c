import type * as vscode from "vscode";
import { showError } from "../errors";
import type { Server } from "../server";

/** Has the server watch what Continuous Run is on for. VS Code makes one request for each row that is switched on. */
export class ContinuousRun {
  /** The files of each request, or nothing if it is for the whole workspace. */
  private readonly requests = new Map<vscode.CancellationToken, string[] | undefined>();

  constructor(private readonly server: Server) {
    server.onDidStart(() => this.requests.size > 0 && this.send());
  }

  add(uris: string[] | undefined, token: vscode.CancellationToken): void {
    this.requests.set(token, uris);
    token.onCancellationRequested(() => {
      this.requests.delete(token);
      this.send();
    });
    this.send();
  }

  private send(): void {
    // To the server, an empty list means the whole workspace.
    const lists = [...this.requests.values()].filter((list) => list?.length !== 0);
    const uris = lists.includes(undefined) ? undefined : lists.flat();
    this.server.execute("shout.watch", { enable: lists.length > 0, uris }).catch(showError);
  }
}
