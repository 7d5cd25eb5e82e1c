import * as vscode from "vscode";
import { canonical } from "../documents";
import { showError } from "../errors";
import { failuresRequest, type Place } from "../protocol";
import type { Saves } from "../save";
import type { Server } from "../server";
import type { Shells } from "../shell";
import { choose } from "./selection";
import type { Tree } from "./tree";

/** Makes "Debug Test" open a shell. It gives no verdict. */
export function addDebugProfile(
  controller: vscode.TestController,
  tree: Tree,
  server: Server,
  shells: Shells,
  saves: Saves,
): void {
  const debug = async (request: vscode.TestRunRequest) => {
    saves.onTestRun();
    const place = await placeToDebug(tree, server, request);
    if (place) await shells.open(place);
  };
  controller.createRunProfile(
    "Open Shell",
    vscode.TestRunProfileKind.Debug,
    (request) => debug(request).catch(showError),
    true,
  );
}

/** Returns the first command that has failed in the chosen items, or else the first item. */
async function placeToDebug(tree: Tree, server: Server, request: vscode.TestRunRequest): Promise<Place | undefined> {
  const client = await server.ready();
  const choices = await choose(tree, request);
  const failures = await client.sendRequest(failuresRequest, {});
  for (const { uri, chosen } of choices) {
    const spans = tree.outline(uri)?.filter(({ item }) => chosen.includes(item)) ?? [];
    const isChosen = (line: number) => spans.some(({ from, to }) => from <= line && line < to);
    const failure = failures.find((failure) => canonical(failure.uri) === uri && isChosen(failure.line));
    if (failure) return { uri, line: failure.line };
  }
  const [first] = choices;
  return first && { uri: first.uri, line: first.lines?.[0] };
}
