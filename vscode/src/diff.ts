import { posix } from "node:path";
import * as vscode from "vscode";
import { type Mismatch, type Place, resultsRequest } from "./protocol";
import type { Server } from "./server";
import { notice } from "./text";

const scheme = "shout-diff";

/** Shows a failure's expected and actual output side by side, read-only. */
export class DiffView implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  /** The failures that can be accepted, by the URI of their actual output. */
  private readonly mismatches = new Map<string, Mismatch>();
  private count = 0;
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      provideTextDocumentContent: (uri) => this.texts.get(uri.toString()),
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      this.texts.delete(uri.toString());
      this.mismatches.delete(uri.toString());
    }),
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
    const expected = this.hold("/expected.txt", result.expected);
    // The title bar's buttons go by the directory.
    const directory = `${result.acceptable ? "/acceptable" : ""}${result.wildcard ? "/wildcard" : ""}`;
    const actual = this.hold(`${directory}/actual.txt`, result.actual);
    if (result.acceptable) this.mismatches.set(actual.toString(), { uri: place.uri, result: result.id });
    // As a preview it could take the transcript's tab.
    await vscode.commands.executeCommand("vscode.diff", expected, actual, title, { preview: false });
  }

  /** Mends the failure that a diff shows, and closes the diff. */
  async mend(command: "shout.accept" | "shout.wildcard", actual: vscode.Uri): Promise<void> {
    const mismatch = this.mismatches.get(actual.toString());
    if (!mismatch) return;
    await this.server.execute(command, mismatch);
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await vscode.window.tabGroups.close(
      tabs.filter(({ input }) => input instanceof vscode.TabInputTextDiff && String(input.modified) === String(actual)),
    );
  }

  private hold(path: string, text = ""): vscode.Uri {
    // VS Code caches by URI, so each text gets a new one.
    const uri = vscode.Uri.from({ scheme, path, query: String(this.count++) });
    this.texts.set(uri.toString(), text);
    return uri;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
