import assert from "node:assert/strict";
import { eventually } from "../code-server";
import { note, type Scenario, waitFor } from "../scenario";

export const starting: Scenario = {
  name: "starting",
  settings: { "security.workspace.trust.enabled": true },
  files: {
    ".vscode/settings.json": JSON.stringify({ "shout.runOnSave": true, "shout.path": "/nowhere/project" }),
    "saved.shout": `$ ${note("saved.log")}\n`,
    "slow.shout": `@timeout 0\n## Quick\n$ true\n## Hangs\n$ true\n$ ${waitFor("never")}\n`,
  },
  steps: {
    async "highlights an untrusted workspace, and runs nothing"({ ui, code, folder }) {
      await ui.page.getByRole("button", { name: "No, I don't trust" }).click();
      await ui.open("saved.shout");
      await ui.see(".view-line span span:not(.mtk1)", "echo");
      await ui.command("shout: Run File");
      await ui.see(".notification-toast", "nothing runs until you trust this workspace");
      assert.deepEqual(code.languageServers(), []);
      assert.equal(folder.read("saved.log"), "");
    },

    async "starts once trust is granted, and ignores the project's settings"({ ui, code, folder }) {
      await ui.page.getByRole("button", { name: "Manage Trust" }).click();
      await ui.page.getByRole("button", { name: "Trust", exact: true }).click();
      await eventually(() => assert.equal(code.languageServers().length, 1));
      await ui.page.keyboard.press("Escape");
      await ui.open("saved.shout", 2);
      await ui.see(".codelens-decoration a", "Update file");
      await ui.page.keyboard.type("# saved\n");
      await ui.page.keyboard.press("ControlOrMeta+s");
      await eventually(() => assert.match(folder.read("saved.shout"), /# saved/));
    },

    async "says once that the server stopped, and restarts it"({ ui, code, folder }) {
      await ui.showTests("slow.shout");
      await ui.runRow("slow.shout");
      await ui.seeStates({ Quick: "passed", Hangs: "loading" });
      assert.equal(folder.read("saved.log"), "", "a project's settings turned on runOnSave");
      for (const pid of code.languageServers()) process.kill(pid, "SIGTERM");
      await ui.see(".notification-toast", "stopped unexpectedly");
      await ui.seeStates({ Quick: "skipped", Hangs: "skipped" });
      assert.equal(await ui.find(".notification-toast").count(), 1);
      await ui.page.getByRole("button", { name: "Restart", exact: true }).click();
      await ui.see(".codelens-decoration a", "Update file");
    },

    async "says once what to do about a missing or wrong program"({ ui, code }) {
      for (const [path, problem] of [
        ["/nowhere/shout", "/nowhere/shout was not found. Correct the shout.path setting"],
        ["false", "false did not answer as a language server"],
      ]) {
        code.settings("Machine", { "shout.path": path });
        await ui.see(".notification-toast", problem);
        await eventually(() => assert.deepEqual(code.languageServers(), []));
        assert.equal(await ui.find(".notification-toast").count(), 1);
        await ui.command("Notifications: Clear All Notifications");
      }
      code.settings("Machine", {});
      await ui.see(".codelens-decoration a", "Update file");
    },
  },
};
