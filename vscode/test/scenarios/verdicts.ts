import assert from "node:assert/strict";
import { eventually } from "../code-server";
import { note, type Scenario, waitFor } from "../scenario";

export const verdicts: Scenario = {
  name: "verdicts",
  files: {
    "sub dir/tree.shout":
      "## Green $(check)\n$ echo a\na\n\n## Red\n$ echo b\nwrong\n\n## Later\n### Deep\n$ echo c\nwrong\n",
    "rows.shout": "@each N=1\n@each N=2\n## First row only\n$ echo $N\n1\n## Both rows\n$ true\n",
    "skip.shout": "@require false\n## Never\n$ true\n",
    "broken.shout": "@setup missing.shout\n## Unreached\n$ true\n",
    "untidy.shout": "@teardown false\n$ true\n",
  },
  steps: {
    async "runs all, and passes only what passed"({ ui }) {
      await ui.showTests("sub dir/tree.shout", "skip.shout", "rows.shout", "broken.shout");
      await ui.seeStates({ "sub dir/tree.shout": "unset", Red: "unset" });
      await ui.command("shout: Run All");
      await ui.seeStates({
        "untidy.shout": "passed",
        "sub dir/tree.shout": "failed",
        Green: "passed",
        Red: "failed",
        Later: "failed",
        "First row only": "failed",
        "Both rows": "passed",
        "skip.shout": "skipped",
        Never: "skipped",
        "broken.shout": "failed",
        Unreached: "skipped",
      });
      assert.match(await ui.row("Green").innerText(), /Green \$\u200b\(check\)/);
    },

    async "counts each failure once in the badge"({ ui }) {
      await ui.see('.activitybar [aria-label^="Testing"] .badge-content', /^4$/);
    },

    async "takes a deleted file's failure out of the badge"({ ui, folder }) {
      folder.remove("broken.shout");
      await ui.see('.activitybar [aria-label^="Testing"] .badge-content', /^3$/);
      await ui.seeStates({ "untidy.shout": "passed", Green: "passed", Red: "failed", "First row only": "failed" });
    },

    async "names the file in a teardown's warning"({ ui }) {
      await ui.runRow("untidy.shout");
      await ui.command("Test: Show Output");
      await ui.see(".xterm-rows", /untidy\.shout: warning: .*teardown/);
      await ui.command("View: Toggle Panel Visibility");
    },

    async "takes one section of a closed file from red to green with the update profile"({ ui }) {
      await ui.updateRow("Red");
      await ui.seeStates({ Red: "dimmed passed", Later: "dimmed failed" });
      await ui.open("tree.shout", 11);
      await ui.seeLine(7, "b");
      await ui.seeLine(12, "wrong");

      await ui.runRow("Later");
      await ui.see(".codelens-decoration a", "Accept actual output");
      await ui.open("tree.shout", 11);
      await ui.command("shout: Accept Actual Output");
      await ui.seeLine(12, "c");
      await ui.runRow("sub dir/tree.shout");
      await ui.seeStates({ "sub dir/tree.shout": "passed", Green: "passed", Red: "passed", Later: "passed" });
    },

    async "gives no tick to a section or a file with a skipped command"({ ui, folder }) {
      folder.write("marks.shout", "## Whole\n$ true\n## Some\n$ true\n#: skip\n$ false\n#: skip\n## None\n$ false\n");
      await ui.unfold("marks.shout");
      await ui.runRow("marks.shout");
      await ui.seeRow("Some", "1 passed, 1 skipped");
      await ui.seeRow("Whole", "passed");
      await ui.seeStates({ "marks.shout": "skipped", Some: "skipped", None: "skipped" });
    },

    async "gives no tick to a case in whose run a shared command failed"({ ui, folder }) {
      const secondTimePasses = `${note("shared.log")}; test $(wc -l < "$SHOUT_PROJECT_DIR/shared.log") -gt 1`;
      folder.write("a.shout", `@isolate\n$ ${secondTimePasses}\n## Unlucky\n$ true\n## Lucky\n$ true\n`);
      await ui.unfold("a.shout");
      await ui.runRow("a.shout");
      await ui.seeRow("Unlucky", "a shared command failed");
      await ui.seeStates({ "a.shout": "failed", Unlucky: "skipped", Lucky: "passed" });
      folder.remove("a.shout");
    },

    async "runs an isolated section alone, and ticks the file when each has passed"({ ui, folder }) {
      folder.write("cases.shout", `@isolate\n## One\n$ ${note("one.log")}\n## Two\n$ true\n`);
      await ui.unfold("cases.shout");
      await ui.runRow("Two");
      await ui.seeStates({ "cases.shout": "skipped", One: "skipped", "cases.shout › Two": "passed" });
      assert.equal(folder.read("one.log"), "");
      await ui.runRow("One");
      await ui.seeStates({ "cases.shout": "passed", One: "passed", Two: "passed" });
    },

    async "passes a section that an update mended, though another timed out"({ ui, folder }) {
      folder.write("mixed.shout", "@timeout 2s\n## Mended\n$ echo new\nold\n## Too slow\n$ sleep 600\n");
      await ui.unfold("mixed.shout");
      await ui.updateRow("mixed.shout");
      await ui.seeStates({ Mended: "dimmed passed", "Too slow": "dimmed failed" });
    },
  },
};

export const parts: Scenario = {
  name: "parts",
  files: {
    "parts.shout": `# Parts\n## First\n$ true\n## Parent\n### Child\n$ true\n### Sibling\n$ true\n$ ${note("last.log")}\n`,
    "slow.shout": `@timeout 0\n@teardown ${note("teardown.log")}\n## Quick\n$ true\n## Hangs\n$ true\n$ ${waitFor("go")}\n`,
  },
  steps: {
    async "ticks a section that ran alone, and neither its parent nor its file"({ ui }) {
      await ui.open("parts.shout");
      await ui.showTests("parts.shout", "Parent", "slow.shout");
      await ui.runRow("Child");
      await ui.see(".codelens-decoration a", "Update section (1 passed)");
      await ui.seeStates({ "parts.shout": "skipped", Parent: "skipped", "parts.shout › Child": "passed" });
      await ui.seeRow("parts.shout", "partly run");
      await ui.seeRow("First", "passed");
      await ui.seeRow("Sibling", "not run");
      await ui.seeGutter("skipped", "skipped", "skipped", "passed", "skipped");
    },

    async "ticks nothing for a run up to the cursor"({ ui, folder }) {
      await ui.open("parts.shout", 8);
      await ui.command("shout: Run to Cursor");
      await ui.seeRow("Sibling", "partly run");
      await ui.seeGutter("skipped", "skipped", "skipped", "skipped", "skipped");
      assert.equal(folder.read("last.log"), "");
    },

    async "repeats that run, though its line has moved"({ ui, folder }) {
      await ui.open("parts.shout", 4);
      await ui.page.keyboard.insertText("$ true\n");
      await ui.command("Test: Rerun Last Run");
      await ui.see(".statusbar-item", "parts.shout: 4 passed");
      assert.equal(folder.read("last.log"), "");
      await ui.open("parts.shout", 4);
      await ui.page.keyboard.press("ControlOrMeta+Shift+k");
    },

    async "ticks the file once all of it has passed, and until it changes"({ ui }) {
      await ui.runRow("Sibling");
      await ui.seeStates({ "parts.shout": "passed", First: "passed", Parent: "passed", Child: "passed" });
      await ui.seeNo(".test-explorer .monaco-list-row", "partly run");
      await ui.open("parts.shout", 10);
      await ui.page.keyboard.insertText("$ false\n");
      await ui.seeStates({ "parts.shout": "dimmed passed" });
      await ui.seeGutter(...Array(5).fill("dimmed passed"));
      await ui.runRow("First");
      await ui.seeStates({ "parts.shout": "skipped", Parent: "skipped", "parts.shout › First": "passed" });
    },

    async "keeps a failure that a run did not reach, in the gutter too"({ ui }) {
      await ui.runRow("parts.shout");
      await ui.seeStates({ Sibling: "failed" });
      await ui.runRow("First");
      await ui.see(".statusbar-item", "parts.shout: 1 passed");
      await ui.seeStates({ "parts.shout": "failed", First: "passed", Sibling: "failed" });
      await ui.seeGutter("failed", "passed", "failed", "passed", "failed");
    },

    async "runs the last run again, and the failures"({ ui, folder }) {
      folder.remove("last.log");
      await ui.command("Test: Rerun Failed Tests");
      await eventually(() => assert.equal(folder.read("last.log"), "ran\n"));
      await ui.see(".statusbar-item", "parts.shout: 4 passed, 1 failed");
      await ui.command("Test: Rerun Last Run");
      await eventually(() => assert.equal(folder.read("last.log"), "ran\nran\n"));
    },

    async "shows results live, and says that a run was stopped"({ ui, folder }) {
      await ui.runRow("slow.shout");
      await ui.seeStates({ Quick: "passed", Hangs: "loading" });
      await ui.command("Test: Cancel Test Run");
      await ui.seeStates({ "slow.shout": "skipped", Quick: "skipped", Hangs: "skipped" });
      await ui.seeRow("slow.shout", "stopped");
      await eventually(() => assert.equal(folder.read("teardown.log"), "ran\n"));
    },

    async "gives no tick to a file that another run cuts short during Run All"({ ui }) {
      await ui.command("shout: Run All");
      await ui.seeStates({ Quick: "passed", Hangs: "loading" });
      await ui.open("slow.shout", 4);
      await ui.command("shout: Run to Cursor");
      await ui.see(".codelens-decoration a", "Update section (1 passed)");
      await ui.seeStates({ "slow.shout": "skipped", Hangs: "skipped" });
    },
  },
};
