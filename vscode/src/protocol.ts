// The server's messages beyond standard LSP. docs/protocol.md describes them.
import { NotificationType, RequestType } from "vscode-languageclient/node";

/** A file, or with a zero-based line one of its commands or sections. */
export interface Place {
  uri: string;
  line?: number;
}

/** A file to run: all of it, or as far as some commands or sections. */
export interface Target {
  uri: string;
  lines?: number[];
}

/** How to start `shout shell`. */
export interface ShellLaunch {
  command: string[];
  cwd: string;
  unsaved: string[];
}

/** A failed command, named so that it is found wherever its line has moved. */
export interface Mismatch {
  uri: string;
  result: unknown;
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
  isolated?: boolean;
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
  id?: unknown;
  acceptable?: boolean;
  wildcard?: boolean;
  /** The lines of the shared commands that failed before this one in its case. */
  sharedFailures?: number[];
}

/** What can be done about the mismatch at a line. */
export type Remedies = Pick<Result, "line" | "acceptable" | "wildcard">;

/** The stream is the number that a command was sent with, or a string if the server began the run. */
export type RunEvent = { stream: number | string; uri: string } & (
  | { kind: "start" }
  | { kind: "end"; stopped?: boolean }
  | { kind: "mismatch"; result: Remedies }
  | { kind: "result"; result: Result }
  | { kind: "output"; message: string }
);

export interface RunReply {
  updatedLines?: number[];
  updatedLinesByUri?: Record<string, number[]>;
  summary: string;
}

export interface RunEnded {
  stream: string;
  stopped?: boolean;
  error?: string;
  summary?: string;
}

export interface Status {
  state: string;
  sections: { line: number; state: string }[];
}

export const statusRequest = new RequestType<{ uri: string }, Status[], void>("shout/status");
export const setupFilesRequest = new RequestType<object, { uris: string[] }, void>("shout/setupFiles");
export const testsRequest = new RequestType<{ uri?: string }, TestFile[], void>("shout/tests");
export const resultsRequest = new RequestType<Place, Result[], void>("shout/results");
export const failuresRequest = new RequestType<object, (Result & { uri: string })[], void>("shout/failures");
export const shellRequest = new RequestType<Place, ShellLaunch, void>("shout/shell");
export const eventNotification = new NotificationType<RunEvent>("shout/event");
export const setupFilesNotification = new NotificationType<{ uris: string[] }>("shout/setupFiles");
export const runEndedNotification = new NotificationType<RunEnded>("shout/runEnded");
export const testsChangedNotification = new NotificationType<object>("shout/testsChanged");
export const resultsChangedNotification = new NotificationType<{ uri: string; stale: boolean }>("shout/resultsChanged");
export const commandRequest = new RequestType<{ command: string; arguments: object[] }, unknown, void>(
  "workspace/executeCommand",
);
