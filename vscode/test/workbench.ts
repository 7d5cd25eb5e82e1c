import assert from "node:assert/strict";
import type { Locator, Page } from "playwright-core";
import { eventually } from "./code-server";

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

  /** Waits for a line, counted from 1, to start with a text. Hints may follow it. */
  seeLine(number: number, start: string): Promise<void> {
    return eventually(async () => {
      const lines = await this.find(".editor-instance .view-lines > .view-line").evaluateAll((all) =>
        all.sort((a, b) => a.offsetTop - b.offsetTop).map((line) => line.textContent.replaceAll("\u00a0", " ")),
      );
      assert.ok(lines[number - 1]?.startsWith(start), `line ${number} is not "${start}":\n${lines.join("\n")}`);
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

  /** A row of the Test Explorer. */
  row(label: string): Locator {
    return this.find(".test-explorer .monaco-list-row", label);
  }

  async runRow(label: string): Promise<void> {
    await this.row(label).hover();
    await this.row(label).getByLabel("Run Test", { exact: true }).click();
  }

  /** Waits for Test Explorer rows to have states, such as "passed". */
  async seeStates(states: Record<string, string>): Promise<void> {
    await eventually(async () => {
      const actual: Record<string, string | undefined> = {};
      for (const label of Object.keys(states)) {
        const classes = await this.row(label).locator(".computed-state").getAttribute("class", { timeout: 2000 });
        actual[label] = classes?.match(/codicon-(?:testing-)?([a-z]+)/)?.[1];
      }
      assert.deepEqual(actual, states);
    });
  }

  /** Chooses from an open context menu, which ignores clicks for a moment but not keys. */
  async chooseInMenu(label: string): Promise<void> {
    await this.page.getByRole("menuitem", { name: label }).hover();
    await this.page.keyboard.press("Enter");
  }
}
