// Drives the packaged extension in code-server. The steps share one window, and go in order.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { CodeServer, eventually, need, write } from "./code-server";
import { Workbench } from "./workbench";

const note = (name: string) => `echo ran >> "$SHOUT_PROJECT_DIR/${name}"`;
const files = {
  ".vscode/settings.json": JSON.stringify({ "shout.runOnSave": true, "shout.path": "/nowhere/project" }),
  "saved.shout": `$ ${note("saved.log")}\n`,
  "typing.shout": "@timeot 5s\n\n$ echo one\n  indented\n",
  "greet.shout": "## Greeting\n$ echo hello\ngoodbye\n",
  "sub dir/tree.shout": "## Green $(check)\n$ echo a\na\n\n## Red\n$ echo b\nwrong\n\n## Later\n$ echo c\nwrong\n",
  "rows.shout": "@each N=1\n@each N=2\n## First row only\n$ echo $N\n1\n## Both rows\n$ true\n",
  "skip.shout": "@require false\n## Never\n$ true\n",
  "broken.shout": "@setup missing.shout\n## Unreached\n$ true\n",
  "slow.shout": `@timeout 0\n@teardown ${note("teardown.log")}\n## Quick\n$ true\n## Hangs\n$ true\n$ test -e "$SHOUT_PROJECT_DIR/hurry" || sleep 600\n`,
  "old.t": "Prose.\n\n  $ echo cram\n  wrong\n",
};
const settings = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.reduceMotion": "on",
  "chat.disableAIFeatures": true,
  "workbench.editor.useModal": "off",
  "editor.autoClosingBrackets": "never",
  "editor.autoClosingQuotes": "never",
  "editor.autoSurround": "never",
  "files.autoSave": "off",
  "files.associations": { "*.t": "cram" },
  "testing.saveBeforeTest": false,
  "testing.automaticallyOpenTestResults": "neverOpen",
};

test("the packaged extension", async (t) => {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "shout-vscode-")));
  const folder = join(dir, "mon café");
  const read = (name: string) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8") : "");
  for (const [name, text] of Object.entries(files)) write(join(folder, name), text);

  const code = new CodeServer(dir);
  const launched = chromium.launch({ executablePath: need("CHROMIUM") });
  t.after(async () => {
    await code.stop();
    await launched.then((browser) => browser.close());
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  });
  code.settings("User", settings);
  code.settings("Machine", {});
  const page = await (await launched).newPage({ viewport: { width: 1200, height: 800 } });
  page.setDefaultTimeout(60_000);
  await page.goto(`http://${await code.address()}/?folder=${encodeURIComponent(folder)}`);
  const ui = new Workbench(page);
  const { keyboard } = page;

  // Each step needs the ones before it, so the first failure ends the test.
  let failed = false;
  const step = (name: string, body: () => Promise<void>) =>
    t.test(name, { skip: failed }, async () => {
      await body().catch(async (error) => {
        failed = true;
        await page.screenshot({ path: "dist/failure.png" });
        throw error;
      });
    });

  await step("highlights an untrusted workspace, and runs nothing", async () => {
    await page.getByRole("button", { name: "No, I don't trust" }).click();
    await ui.open("saved.shout");
    await ui.see(".view-line span span:not(.mtk1)", "echo");
    await ui.command("shout: Run File");
    await ui.see(".notification-toast", "nothing runs until you trust this workspace");
    assert.deepEqual(code.languageServers(), []);
    assert.equal(read("saved.log"), "");
  });

  await step("starts once trust is granted, and ignores the project's settings", async () => {
    await page.getByRole("button", { name: "Manage Trust" }).click();
    await page.getByRole("button", { name: "Trust", exact: true }).click();
    await eventually(() => assert.equal(code.languageServers().length, 1));
    await keyboard.press("Escape");
    await ui.open("saved.shout", 2);
    await ui.see(".codelens-decoration a", "Update file");
    await keyboard.type("# saved\n");
    await keyboard.press("ControlOrMeta+s");
    await eventually(() => assert.match(read("saved.shout"), /# saved/));
  });

  await step("checks, completes and comments while typing", async () => {
    await ui.open("typing.shout", 2);
    await ui.see(".squiggly-error");
    await keyboard.type("@tear");
    await eventually(async () => {
      await keyboard.press("Control+Space");
      await ui.find(".suggest-widget .monaco-list-row", "@teardown").waitFor({ timeout: 2000 });
    });
    await keyboard.press("Escape");
    await ui.open("typing.shout", 4);
    await keyboard.press("ControlOrMeta+/");
    await ui.seeLine(4, "#   indented");
  });

  await step("shows a failure in place, compares it and accepts it", async () => {
    await ui.open("greet.shout", 2);
    await ui.see(".codelens-decoration a", "Update section");
    assert.equal(await ui.find(".codelens-decoration a", "Run").count(), 0);
    await ui.find(".testing-run-glyph").first().click();
    await ui.see(".squiggly-error");
    await ui.see(".test-error-content-widget", 'expected "goodbye", got "hello"');
    await ui.find(".test-error-content-widget .inner").click();
    await ui.find(".test-output-peek").getByLabel("Go to Next Test Failure").click();
    await ui.see(".test-output-peek .monaco-diff-editor .modified .view-line", "hello");
    await keyboard.press("Escape");
    await ui.seeNo(".test-output-peek");

    await ui.open("greet.shout", 2);
    await ui.command("shout: Compare Expected and Actual");
    await ui.see(".monaco-diff-editor .modified .view-line", "hello");
    await ui.command("View: Close Editor");

    await ui.find(".codelens-decoration a", "Accept actual output").click();
    await ui.seeLine(3, "hello");
    await ui.seeNo(".squiggly-error");
    assert.equal(read("greet.shout"), files["greet.shout"]);
  });

  await step("runs a cram file that is associated with the language", async () => {
    await ui.open("old.t");
    await ui.find(".codelens-decoration a", "Update file").click();
    await ui.seeLine(4, "  cram");
  });

  await step("runs all, and passes only what passed", async () => {
    assert.equal(read("saved.log"), "", "a project's settings turned on runOnSave");
    write(join(folder, "hurry"), "");
    await ui.command("Testing: Focus on Test Explorer View");
    for (const file of ["tree", "slow", "skip", "rows", "broken"]) {
      await ui.row(`${file}.shout`).locator(".monaco-tl-twistie.collapsed").click();
    }
    await ui.seeStates({ "tree.shout": "unset", Red: "unset" });
    await ui.command("shout: Run All");
    await ui.seeStates({
      "greet.shout": "passed",
      "tree.shout": "failed",
      Green: "passed",
      Red: "failed",
      "First row only": "failed",
      "Both rows": "passed",
      "skip.shout": "skipped",
      Never: "skipped",
      "broken.shout": "failed",
      Unreached: "skipped",
      "slow.shout": "passed",
    });
    assert.match(await ui.row("Green").innerText(), /Green \$\u200b\(check\)/);
  });

  await step("takes one section of a closed file from red to green with the update profile", async () => {
    await ui.row("Red").click({ button: "right" });
    await ui.chooseInMenu("Execute Using Profile...");
    await ui.find(".quick-input-list .monaco-list-row", "Update Expectations").click();
    await ui.seeStates({ Red: "passed", Later: "failed" });
    await ui.open("tree.shout", 10);
    await ui.seeLine(7, "b");
    await ui.seeLine(11, "wrong");

    await ui.runRow("Later");
    await ui.see(".codelens-decoration a", "Accept actual output");
    await ui.open("tree.shout", 10);
    await ui.command("shout: Accept Actual Output");
    await ui.seeLine(11, "c");
    await ui.runRow("tree.shout");
    await ui.seeStates({ "tree.shout": "passed", Green: "passed", Red: "passed", Later: "passed" });
  });

  const startSlow = async () => {
    await ui.runRow("slow.shout");
    await ui.seeStates({ Quick: "passed", Hangs: "loading" });
  };

  await step("shows results live, and cancels", async () => {
    rmSync(join(folder, "hurry"));
    rmSync(join(folder, "teardown.log"));
    await startSlow();
    await ui.command("Test: Cancel Test Run");
    await ui.seeStates({ "slow.shout": "skipped", Quick: "skipped", Hangs: "skipped" });
    await eventually(() => assert.equal(read("teardown.log"), "ran\n"));
  });

  await step("finds a new file, and runs it up to the cursor", async () => {
    write(join(folder, "new.shout"), `## Partly\n$ true\n$ ${note("new.log")}\n`);
    await ui.seeStates({ "new.shout": "unset" });
    await ui.open("new.shout", 2);
    await ui.command("shout: Run to Cursor");
    await ui.see(".codelens-decoration a", "Update section (1 passed)");
    await ui.seeStates({ "new.shout": "unset" });
    assert.equal(read("new.log"), "");
  });

  await step("says once that the server stopped, and restarts it", async () => {
    await startSlow();
    for (const pid of code.languageServers()) process.kill(pid, "SIGTERM");
    await ui.see(".notification-toast", "stopped unexpectedly");
    await ui.seeStates({ Quick: "skipped", Hangs: "skipped" });
    assert.equal(await ui.find(".notification-toast").count(), 1);
    await page.getByRole("button", { name: "Restart", exact: true }).click();
    await ui.see(".codelens-decoration a", "Update file");
  });

  await step("runs on a manual save, and not on an automatic one", async () => {
    rmSync(join(folder, "saved.log"));
    await ui.setSettings("User", { ...settings, "shout.runOnSave": true, "files.autoSave": "afterDelay" });
    await ui.open("saved.shout", 3);
    await keyboard.insertText("# by itself\n");
    await eventually(() => assert.match(read("saved.shout"), /by itself/));
    // Saves are handled in order, so a run of the first file would have come before this one.
    await ui.open("greet.shout");
    await keyboard.press("ControlOrMeta+s");
    await ui.see(".codelens-decoration a", "Update file (1 passed)");
    assert.equal(read("saved.log"), "");
  });

  await step("says once what to do about a missing or wrong program", async () => {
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
  });
});
