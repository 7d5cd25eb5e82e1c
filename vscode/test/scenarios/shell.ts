import assert from "node:assert/strict";
import { eventually } from "../code-server";
import { note, type Scenario } from "../scenario";

export const shell: Scenario = {
  name: "shell",
  settings: { "shout.runOnSave": true, "shout.shellcheck": true },
  files: {
    "state.shout": `@teardown ${note("teardown.log")}\n## One\n$ n=1\n## Two\n$ n=2\n$ echo "$n"\nwrong\n$ n=3\n`,
    "broken.shout": "@setup missing.shout\n$ true\n",
    "split.shout": "$ ls $(pwd)\n",
  },
  steps: {
    async "opens a shell before the command at the cursor, with the unsaved text"({ ui, folder }) {
      const { keyboard } = ui.page;
      await ui.open("state.shout", 3);
      await keyboard.press("End");
      await keyboard.insertText("7");
      await ui.open("state.shout", 5);
      await ui.command("shout: Open Shell Here");
      await ui.see(".terminal .xterm-rows", /A shell before state\.shout:5.*shout ~ \$/s);
      await keyboard.type('echo "n is $n"\n');
      await ui.see(".terminal .xterm-rows", "n is 17");
      assert.equal(folder.read("teardown.log"), "", "saving for the shell ran the file");
      await keyboard.press("Control+d");
      await ui.seeNo(".terminal .xterm-rows");
      assert.equal(folder.read("teardown.log"), "ran\n");
    },

    async "debugs a section at its failure, and runs the teardown when the terminal is killed"({ ui, folder }) {
      await ui.open("state.shout", 4);
      await ui.command("shout: Run File");
      await ui.see(".statusbar-item", "state.shout: 3 passed, 1 failed");
      folder.remove("teardown.log");
      // Just after a run, VS Code would take the cursor to be in the section above. Nothing opens then.
      await eventually(async () => {
        await ui.command("Test: Debug Test at Cursor");
        await ui.find(".terminal .xterm-rows").waitFor({ timeout: 5000 });
      });
      await ui.see(".terminal .xterm-rows", /A shell before state\.shout:6.*shout ~ \$/s);
      await ui.command("Terminal: Kill the Active Terminal Instance");
      await eventually(() => assert.equal(folder.read("teardown.log"), "ran\n"));
    },

    async "keeps the terminal open when there can be no shell"({ ui }) {
      await ui.open("broken.shout", 2);
      await ui.command("shout: Open Shell Here");
      await ui.see(".terminal .xterm-rows", /missing\.shout.*Press Enter/s);
      await ui.page.keyboard.press("Enter");
      await ui.seeNo(".terminal .xterm-rows");
    },

    async "shows ShellCheck's findings until the setting is off"({ ui, settings }) {
      await ui.open("split.shout");
      await ui.see(".squiggly-warning");
      await ui.setSettings("User", { ...settings, "shout.shellcheck": false });
      await ui.open("split.shout");
      await ui.see(".codelens-decoration a", "Update file");
      await ui.see(".statusbar-item", /^\s*\d+\s+0\s*$/);
      await ui.seeNo(".squiggly-warning");
    },
  },
};
