// Drives the packaged extension in code-server, one window at a time.
import assert from "node:assert/strict";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { type BrowserContext, chromium } from "playwright-core";
import { CodeServer, need, patienceMs } from "./code-server";
import { Folder, type Scenario } from "./scenario";
import { browsing, disk } from "./scenarios/browsing";
import { editing, setupFiles } from "./scenarios/editing";
import { markdown } from "./scenarios/markdown";
import { saving } from "./scenarios/saving";
import { shell } from "./scenarios/shell";
import { starting } from "./scenarios/starting";
import { parts, verdicts } from "./scenarios/verdicts";
import { Workbench } from "./workbench";

const scenarios = [starting, editing, setupFiles, verdicts, parts, browsing, disk, saving, shell, markdown];

const usualSettings = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  // A tooltip would cover what is to be clicked next.
  "workbench.hover.delay": 600_000,
  "workbench.reduceMotion": "on",
  "chat.disableAIFeatures": true,
  "workbench.editor.useModal": "off",
  "editor.autoClosingBrackets": "never",
  "editor.autoClosingQuotes": "never",
  "editor.autoSurround": "never",
  "editor.cursorBlinking": "solid",
  "editor.minimap.enabled": false,
  "terminal.integrated.gpuAcceleration": "off",
  "files.autoSave": "off",
  "files.associations": { "*.t": "cram" },
  "git.enabled": false,
  "security.workspace.trust.enabled": false,
  "shout.shellcheck": false,
  "testing.saveBeforeTest": false,
  "testing.automaticallyOpenTestResults": "neverOpen",
};

test("the packaged extension", async (t) => {
  const chosen = scenarios.filter(({ name }) => new RegExp(process.env.SCENARIO ?? "").test(name));
  assert.ok(chosen.length > 0, `SCENARIO matches none of: ${scenarios.map(({ name }) => name).join(", ")}`);
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "shout-vscode-")));
  const code = new CodeServer(dir);
  // Drawing through an emulated GPU takes more time than all else.
  const launched = chromium.launch({ executablePath: need("CHROMIUM"), args: ["--disable-gpu"] });
  t.after(async () => {
    await code.stop();
    await launched.then((browser) => browser.close());
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  });
  // The windows share a cache, which makes all but the first quick to open.
  const browser = await (await launched).newContext({ viewport: { width: 1200, height: 800 } });
  browser.setDefaultTimeout(patienceMs);
  for (const scenario of chosen) {
    const folder = new Folder(join(dir, scenario.name, "mon café"));
    await t.test(scenario.name, (t) => play(t, scenario, folder, code, browser));
  }
});

async function play(t: TestContext, scenario: Scenario, folder: Folder, code: CodeServer, browser: BrowserContext) {
  for (const [name, text] of Object.entries(scenario.files)) folder.write(name, text);
  const settings = { ...usualSettings, ...scenario.settings };
  code.settings("User", settings);
  code.settings("Machine", {});
  const page = await browser.newPage();
  try {
    await page.goto(`http://${await code.address()}/?folder=${encodeURIComponent(folder.path)}`);
    const context = { ui: new Workbench(page), code, folder, settings };
    let failed = false;
    for (const [index, [name, step]] of Object.entries(scenario.steps).entries()) {
      // A step may need the ones before it, so the first failure ends the scenario.
      await t.test(name, { skip: failed && !process.env.KEEP_GOING }, async () => {
        try {
          await step(context);
        } catch (error) {
          failed = true;
          throw error;
        } finally {
          if (failed || process.env.SCREENSHOTS)
            await page.screenshot({ path: `dist/${scenario.name}-${index + 1}.png` });
        }
      });
    }
  } finally {
    await page.close();
    await code.endWindows();
  }
}
