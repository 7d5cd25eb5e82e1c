import assert from "node:assert/strict";
import { eventually } from "../code-server";
import type { Scenario } from "../scenario";

const greet = "## Greeting\n$ echo hello\ngoodbye\n";

export const editing: Scenario = {
  name: "editing",
  files: {
    "typing.shout": "@timeot 5s\n\n$ echo one\n  indented\n",
    "greet.shout": greet,
    "two.shout": "$ seq 2\nnone\n$ echo b\nwrong\n$ echo c\nwrong\n",
    "ids.shout": "$ echo job 7841 done\njob 12 done\n$ echo took 91ms\ntook 3ms\n",
    "old.t": "Prose.\n\n  $ echo cram\n  wrong\n",
  },
  steps: {
    async "checks, completes and comments while typing"({ ui }) {
      const { keyboard } = ui.page;
      await ui.open("typing.shout", 2);
      await ui.see(".squiggly-error");
      await keyboard.type("@tear");
      await ui.suggest("@teardown");
      await keyboard.press("Escape");
      await ui.open("typing.shout", 4);
      await keyboard.press("ControlOrMeta+/");
      await ui.seeLine(4, "#   indented");
    },

    async "starts a line on Enter when the completion is what was typed"({ ui }) {
      await ui.open("typing.shout", 5);
      await ui.page.keyboard.insertText("$ ");
      await ui.page.keyboard.type("date", { delay: 50 });
      await ui.see(".suggest-widget .monaco-list-row.focused", "date");
      await ui.page.keyboard.press("Enter");
      await ui.see(".statusbar-item", "Ln 6,");
      await ui.seeLine(5, "$ date");
    },

    async "shows a failure in place, compares it and accepts it"({ ui, folder }) {
      await ui.open("greet.shout", 2);
      await ui.see(".codelens-decoration a", "Update section");
      assert.equal(await ui.find(".codelens-decoration a", "Run").count(), 0);
      await ui.find(".testing-run-glyph").first().click();
      await ui.see(".squiggly-error");
      await ui.see(".test-error-content-widget", 'expected "goodbye", got "hello"');
      await ui.peekAtDiff("goodbye");
      await ui.see(".test-output-peek .monaco-diff-editor .modified .view-line", "hello");
      await ui.page.keyboard.press("Escape");
      await ui.seeNo(".test-output-peek");

      await ui.open("greet.shout", 2);
      await ui.command("shout: Compare Expected and Actual");
      await ui.see(".monaco-diff-editor .modified .view-line", "hello");
      await ui.command("View: Close Editor");

      await ui.find(".codelens-decoration a", "Accept actual output").click();
      await ui.seeLine(3, "hello");
      await ui.seeNo(".squiggly-error");
      assert.equal(folder.read("greet.shout"), greet);
    },

    async "accepts from the diff, and from the peek after the lines have moved"({ ui }) {
      await ui.open("two.shout");
      await ui.command("shout: Run File");
      await ui.see(".test-error-content-widget", 'got "b"');
      await ui.command("shout: Compare Expected and Actual");
      await ui.find(".editor-actions").getByLabel("Accept Actual Output").click();
      await ui.seeLine(3, "2");
      await ui.seeNo(".tab", "expected");

      await ui.seeNo('.editor-actions [aria-label="Accept Actual Output"]');

      // The file was edited while the diff hid it, and its messages must follow.
      await ui.seeNo(".test-error-content-widget", '"none"');
      await ui.seeMessageOn(5, 'got "b"');
      await ui.find(".test-error-content-widget .inner", 'got "b"').click();
      await ui.find(".test-output-peek .floating-click-widget", "Accept Actual Output").click();
      await ui.page.keyboard.press("Escape");
      await ui.seeLine(5, "b");
      await ui.seeLine(7, "wrong");
      await ui.command("Test: Rerun Last Run");
      await ui.see(".statusbar-item", "two.shout: 2 passed, 1 failed");
    },

    async "wildcards what differs from the diff and from the peek"({ ui }) {
      await ui.open("ids.shout");
      await ui.command("shout: Run File");
      await ui.see(".test-error-content-widget", "91ms");
      await ui.command("shout: Compare Expected and Actual");
      await ui.find(".editor-actions").getByLabel("Wildcard What Differs").click();
      await ui.seeLine(2, "job ... done");
      await ui.seeNo(".test-error-content-widget", "7841");

      await ui.peekAtDiff("91ms");
      await ui.find(".test-output-peek .floating-click-widget", "Wildcard What Differs").click();
      await ui.page.keyboard.press("Escape");
      await ui.seeLine(4, "took ...");
    },

    async "offers no rerun that would pass the Testing view by"({ ui }) {
      await ui.command("Source Action...");
      await ui.see(".action-widget .monaco-list-row", "Start watching");
      assert.equal(await ui.find(".action-widget .monaco-list-row", /Run (last|failed)/).count(), 0);
      await ui.page.keyboard.press("Escape");
    },

    async "runs a cram file that is associated with the language"({ ui }) {
      await ui.open("old.t");
      await ui.find(".codelens-decoration a", "Update file").click();
      await ui.seeLine(4, "  cram");
    },

    async "brings the failure back when an accept is undone"({ ui }) {
      await ui.open("greet.shout", 2);
      await ui.page.keyboard.press("ControlOrMeta+z");
      await ui.seeLine(3, "goodbye");
      await ui.see(".codelens-decoration a", "Accept actual output");
      await ui.showTests();
      await ui.seeStates({ "greet.shout": "dimmed failed" });
    },
  },
};

export const setupFiles: Scenario = {
  name: "setup",
  files: {
    "setup.sh": "@def greet echo hello $A\n",
    "other.sh": "@def unused true\n",
    "uses.shout": "@setup setup.sh\n\n$ greet\nhello 1\n",
  },
  steps: {
    async "runs with the unsaved text of a setup file in another language"({ ui }) {
      await ui.open("setup.sh");
      await ui.page.keyboard.insertText("export A=1\n");
      await ui.open("uses.shout", 3);
      await ui.command("shout: Run File");
      await ui.see(".codelens-decoration a", "Update file (1 passed)");
    },

    async "renames a macro in that text"({ ui }) {
      const { keyboard } = ui.page;
      await ui.open("uses.shout", 3);
      await keyboard.press("End");
      await keyboard.press("F2");
      await ui.find(".rename-input").fill("howdy");
      await keyboard.press("Enter");
      await ui.seeLine(3, "$ howdy");
      await ui.open("setup.sh", 2);
      await ui.seeLine(1, "export A=1");
      await ui.seeLine(2, "@def howdy echo hello $A");
    },

    async "leaves the features in it to a shell server"({ ui }) {
      await ui.open("setup.sh", 3);
      await ui.page.keyboard.type("@tear");
      await ui.page.keyboard.press("Control+Space");
      await ui.see(".suggest-widget", "No suggestions");
      await ui.page.keyboard.press("Escape");
      await ui.see(".statusbar-item", "Shell Script");
    },

    async "goes back to the disk when it is closed, and dims the results of its users"({ ui, folder }) {
      await ui.command("View: Revert and Close Editor");
      folder.write("setup.sh", "@def howdy echo hello 1\n");
      await ui.showTests();
      await eventually(async () => {
        await ui.runRow("uses.shout");
        await ui.seeStates({ "uses.shout": "passed" }, 3000);
      });
      folder.write("setup.sh", "@def howdy echo hello 2\n");
      await ui.seeStates({ "uses.shout": "dimmed passed" });
    },
  },
};
