import * as vscode from "vscode";
import type { Mismatch, Result } from "../protocol";
import type { Outline, Span } from "./tree";

/** Returns a failure's messages. Each has room for one button in the peek: accept, or on the diff wildcard if it is offered. */
export function describeFailure(result: Result, { uri }: vscode.TestItem): vscode.TestMessage[] {
  // A string, and never a MarkdownString: it holds a program's output.
  const messages = [new vscode.TestMessage(result.message ?? "failed")];
  // The diff comes second. A line shows its first message, and a diff's label is only the start of each side.
  if (result.expected !== undefined && result.actual !== undefined) {
    messages.push(vscode.TestMessage.diff("Compare expected and actual", result.expected, result.actual));
  }
  for (const message of messages) {
    message.location = uri && new vscode.Location(uri, new vscode.Position(result.messageLine ?? result.line, 0));
    const command = result.wildcard && message !== messages[0] ? "shout.wildcard" : "shout.accept";
    // A command gets only a copy of its message, so the context value, which package.json tests, also names the failure.
    if (result.acceptable)
      message.contextValue = `${command} ${JSON.stringify({ uri: String(uri), result: result.id })}`;
  }
  return messages;
}

/** Returns a failure's line, which is the same for all rows of @each, and in an event as in the server's list. */
export function lineOf({ wholeFile, line, messageLine }: Result): number {
  return wholeFile ? (messageLine ?? line) : line;
}

/** Returns the file or the innermost section that a result counts for. */
export function holderOf(outline: Outline, { wholeFile, line }: Result): Span {
  return wholeFile ? outline[0] : innermost(outline[0], line);
}

function innermost(span: Span, line: number): Span {
  const child = span.children.find(({ from, to }) => from <= line && line < to);
  return child ? innermost(child, line) : span;
}

export function mismatchOf({ contextValue }: vscode.TestMessage): Mismatch {
  return JSON.parse(String(contextValue).replace(/^\S+ /, ""));
}
