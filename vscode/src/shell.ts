import * as vscode from "vscode";
import { testEnvironment } from "./binary";
import { type Place, shellRequest } from "./protocol";
import type { Saves } from "./save";
import type { Server } from "./server";

/** VS Code closes a terminal when its program ends, so after an error this waits until the message has been read. */
const waitAfterError = `trap : INT; "$@" || { printf '\\nPress Enter to close. '; read -r _; }; exit 0`;

/** Opens `shout shell` in a terminal. */
export class Shells {
  constructor(
    private readonly server: Server,
    private readonly saves: Saves,
  ) {}

  async open(place: Place): Promise<void> {
    const client = await this.server.ready();
    const { command, cwd, unsaved } = await client.sendRequest(shellRequest, place);
    for (const uri of unsaved) await this.saves.save(await vscode.workspace.openTextDocument(vscode.Uri.parse(uri)));
    const terminal = vscode.window.createTerminal({
      name: "shout shell",
      shellPath: "/bin/sh",
      shellArgs: ["-c", waitAfterError, "sh", ...command],
      cwd,
      env: testEnvironment(),
      strictEnv: true,
      // Otherwise VS Code would run the transcript again when the window is next opened.
      isTransient: true,
    });
    terminal.show();
  }
}
