import assert from "node:assert/strict";
import { eventually } from "../code-server";
import type { Scenario } from "../scenario";

const readme = "# Title\n\n\n\n```console\n$ echo hello\ngoodbye\n```\n";

export const markdown: Scenario = {
  name: "markdown",
  files: { "README.md": readme },
  steps: {
    async "starts nothing for an ordinary Markdown file"({ ui, code }) {
      await ui.open("README.md", 3);
      await ui.command("Developer: Show Running Extensions");
      await ui.see(".runtime-extensions-editor .monaco-list-row", /shout.*Activation: \d/s);
      await ui.open("README.md", 3);
      assert.deepEqual(code.languageServers(), []);
      assert.equal(await ui.find('.activitybar [aria-label^="Testing"]').count(), 0);
    },

    async "starts the server when the comment is typed"({ ui, code }) {
      await ui.page.keyboard.insertText("<!-- shout -->");
      await eventually(() => assert.equal(code.languageServers().length, 1));
    },

    async "runs a block, shows its failure and accepts it"({ ui }) {
      await ui.see(".codelens-decoration a", "Update section");
      await ui.command("shout: Run File");
      await ui.see(".test-error-content-widget", 'expected "goodbye", got "hello"');
      await ui.find(".codelens-decoration a", "Accept actual output").click();
      await ui.seeLine(7, "hello");
      await ui.seeLine(8, "```");
      await ui.showTests("README.md");
      await ui.runRow("Title");
      await ui.seeStates({ "README.md": "passed", Title: "passed" });
    },

    async "offers nothing in another Markdown file"({ ui, folder }) {
      folder.write("other.md", readme);
      await ui.preview("other.md");
      await ui.page.keyboard.press("F1");
      await ui.find(".quick-input-box input").fill(">shout: Run");
      await ui.see(".quick-input-list .monaco-list-row", "shout: Run All");
      assert.equal(await ui.find(".quick-input-list .monaco-list-row", "shout: Run File").count(), 0);
      assert.equal(await ui.find(".codelens-decoration a").count(), 0);
    },
  },
};
