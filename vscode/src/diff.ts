import { posix } from "node:path";
import * as vscode from "vscode";
import { type Place, resultsRequest } from "./protocol";
import type { Server } from "./server";
import { notice } from "./text";

const scheme = "shout-diff";

/** Shows a failure's expected and actual output side by side, read-only. */
export class DiffView implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private count = 0;
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      provideTextDocumentContent: (uri) => this.texts.get(uri.toString()),
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.texts.delete(uri.toString())),
  );

  constructor(private readonly server: Server) {}

  async show(place: Place): Promise<void> {
    const client = await this.server.ready();
    const result = (await client.sendRequest(resultsRequest, place)).find((r) => r.expected !== undefined);
    if (!result) {
      void vscode.window.showInformationMessage(notice("there is no mismatch at the cursor to compare."));
      return;
    }
    const name = `${posix.basename(vscode.Uri.parse(place.uri).path)}:${result.line + 1}`;
    const title = `${name}: expected ↔ actual${result.stale ? " (stale)" : ""}`;
    const sides = [this.hold("expected", result.expected), this.hold("actual", result.actual)];
    // As a preview it could take the transcript's tab, and a closed file loses its results.
    await vscode.commands.executeCommand("vscode.diff", ...sides, title, { preview: false });
  }

  private hold(side: string, text = ""): vscode.Uri {
    // VS Code caches by URI, so each text gets a new one.
    const uri = vscode.Uri.from({ scheme, path: `/${side}.txt`, query: String(this.count++) });
    this.texts.set(uri.toString(), text);
    return uri;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
