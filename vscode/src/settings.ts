import * as vscode from "vscode";
import {
  type BaseLanguageClient,
  type ClientCapabilities,
  DidChangeConfigurationNotification,
  type FeatureState,
  type StaticFeature,
} from "vscode-languageclient/node";

/** The server's settings. The Testing API puts run buttons in the gutter, so it needs no lenses for them. */
export function settings(): { runOnSave: boolean; runLenses: boolean; shellcheck: boolean } {
  const chosen = vscode.workspace.getConfiguration("shout");
  return {
    runOnSave: chosen.get("runOnSave") === true,
    runLenses: false,
    shellcheck: chosen.get("shellcheck") !== false,
  };
}

/** Tells the server which of its own messages this client takes, and when a setting changes. */
export class SettingsFeature implements StaticFeature {
  private subscription?: vscode.Disposable;

  constructor(private readonly client: BaseLanguageClient) {}

  fillClientCapabilities(capabilities: ClientCapabilities): void {
    capabilities.experimental = { shoutEvents: true, shoutSetupFiles: true };
  }

  initialize(): void {
    this.subscription = vscode.workspace.onDidChangeConfiguration((change) => {
      if (!change.affectsConfiguration("shout")) return;
      void this.client.sendNotification(DidChangeConfigurationNotification.type, { settings: { shout: settings() } });
    });
  }

  getState(): FeatureState {
    return { kind: "static" };
  }

  clear(): void {
    this.subscription?.dispose();
  }
}
