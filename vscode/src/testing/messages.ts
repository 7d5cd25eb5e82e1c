import * as vscode from "vscode";
import type { Mismatch, Result } from "../protocol";

/** A command gets only a copy of its message, so the context value, which package.json tests, also names the failure. */
const acceptable = "shout.acceptable ";

/** Returns a failure's messages. Those of one that can be accepted get a button for it in the peek. */
export function describeFailure(result: Result, { uri }: vscode.TestItem): vscode.TestMessage[] {
  // A string, and never a MarkdownString: it holds a program's output.
  const messages = [new vscode.TestMessage(result.message ?? "failed")];
  // The diff comes second. A line shows its first message, and a diff's label is only the start of each side.
  if (result.expected !== undefined && result.actual !== undefined) {
    messages.push(vscode.TestMessage.diff("Compare expected and actual", result.expected, result.actual));
  }
  for (const message of messages) {
    message.location = uri && new vscode.Location(uri, new vscode.Position(result.messageLine ?? result.line, 0));
    if (result.acceptable) message.contextValue = acceptable + JSON.stringify({ uri: String(uri), result: result.id });
  }
  return messages;
}

export function mismatchOf({ contextValue }: vscode.TestMessage): Mismatch {
  return JSON.parse(String(contextValue).slice(acceptable.length));
}
