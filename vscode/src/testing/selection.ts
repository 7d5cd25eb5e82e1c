import type * as vscode from "vscode";

/** Returns, for each file's URI, the largest chosen items that hold nothing excluded. */
export function selectByFile(
  include: readonly vscode.TestItem[],
  exclude: readonly vscode.TestItem[],
): Map<string, vscode.TestItem[]> {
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
