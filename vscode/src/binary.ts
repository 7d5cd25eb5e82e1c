import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import * as vscode from "vscode";
import { messageOf } from "./text";

/** What tests inherit. The editor's own switch is left out, since it would turn any Electron program into Node. */
export function testEnvironment(): NodeJS.ProcessEnv {
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env;
  return env;
}

/** Starts `shout lsp`, or throws an error that says what to do. */
export async function spawnServer(bundled: string): Promise<ChildProcess> {
  const chosen = vscode.workspace.getConfiguration("shout").get<string>("path")?.trim();
  const program = chosen ? chosen.replace(/^~(?=\/)/, homedir) : bundled;
  try {
    // Away from the workspace, a relative path cannot name a project's file.
    const child = spawn(program, ["lsp"], { cwd: homedir(), env: testEnvironment() });
    await once(child, "spawn");
    return child;
  } catch (error) {
    const reasons: Record<string, string> = { ENOENT: "was not found", EACCES: "is not executable" };
    const reason = reasons[(error as NodeJS.ErrnoException).code ?? ""] ?? `did not start (${messageOf(error)})`;
    const advice = chosen
      ? "Correct the shout.path setting, or clear it to use the bundled program."
      : "Install the extension for this platform again, or set shout.path.";
    throw new Error(`${program} ${reason}. ${advice}`);
  }
}
