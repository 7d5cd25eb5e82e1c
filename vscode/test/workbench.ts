import assert from "node:assert/strict";
import type { Locator, Page } from "playwright-core";
import { eventually } from "./code-server";

function stateOf(classes: string): string {
  return `${classes.includes("retired") ? "dimmed " : ""}${classes.match(/codicon-(?:testing-)?([a-z]+)/)?.[1]}`;
}

/** What a user does and sees in VS Code's window. */
export class Workbench {
  constructor(readonly page: Page) {}

  find(selector: string, hasText?: string | RegExp): Locator {
    return this.page.locator(selector, { hasText }).filter({ visible: true });
  }

  async see(selector: string, hasText?: string | RegExp): Promise<void> {
    await this.find(selector, hasText).first().waitFor();
  }

  async seeNo(selector: string, hasText?: string | RegExp): Promise<void> {
    await this.find(selector, hasText).first().waitFor({ state: "detached" });
  }

  /** Chooses from the quick pick that F1 opens. Its list can be out of date, so each try opens it anew. */
  private async pick(typed: string, label: string): Promise<void> {
    const entry = this.find(".quick-input-list .monaco-list-row").getByText(label, { exact: true });
    await eventually(async () => {
      await this.page.keyboard.press("F1");
      await this.find(".quick-input-box input").fill(typed, { timeout: 2000 });
      await entry.first().waitFor({ timeout: 2000 });
    });
    await entry.first().click();
  }

  command(title: string): Promise<void> {
    return this.pick(`>${title}`, title);
  }

  /** Opens a file with the cursor at the start of a line, counted from 1. */
  async open(name: string, line = 1): Promise<void> {
    await this.pick(`${name}:${line}`, name);
    await this.see(`.monaco-editor.focused[data-uri$="/${name}"]`);
    await this.see(".statusbar-item", `Ln ${line},`);
  }

  /** Opens a file with one click in the Explorer, in the tab that the next such click takes over. */
  async preview(name: string): Promise<void> {
    await this.showView("Explorer");
    // The Explorer loses a click that comes while it is selecting the active file.
    await eventually(async () => {
      await this.find(".explorer-folders-view .monaco-list-row", name).click();
      await this.find(`.monaco-editor[data-uri$="/${name}"]`).waitFor({ timeout: 3000 });
    });
  }

  /** Opens the list of completions, and waits for one to be selected. */
  suggest(label: string): Promise<void> {
    return eventually(async () => {
      const selected = this.find(".suggest-widget .monaco-list-row.focused", label);
      if ((await selected.count()) === 0) await this.page.keyboard.press("Control+Space");
      await selected.waitFor({ timeout: 2000 });
    });
  }

  /** Waits for a line, counted from 1, to start with a text. Hints may follow it. */
  seeLine(number: number, start: string): Promise<void> {
    return eventually(async () => {
      const lines = await this.find(".editor-instance .view-lines > .view-line").evaluateAll((all) =>
        all.sort((a, b) => a.offsetTop - b.offsetTop).map((line) => line.textContent.replaceAll("\u00a0", " ")),
      );
      assert.ok(lines[number - 1]?.startsWith(start), `line ${number} is not "${start}":\n${lines.join("\n")}`);
    });
  }

  /** Waits for a failure's message to stand on a line, counted from 1. */
  seeMessageOn(number: number, text: string): Promise<void> {
    return eventually(async () => {
      const line = await this.find(".editor-instance .line-numbers", new RegExp(`^${number}$`)).boundingBox();
      const message = await this.find(".test-error-content-widget .inner", text).boundingBox({ timeout: 2000 });
      assert.ok(line && message && Math.abs(line.y - message.y) < line.height / 2, `not on line ${number}`);
    });
  }

  /** Replaces settings in their editor, since code-server does not notice a change to the user's file. */
  async setSettings(scope: "User" | "Remote", values: object): Promise<void> {
    await this.command(`Preferences: Open ${scope} Settings (JSON)`);
    await this.see('.monaco-editor.focused[data-uri$="/settings.json"]');
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(JSON.stringify(values));
    await this.page.keyboard.press("ControlOrMeta+s");
  }

  /** A row of the Test Explorer, by the start of its label. A row that stands in for a section needs its whole label. */
  row(label: string): Locator {
    const escaped = label.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
    return this.find(".test-explorer .monaco-list-row", new RegExp(`^\\s*${escaped}(?! ›)`));
  }

  /** A click on the icon of the view that is showing would hide it. */
  private async showView(name: string): Promise<void> {
    const tab = this.page.locator(".activitybar").getByRole("tab", { name });
    if ((await tab.getAttribute("aria-selected")) !== "true") await tab.click();
  }

  /** Shows the Test Explorer, and unfolds some rows. */
  async showTests(...unfolded: string[]): Promise<void> {
    await this.showView("Testing");
    await this.unfold(...unfolded);
  }

  async unfold(...labels: string[]): Promise<void> {
    for (const label of labels) {
      await eventually(async () => {
        const twistie = this.row(label).locator(".monaco-tl-twistie.collapsible");
        const classes = await twistie.getAttribute("class", { timeout: 2000 });
        if (classes?.includes("collapsed")) await twistie.click({ timeout: 2000 });
        assert.equal(await this.row(label).getAttribute("aria-expanded"), "true");
      });
    }
  }

  async seeRow(label: string, text: string): Promise<void> {
    await this.row(label).filter({ hasText: text }).waitFor();
  }

  /** Waits for the gutter's icons, from the top down, to have states. */
  seeGutter(...states: string[]): Promise<void> {
    return eventually(async () => {
      const icons = await this.find(".testing-run-glyph").evaluateAll((all) =>
        all.sort((a, b) => a.offsetTop - b.offsetTop).map((icon) => icon.className),
      );
      assert.deepEqual(icons.map(stateOf), states);
    });
  }

  selectRows(first: string, ...others: string[]): Promise<void> {
    return eventually(async () => {
      await this.row(first).click();
      for (const label of others) await this.row(label).click({ modifiers: ["ControlOrMeta"] });
      assert.equal(await this.find(".test-explorer .monaco-list-row.selected").count(), 1 + others.length);
    });
  }

  async updateRow(label: string): Promise<void> {
    await this.row(label).click({ button: "right" });
    await this.chooseInMenu("Execute Using Profile...");
    await this.find(".quick-input-list .monaco-list-row", "Update Expectations").click();
  }

  /** A real click is lost if the row is drawn again while the mouse is down, so this sends the event alone. */
  async runRow(label: string): Promise<void> {
    await this.row(label).getByLabel("Run Test", { exact: true }).dispatchEvent("click");
  }

  /** Opens the peek of a failure, and goes on to its diff. */
  async peekAtDiff(message: string): Promise<void> {
    await this.find(".test-error-content-widget .inner", message).click();
    // A peek that moves on before it has been drawn stays empty.
    await this.see(".test-output-peek .floating-click-widget");
    await this.find(".test-output-peek").getByLabel("Go to Next Test Failure").click();
  }

  /** Waits for Test Explorer rows to have states, such as "passed" or "dimmed passed". */
  async seeStates(states: Record<string, string>, limitMs?: number): Promise<void> {
    await eventually(async () => {
      const actual: Record<string, string | undefined> = {};
      for (const label of Object.keys(states)) {
        const classes = await this.row(label).locator(".computed-state").getAttribute("class", { timeout: 2000 });
        actual[label] = stateOf(classes ?? "");
      }
      assert.deepEqual(actual, states);
    }, limitMs);
  }

  /** Chooses from an open context menu, which ignores clicks for a moment but not keys. */
  async chooseInMenu(label: string): Promise<void> {
    await this.page.getByRole("menuitem", { name: label }).hover();
    await this.page.keyboard.press("Enter");
  }
}
