import * as vscode from "vscode";
import { ErrorCodes, LSPErrorCodes, ResponseError } from "vscode-languageclient/node";
import { Unavailable } from "./server";
import { notice } from "./text";

export function isCancellation(error: unknown): boolean {
  return error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled;
}

/** Reports whether the server is gone, which gets a message of its own. */
export function isDisconnection(error: unknown): boolean {
  const codes: number[] = [
    ErrorCodes.PendingResponseRejected,
    ErrorCodes.ConnectionInactive,
    ErrorCodes.MessageWriteError,
  ];
  return error instanceof Unavailable || (error instanceof ResponseError && codes.includes(error.code));
}

export function showError(error: unknown): void {
  if (!isCancellation(error) && !isDisconnection(error)) void vscode.window.showErrorMessage(notice(error));
}
