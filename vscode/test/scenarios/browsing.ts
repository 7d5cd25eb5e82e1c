import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { renameSync } from "node:fs";
import { join } from "node:path";
import { Folder, note, type Scenario, waitFor } from "../scenario";

export const browsing: Scenario = {
  name: "browsing",
  files: {
    "a.shout": `@timeout 0\n## Quick\n$ true\n## Waits\n$ true\n$ ${waitFor("go")}\n$ echo hello\ngoodbye\n`,
    "b.shout": "$ true\n",
  },
  steps: {
    async "goes on with Run All when a preview tab is replaced"({ ui, folder }) {
      await ui.preview("a.shout");
      await ui.showTests("a.shout");
      await ui.command("shout: Run All");
      await ui.seeStates({ Quick: "passed", Waits: "loading" });
      await ui.preview("b.shout");
      await ui.seeNo(".tab", "a.shout");
      await ui.see(".codelens-decoration a", "Update file");
      folder.write("go");
      await ui.showTests();
      await ui.seeStates({ "a.shout": "failed", Quick: "passed", Waits: "failed", "b.shout": "passed" });
    },

    async "still offers Accept after a visit to another file"({ ui }) {
      await ui.preview("a.shout");
      await ui.see(".codelens-decoration a", "Accept actual output");
      await ui.preview("b.shout");
      await ui.seeNo(".tab", "a.shout");
      await ui.preview("a.shout");
      await ui.find(".codelens-decoration a", "Accept actual output").click();
      await ui.seeLine(8, "hello");
    },

    async "accepts the failures of all files, though they are closed"({ ui, folder }) {
      folder.write("c.shout", "$ echo see\nwrong\n");
      folder.write("d.shout", "$ echo dee\nwrong\n");
      await ui.showTests();
      await ui.command("shout: Run All");
      await ui.seeStates({ "a.shout": "passed", "c.shout": "failed", "d.shout": "failed" });
      await ui.command("shout: Accept All");
      await ui.open("c.shout");
      await ui.seeLine(2, "see");
      await ui.open("d.shout");
      await ui.seeLine(2, "dee");
    },

    async "makes one run of several files and sections, so that `before` runs once"({ ui, folder }) {
      folder.write("shout.toml", "before = 'echo ran >> before.log'\n");
      folder.write("e.shout", `@isolate\n## One\n$ echo 1\n## Two\n$ ${note("two.log")}\n## Three\n$ echo 3\n`);
      folder.write("f.shout", "$ echo eff\n");
      await ui.unfold("e.shout");
      await ui.selectRows("f.shout", "One", "Three");
      await ui.updateRow("Three");
      await ui.seeStates({ "f.shout": "dimmed passed" });
      await ui.seeRow("One", "passed");
      await ui.seeRow("Two", "not run");
      await ui.seeRow("Three", "passed");
      assert.equal(folder.read("before.log"), "ran\n");
      assert.equal(folder.read("two.log"), "");
    },

    async "takes the ticks back when the project's build fails"({ ui, folder }) {
      folder.write("shout.toml", 'before = "echo no compiler; false"\n');
      await ui.runRow("b.shout");
      await ui.see(".notification-toast", "before");
      await ui.seeStates({ "b.shout": "skipped" });
    },
  },
};

const passing = "$ true\n";

export const disk: Scenario = {
  name: "disk",
  files: { "old.shout": passing, "changes.shout": passing },
  steps: {
    async "finds tests that arrive in new folders"({ ui, folder }) {
      await ui.showTests();
      await ui.runRow("changes.shout");
      await ui.seeStates({ "changes.shout": "passed" });
      const outside = new Folder(join(folder.path, "..", "outside"));
      outside.write("deep/m.shout", passing);
      renameSync(outside.path, join(folder.path, "moved"));
      await ui.seeStates({ "moved/deep/m.shout": "unset" });
      folder.write("made/just/now/n.shout", passing);
      await ui.seeStates({ "made/just/now/n.shout": "unset" });
    },

    async "forgets the tick of a file that is deleted and made again"({ ui, folder }) {
      await ui.runRow("old.shout");
      await ui.seeStates({ "old.shout": "passed" });
      folder.remove("old.shout");
      await ui.row("old.shout").waitFor({ state: "detached" });
      folder.write("old.shout", "$ false\n");
      await ui.seeStates({ "old.shout": "unset" });
    },

    async "follows a checkout"({ ui, folder }) {
      const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
      const identity = ["-c", "user.name=test", "-c", "user.email="];
      const git = (...args: string[]) => execFileSync("git", [...identity, ...args], { cwd: folder.path, env });
      const commit = (branch: string) => {
        git("checkout", "-qb", branch);
        git("add", ".");
        git("commit", "-qm", branch);
      };
      git("init", "-q");
      commit("before");
      folder.write("feature/cli/f.shout", passing);
      folder.write("changes.shout", "$ false\n");
      commit("after");
      await ui.seeStates({ "feature/cli/f.shout": "unset" });
      git("checkout", "-q", "before");
      await ui.row("feature/cli/f.shout").waitFor({ state: "detached" });
      await ui.runRow("changes.shout");
      await ui.seeStates({ "changes.shout": "passed" });

      git("checkout", "-q", "after");
      await ui.seeStates({ "feature/cli/f.shout": "unset", "changes.shout": "dimmed passed" });
      assert.equal(await ui.find(".notification-toast", "shout").count(), 0);
    },

    async "runs on each change under Continuous Run, until it is turned off"({ ui, folder }) {
      await ui.command("Test: Start Continuous Run");
      await ui.seeStates({ "changes.shout": "failed", "feature/cli/f.shout": "passed" });
      folder.write("changes.shout", "## Mended\n$ true\n");
      await ui.unfold("changes.shout");
      await ui.seeStates({ "changes.shout": "passed", Mended: "passed" });

      await ui.command("Test: Stop Continuous Run");
      // The server takes commands in order, so after this run it has stopped watching.
      await ui.runRow("feature/cli/f.shout");
      await ui.see(".statusbar-item", "f.shout: 1 passed");
      folder.write("changes.shout", "## Mended\n$ false\n");
      await ui.seeStates({ Mended: "dimmed passed" });
    },
  },
};
