// The server's messages beyond standard LSP. docs/editor.md describes them.
import { NotificationType, RequestType } from "vscode-languageclient/node";

/** A file, or with a zero-based line one of its commands or sections. */
export interface Place {
  uri: string;
  line?: number;
}

export interface Section {
  name: string;
  line: number;
  /** The line after the section's last. */
  end: number;
}

export interface TestFile {
  uri: string;
  sections: Section[];
}

export interface Result {
  line: number;
  verdict: "passed" | "failed" | "notRun" | "skipped";
  durationMs: number;
  wholeFile?: boolean;
  stale?: boolean;
  message?: string;
  messageLine?: number;
  expected?: string;
  actual?: string;
}

export type RunEvent = { stream: number; uri: string } & (
  | { kind: "start" | "end" }
  | { kind: "result"; result: Result }
  | { kind: "output"; message: string }
);

export interface RunReply {
  updated: number;
  summary: string;
}

export const testsRequest = new RequestType<{ uri?: string }, TestFile[], void>("shout/tests");
export const resultsRequest = new RequestType<Place, Result[], void>("shout/results");
export const eventNotification = new NotificationType<RunEvent>("shout/event");
export const commandRequest = new RequestType<{ command: string; arguments: object[] }, unknown, void>(
  "workspace/executeCommand",
);
