import * as vscode from "vscode";

/** Other schemes hold copies, such as the old side of a Git diff. */
export const selector = ["shout", "cram"].flatMap((language) =>
  ["file", "untitled"].map((scheme) => ({ language, scheme })),
);

/** The server knows Markdown by a file's name, which an untitled document lacks. */
export const markdownSelector = [{ language: "markdown", scheme: "file", pattern: "**/*.{md,markdown}" }];

export function isMarkdown(document: vscode.TextDocument): boolean {
  return vscode.languages.match(markdownSelector, document) > 0;
}

export function hasOwnLanguage(document: vscode.TextDocument): boolean {
  return vscode.languages.match(selector, document) > 0;
}

/** The server has the last word on Markdown: a comment in a code block passes this test, and turns nothing on. */
export function mayBeTranscript(document: vscode.TextDocument): boolean {
  return hasOwnLanguage(document) || (isMarkdown(document) && /<!--\s*shout(\s|-->|$)/.test(document.getText()));
}

/** Spells a URI as VS Code does, which may escape other characters than the server. */
export function canonical(uri: string): string {
  return vscode.Uri.parse(uri).toString();
}
