import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export function need(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set; run these tests with "go test ./vscode"`);
  return value;
}

export function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** How long to wait for anything. It is generous, for a busy machine. */
export const patienceMs = 1000 * Number(process.env.PATIENCE ?? 60);

/** Retries an assertion until it holds. */
export async function eventually<T>(check: () => T | Promise<T>, limitMs = patienceMs): Promise<T> {
  for (const deadline = Date.now() + limitMs; ; await new Promise((resolve) => setTimeout(resolve, 50))) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Returns the processes that descend from one. Tests' shells have groups of their own, so a group would miss them. */
function descendants(ancestor: number): { pid: number; command: string }[] {
  const all = execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,args="], { encoding: "utf8" })
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .map(([pid, parent, ...words]) => ({ pid: Number(pid), parent: Number(parent), command: words.join(" ") }));
  const below = (pid: number): typeof all => all.filter((p) => p.parent === pid).flatMap((p) => [p, ...below(p.pid)]);
  return below(ancestor);
}

function kill(pids: number[]): void {
  for (const pid of pids) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It has ended by itself.
    }
  }
}

/** A code-server with the packaged extension, and all of its state in one directory. */
export class CodeServer {
  private readonly child: ChildProcess;
  private log = "";

  constructor(private readonly dir: string) {
    const program = need("CODE_SERVER");
    const xdg = Object.fromEntries(
      ["CONFIG", "DATA", "CACHE", "STATE"].map((name) => [`XDG_${name}_HOME`, join(dir, name)]),
    );
    // It needs the node that lies beside it.
    const PATH = `${dirname(program)}:${process.env.PATH}`;
    const env = { ...process.env, ...xdg, PATH, TMPDIR: dir, EXTENSIONS_GALLERY: "{}" };
    const dirs = ["--user-data-dir", join(dir, "user"), "--extensions-dir", join(dir, "extensions")];
    execFileSync(program, [...dirs, "--install-extension", need("VSIX")], { env });

    const serve = "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-proxy";
    this.child = spawn(program, [...dirs, ...serve.split(" ")], { env, stdio: ["ignore", "pipe", "pipe"] });
    for (const output of [this.child.stdout, this.child.stderr]) {
      output?.on("data", (data) => {
        this.log += data;
      });
    }
  }

  address(): Promise<string> {
    return eventually(() => {
      const address = this.log.match(/listening on http:\/\/(127\.0\.0\.1:\d+)/)?.[1];
      if (!address) throw new Error(`code-server is not listening:\n${this.log}`);
      return address;
    });
  }

  settings(scope: "User" | "Machine", values: object): void {
    write(join(this.dir, "user", scope, "settings.json"), JSON.stringify(values));
  }

  /** The ids of the language servers that it has started. */
  languageServers(): number[] {
    return descendants(Number(this.child.pid)).flatMap(({ pid, command }) =>
      command.endsWith("/shout lsp") ? pid : [],
    );
  }

  /** Ends what closed windows have left running. code-server would keep it for hours, in case they come back. */
  async endWindows(): Promise<void> {
    const hosts = descendants(Number(this.child.pid)).filter(({ command }) => command.includes("--type=extensionHost"));
    kill(hosts.flatMap((host) => [host, ...descendants(host.pid)]).map(({ pid }) => pid));
    await eventually(() => assert.deepEqual(this.languageServers(), []));
  }

  async stop(): Promise<void> {
    if (this.child.exitCode !== null || this.child.signalCode !== null) return;
    const closed = once(this.child, "close");
    const root = Number(this.child.pid);
    kill([root, ...descendants(root).map(({ pid }) => pid)]);
    await closed;
  }
}
