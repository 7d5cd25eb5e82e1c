import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Client } from "../client";
import { canonical } from "../documents";
import { isDisconnection } from "../errors";
import { failuresRequest, statusRequest, type TestFile, testsRequest } from "../protocol";
import type { Server } from "../server";
import { literal, notice } from "../text";
import { Gutter } from "./gutter";
import { lineOf } from "./messages";
import { Verdicts } from "./verdicts";

/** A file or a section, and the lines [from, to) that it had when it was last listed. */
export interface Span {
  readonly item: vscode.TestItem;
  readonly from: number;
  readonly to: number;
  readonly children: Span[];
}

/** A file's span, then its sections' in order. */
export type Outline = readonly [Span, ...Span[]];

/** The Test Explorer's items: the workspace's tests, and any other transcript while it is open. */
export class Tree {
  readonly verdicts: Verdicts;
  private readonly gutter = new Gutter();
  private readonly failuresChanged = new vscode.EventEmitter<void>();
  /** Fires when a failure of the last run is no longer where that run put it. */
  readonly onDidChangeFailures = this.failuresChanged.event;
  private lastRequest?: vscode.TestRunRequest;
  /** By URI. */
  private readonly outlines = new Map<string, Outline>();
  private readonly isolated = new WeakSet<Outline>();
  /** The URIs of files that were listed and then were not. */
  private readonly removed = new Set<string>();
  private inWorkspace = new Set<string>();
  private queue: Promise<void> = Promise.resolve();
  private lastProblem = "";

  constructor(
    private readonly controller: vscode.TestController,
    private readonly server: Server,
  ) {
    this.verdicts = new Verdicts(controller, this.gutter);
    controller.refreshHandler = () => this.refreshAll();
  }

  outline(uri: string): Outline | undefined {
    return this.outlines.get(uri);
  }

  /** Reports whether each of a file's sections runs without those above it. */
  isIsolated(outline: Outline): boolean {
    return this.isolated.has(outline);
  }

  /**
   * Reports whether "Run Test at Cursor" may have chosen an item by mistake. While the gutter has shifted a
   * section, a cursor on its heading lies above it, in the item before it or in its parent.
   */
  mayBeMistaken(item: vscode.TestItem): boolean {
    const editor = vscode.window.activeTextEditor;
    const outline = this.outlines.get(String(item.uri));
    if (!editor || !outline || editor.document.uri.toString() !== String(item.uri)) return false;
    const index = outline.findIndex(({ from }, i) => i > 0 && from > 0 && from === editor.selection.active.line);
    const section = outline[index]?.item;
    if (!section || !this.gutter.isShifted(section)) return false;
    return item === outline[index - 1]?.item || (item === section.parent && item !== outline[0].item);
  }

  uris(): string[] {
    return [...this.outlines.keys()];
  }

  /** The files of "run all": those that `shout test` finds or, with no folder open, the open ones. */
  everyFile(): vscode.TestItem[] {
    const uris = vscode.workspace.workspaceFolders?.length ? [...this.inWorkspace] : this.uris();
    return uris.flatMap((uri) => this.outlines.get(uri)?.[0].item ?? []);
  }

  startRun(request: vscode.TestRunRequest): vscode.TestRun {
    this.lastRequest = request;
    return this.controller.createTestRun(request);
  }

  /** VS Code's badge and inline messages are those of the last run, and never change. This makes a run of what remains. */
  restateFailures(): void {
    if (!this.lastRequest) return;
    const failed = [...this.outlines.values()].filter((outline) => this.verdicts.isInBadge(outline));
    // "Rerun Last Run" repeats this request, so it must stay what the user asked for.
    const { include, exclude, profile } = this.lastRequest;
    const request = new vscode.TestRunRequest(include, exclude, profile);
    const run = this.controller.createTestRun(request, "Remaining failures", false);
    for (const outline of failed) this.verdicts.show(run, outline, []);
    run.end();
  }

  /** Dims a file's results. */
  outdate(uri: string): void {
    const outline = this.outlines.get(uri);
    if (outline) this.verdicts.outdate(outline);
  }

  /** Dims a file's results if the server no longer vouches for one that is shown bright. */
  checkResults(uri: string): Promise<void> {
    return this.inTurn(async (client) => {
      const [status] = this.outlines.has(uri) ? await client.sendRequest(statusRequest, { uri }) : [];
      const outline = this.outlines.get(uri);
      const states = new Map(status?.sections.map(({ line, state }) => [line, state]));
      const isOutdated = (span: Span) => {
        const state = (span === outline?.[0] ? status?.state : states.get(span.from)) ?? "none";
        return (state === "stale" || state === "none") && this.verdicts.isBright(span);
      };
      if (outline?.some(isOutdated)) this.verdicts.outdate(outline);
    });
  }

  /** VS Code puts a file's messages on the lines that they had in the run, each time that the file comes into view. */
  checkMessages(uri: string): Promise<void> {
    return this.inTurn(async (client) => {
      const before = this.outlines.get(uri);
      if (!before || this.verdicts.inlineFailures(before).length === 0) return;
      const all = await client.sendRequest(failuresRequest, {});
      const failures = all.filter((failure) => canonical(failure.uri) === uri);
      const lines = new Set(failures.map(lineOf));
      if (this.verdicts.inlineFailures(before).every((line) => lines.has(line))) return;
      await this.list(client, uri);
      this.verdicts.placeMessages(this.outlines.get(uri) ?? before, failures);
      this.failuresChanged.fire();
    });
  }

  refreshAll(): Promise<void> {
    return this.inTurn(async (client) => {
      try {
        // With no folder the server would list the projects of the open files, which nobody asked for.
        const found = vscode.workspace.workspaceFolders?.length ? await client.sendRequest(testsRequest, {}) : [];
        this.inWorkspace = new Set(found.map((file) => canonical(file.uri)));
        for (const file of found) this.put(file);
        this.lastProblem = "";
      } catch (error) {
        this.warn(error);
      }
      for (const uri of new Set([...this.uris(), ...this.server.openTranscripts()])) {
        if (!this.inWorkspace.has(uri)) await this.list(client, uri);
      }
    });
  }

  /** Lists an open file again. A closed one stays as the last `refreshAll` found it. */
  refresh(uri: string): Promise<void> {
    return this.inTurn((client) => this.list(client, uri));
  }

  /** Brings files' lines up to date. The server lists a closed file only as part of the workspace. */
  async relist(uris: string[]): Promise<void> {
    const open = this.server.openTranscripts();
    if (uris.some((uri) => !open.includes(uri))) await this.refreshAll();
    for (const uri of new Set(uris)) await this.refresh(uri);
  }

  /** Lists one at a time, so that a slow answer cannot overwrite a newer one. */
  private inTurn(work: (client: Client) => Promise<void>): Promise<void> {
    this.queue = this.queue
      .then(() => this.server.running && work(this.server.running))
      .catch((error) => this.warn(error));
    return this.queue;
  }

  private warn(error: unknown): void {
    const problem = notice(error);
    if (isDisconnection(error) || problem === this.lastProblem) return;
    this.lastProblem = problem;
    void vscode.window.showWarningMessage(problem);
  }

  private async list(client: Client, uri: string): Promise<void> {
    const isOpen = this.server.openTranscripts().includes(uri);
    const [file] = isOpen ? await client.sendRequest(testsRequest, { uri }) : [];
    if (file) {
      this.put(file);
    } else if (!this.inWorkspace.has(uri)) {
      this.remove(uri);
    } else if (isOpen) {
      this.put({ uri, sections: [] });
    }
  }

  private remove(uri: string): void {
    const outline = this.outlines.get(uri);
    if (!outline) return;
    this.verdicts.outdate(outline);
    this.controller.items.delete(outline[0].item.id);
    this.outlines.delete(uri);
    this.removed.add(uri);
    if (this.verdicts.isInBadge(outline)) this.failuresChanged.fire();
  }

  private add(uri: vscode.Uri): vscode.TestItem {
    // VS Code keeps results by id, so a file that comes back needs a new one.
    const id = this.removed.has(String(uri)) ? `${uri}#${randomUUID()}` : String(uri);
    const item = this.controller.createTestItem(id, literal(vscode.workspace.asRelativePath(uri)), uri);
    this.gutter.place(item, new vscode.Range(0, 0, 0, 0));
    this.controller.items.add(item);
    return item;
  }

  private put(file: TestFile): void {
    const uri = vscode.Uri.parse(file.uri);
    const before = this.outlines.get(String(uri));
    const old = new Map(before?.map(({ item }) => [item.id, item]));
    const root: Span = { item: before?.[0].item ?? this.add(uri), from: 0, to: Infinity, children: [] };
    const outline: [Span, ...Span[]] = [root];
    const repeats = new Map<string, number>();
    for (const { name, line, end } of file.sections) {
      const parent = outline.findLast((span) => line < span.to) ?? root;
      // An id goes by names and not by lines, so that a result stays with its section through edits.
      const path = `${parent.item.id}/${encodeURIComponent(name)}`;
      repeats.set(path, (repeats.get(path) ?? 0) + 1);
      const id = `${path}#${repeats.get(path)}`;
      const item = old.get(id) ?? this.controller.createTestItem(id, literal(name), uri);
      this.gutter.place(item, new vscode.Range(line, 0, end - 1, 0));
      item.sortText = String(line).padStart(10, "0");
      const span = { item, from: line, to: end, children: [] };
      outline.push(span);
      parent.children.push(span);
    }
    for (const { item, children } of outline) item.children.replace(children.map((child) => child.item));
    this.outlines.set(String(uri), outline);
    if (file.isolated) this.isolated.add(outline);
  }
}
