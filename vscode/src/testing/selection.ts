import * as vscode from "vscode";
import type { Target } from "../protocol";
import type { Tree } from "./tree";

/** What to run of one file, and the items that stand for it. */
export interface Choice extends Target {
  chosen: vscode.TestItem[];
}

/** Returns what a request stands for in the files as they are now. An item that has gone is left out. */
export async function choose(tree: Tree, request: vscode.TestRunRequest): Promise<Choice[]> {
  if (request.include?.length === 1 && request.include.some((item) => tree.mayBeMistaken(item))) {
    vscode.window.setStatusBarMessage("shout: the tests were being drawn anew, so nothing ran; try again", 5000);
    return [];
  }
  await (request.include ? tree.relist(request.include.map(({ uri }) => String(uri))) : tree.refreshAll());
  return [...selectByFile(tree, request)].flatMap(([uri, items]) => {
    const outline = tree.outline(uri);
    const spans = outline?.filter((span) => items.some(({ id }) => id === span.item.id)) ?? [];
    if (spans.length === 0) return [];
    const lines = spans[0] === outline?.[0] ? undefined : spans.map(({ from }) => from);
    return { uri, lines, chosen: spans.map(({ item }) => item) };
  });
}

/** Returns, for each file's URI, the largest chosen items that hold nothing excluded. */
export function selectByFile(tree: Tree, request: vscode.TestRunRequest): Map<string, vscode.TestItem[]> {
  const originals = (rows: readonly vscode.TestItem[]) => rows.map((row) => tree.verdicts.original(row));
  const include = originals(request.include ?? tree.everyFile());
  const exclude = originals(request.exclude ?? []);
  const isWithin = (item: vscode.TestItem | undefined, outer: vscode.TestItem): boolean =>
    item !== undefined && (item.id === outer.id || isWithin(item.parent, outer));
  const files = new Map<string, vscode.TestItem[]>();
  const add = (item: vscode.TestItem) => {
    if (exclude.some((excluded) => isWithin(item, excluded))) return;
    if (exclude.some((excluded) => isWithin(excluded, item))) return item.children.forEach(add);
    const uri = String(item.uri);
    const others = files.get(uri) ?? [];
    if (!others.some((other) => isWithin(item, other)))
      files.set(uri, [...others.filter((other) => !isWithin(other, item)), item]);
  };
  include.forEach(add);
  return files;
}
