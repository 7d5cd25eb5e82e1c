import assert from "node:assert/strict";
import { eventually } from "../code-server";
import { note, type Scenario } from "../scenario";

export const saving: Scenario = {
  name: "saving",
  settings: { "shout.runOnSave": true, "testing.saveBeforeTest": true },
  files: {
    "saved.shout": `$ ${note("saved.log")}\n`,
    "other.shout": "$ true\n",
  },
  steps: {
    async "does not run what VS Code saves as it starts a test run"({ ui, folder }) {
      await ui.open("saved.shout", 2);
      await ui.page.keyboard.insertText("# before a run\n");
      await ui.showTests();
      await ui.runRow("other.shout");
      await eventually(() => assert.match(folder.read("saved.shout"), /before a run/));
      await ui.seeStates({ "other.shout": "passed", "saved.shout": "unset" });
    },

    async "runs on the user's own save, and shows it in the Testing view"({ ui, folder }) {
      await ui.open("saved.shout", 3);
      await ui.page.keyboard.insertText("## Just typed\n$ false\n");
      await ui.page.keyboard.press("ControlOrMeta+s");
      await ui.unfold("saved.shout");
      await ui.seeStates({ "saved.shout": "failed", "Just typed": "failed" });
      assert.equal(folder.read("saved.log"), "ran\n");
    },

    async "does not run on an automatic save"({ ui, folder, settings }) {
      await ui.setSettings("User", { ...settings, "files.autoSave": "afterDelay" });
      await ui.open("saved.shout", 3);
      await ui.page.keyboard.insertText("# by itself\n");
      await eventually(() => assert.match(folder.read("saved.shout"), /by itself/));
      // Saves are handled in order, so a run of the first file would have come before this one.
      await ui.open("other.shout", 2);
      await ui.page.keyboard.insertText("$ true\n");
      await ui.page.keyboard.press("ControlOrMeta+s");
      await ui.see(".codelens-decoration a", "Update file (2 passed)");
      assert.equal(folder.read("saved.log"), "ran\n");
    },

    async "does not run once the setting is off"({ ui, folder, settings }) {
      await ui.setSettings("User", { ...settings, "shout.runOnSave": false });
      await ui.open("saved.shout", 3);
      await ui.page.keyboard.insertText("# by hand\n");
      await ui.page.keyboard.press("ControlOrMeta+s");
      await eventually(() => assert.match(folder.read("saved.shout"), /by hand/));
      await ui.runRow("other.shout");
      await ui.see(".statusbar-item", "other.shout: 2 passed");
      assert.equal(folder.read("saved.log"), "ran\n");
    },
  },
};
