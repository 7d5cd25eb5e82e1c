import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type CodeServer, write } from "./code-server";
import type { Workbench } from "./workbench";

/** Steps that go in order, in a window and a folder of their own. */
export interface Scenario {
  name: string;
  files: Record<string, string>;
  /** The user's settings, beyond the usual ones. */
  settings?: object;
  steps: Record<string, (context: Context) => Promise<void>>;
}

export interface Context {
  ui: Workbench;
  code: CodeServer;
  folder: Folder;
  /** All of the user's settings. */
  settings: object;
}

/** The workspace, as another program sees it. */
export class Folder {
  constructor(readonly path: string) {}

  read(name: string): string {
    return existsSync(join(this.path, name)) ? readFileSync(join(this.path, name), "utf8") : "";
  }

  write(name: string, text = ""): void {
    write(join(this.path, name), text);
  }

  remove(name: string): void {
    rmSync(join(this.path, name), { recursive: true });
  }
}

/** A command that adds the line "ran" to a file of the workspace. */
export const note = (name: string) => `echo ran >> "$SHOUT_PROJECT_DIR/${name}"`;

/** A command that ends once a file of the workspace exists. */
export const waitFor = (name: string) => `until test -e "$SHOUT_PROJECT_DIR/${name}"; do sleep 0.1; done`;
