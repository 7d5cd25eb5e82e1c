import type * as vscode from "vscode";
import { isCancellation, isDisconnection } from "../errors";
import type { RunReply } from "../protocol";
import type { Server } from "../server";
import { messageOf } from "../text";
import { type RunReports, serverStopped } from "./run-reports";

export type RunCommand = "shout.run" | "shout.update" | "shout.runAll";

let streams = 0;

/** Sends one command that runs, and feeds its events to the files' reports, all of which it ends. */
export async function stream(
  server: Server,
  command: RunCommand,
  argument: object,
  reports: RunReports,
  token: vscode.CancellationToken,
): Promise<RunReply> {
  const id = ++streams;
  const subscription = server.onEvent((event) => event.stream === id && reports.take(event));
  try {
    const reply = (await server.execute(command, { ...argument, stream: id }, token)) as RunReply;
    reports.finish(reply);
    return reply;
  } catch (error) {
    const reason = isDisconnection(error) ? serverStopped : messageOf(error);
    reports.abandon(isCancellation(error) ? undefined : reason);
    throw error;
  } finally {
    subscription.dispose();
  }
}
