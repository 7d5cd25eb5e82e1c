import type * as vscode from "vscode";
import { canonical } from "../documents";
import { isCancellation, isDisconnection } from "../errors";
import type { Place, RunReply } from "../protocol";
import type { Server } from "../server";
import { messageOf } from "../text";
import type { FileReport } from "./report";

export type RunCommand = "shout.run" | "shout.update" | "shout.runAll";

let streams = 0;

/** Sends one command that runs, and feeds its events to the files' reports, all of which it ends. */
export async function stream(
  server: Server,
  command: RunCommand,
  place: Partial<Place>,
  reports: Map<string, FileReport>,
  token: vscode.CancellationToken,
): Promise<RunReply> {
  const id = ++streams;
  const unfinished = new Set(reports.values());
  // A stopped file sends "end" like any other. Only a later "start", or the reply, shows that it was whole.
  const unconfirmed = new Set<FileReport>();
  const subscription = server.onEvent((event) => {
    const report = event.stream === id && reports.get(canonical(event.uri));
    if (!report) return;
    if (event.kind === "result") report.add(event.result);
    else if (event.kind === "output") report.print(event.message);
    else if (event.kind === "start") {
      unconfirmed.clear();
      report.start();
    } else if (command === "shout.runAll" && !token.isCancellationRequested) {
      unfinished.delete(report);
      unconfirmed.add(report);
      report.finish();
    }
  });
  try {
    const reply = (await server.execute(command, { ...place, stream: id }, token)) as RunReply;
    for (const report of unfinished) report.finish(reply.updated);
    return reply;
  } catch (error) {
    const reason = isDisconnection(error) ? "The language server stopped." : messageOf(error);
    for (const report of unfinished) report.abandon(isCancellation(error) ? undefined : reason);
    // What ended before our own cancellation is whole. When another stop came, there is no telling.
    if (!token.isCancellationRequested) for (const report of unconfirmed) report.abandon();
    throw error;
  } finally {
    subscription.dispose();
  }
}
