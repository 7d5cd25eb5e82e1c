import * as vscode from "vscode";

/** What the server is given. Other schemes hold copies, such as the old side of a Git diff. */
export const selector = ["shout", "cram"].flatMap((language) =>
  ["file", "untitled"].map((scheme) => ({ language, scheme })),
);

export function isTranscript(document: vscode.TextDocument): boolean {
  return vscode.languages.match(selector, document) > 0;
}

export function openTranscripts(): string[] {
  return vscode.workspace.textDocuments.filter(isTranscript).map((document) => document.uri.toString());
}

/** Spells a URI as VS Code does, which may escape other characters than the server. */
export function canonical(uri: string): string {
  return vscode.Uri.parse(uri).toString();
}
