import * as vscode from "vscode";
import type { Client } from "../client";
import { canonical, openTranscripts } from "../documents";
import { isDisconnection } from "../errors";
import { type TestFile, testsRequest } from "../protocol";
import type { Server } from "../server";
import { literal, notice } from "../text";

/** A file or a section, and the lines [from, to) that it had when it was last listed. */
export interface Span {
  readonly item: vscode.TestItem;
  readonly from: number;
  readonly to: number;
}

/** A file's span, then its sections' in order. */
export type Outline = readonly [Span, ...Span[]];

/** The Test Explorer's items: the workspace's tests, and any other transcript while it is open. */
export class Tree {
  /** By URI, which is also the id of a file's item. */
  private readonly outlines = new Map<string, Outline>();
  private inWorkspace = new Set<string>();
  private queue: Promise<void> = Promise.resolve();
  private lastProblem = "";

  constructor(
    private readonly controller: vscode.TestController,
    private readonly server: Server,
  ) {
    controller.refreshHandler = () => this.refreshAll();
  }

  outline(uri: string): Outline | undefined {
    return this.outlines.get(uri);
  }

  uris(): string[] {
    return [...this.outlines.keys()];
  }

  /** The files of "run all": those that `shout test` finds or, with no folder open, the open ones. */
  everyFile(): vscode.TestItem[] {
    const uris = vscode.workspace.workspaceFolders?.length ? [...this.inWorkspace] : this.uris();
    return uris.flatMap((uri) => this.outlines.get(uri)?.[0].item ?? []);
  }

  /** Dims a file's results. */
  outdate(uri: string): void {
    const outline = this.outlines.get(uri);
    if (outline) this.controller.invalidateTestResults(outline[0].item);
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
      for (const uri of new Set([...this.uris(), ...openTranscripts()])) {
        if (!this.inWorkspace.has(uri)) await this.list(client, uri);
      }
    });
  }

  /** Lists an open file again. A closed one stays as the last `refreshAll` found it. */
  refresh(uri: string): Promise<void> {
    return this.inTurn((client) => this.list(client, uri));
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
    const isOpen = openTranscripts().includes(uri);
    const [file] = isOpen ? await client.sendRequest(testsRequest, { uri }) : [];
    if (file) {
      this.put(file);
    } else if (!this.inWorkspace.has(uri)) {
      this.outlines.delete(uri);
      this.controller.items.delete(uri);
    } else if (isOpen) {
      this.put({ uri, sections: [] });
    }
  }

  private put(file: TestFile): void {
    const uri = vscode.Uri.parse(file.uri);
    const id = uri.toString();
    const old = new Map(this.outlines.get(id)?.map(({ item }) => [item.id, item]));
    const root = old.get(id) ?? this.controller.createTestItem(id, literal(vscode.workspace.asRelativePath(uri)), uri);
    root.range = new vscode.Range(0, 0, 0, 0);
    if (!old.has(id)) this.controller.items.add(root);

    const outline: [Span, ...Span[]] = [{ item: root, from: 0, to: Infinity }];
    const children = new Map<vscode.TestItem, vscode.TestItem[]>([[root, []]]);
    const repeats = new Map<string, number>();
    for (const { name, line, end } of file.sections) {
      const parent = outline.findLast((span) => line < span.to)?.item ?? root;
      // An id goes by names and not by lines, so that a result stays with its section through edits.
      const path = `${parent.id}/${encodeURIComponent(name)}`;
      repeats.set(path, (repeats.get(path) ?? 0) + 1);
      const sectionId = `${path}#${repeats.get(path)}`;
      const item = old.get(sectionId) ?? this.controller.createTestItem(sectionId, literal(name), uri);
      item.range = new vscode.Range(line, 0, end - 1, 0);
      item.sortText = String(line).padStart(10, "0");
      outline.push({ item, from: line, to: end });
      children.set(item, []).get(parent)?.push(item);
    }
    for (const [item, list] of children) item.children.replace(list);
    this.outlines.set(id, outline);
  }
}
