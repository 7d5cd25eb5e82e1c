package lsp

import (
	"encoding/json"
	"slices"

	"go.lsp.dev/protocol"

	"shout/lsp/language"
	"shout/lsp/position"
)

// clientCapabilities are the requests and forms that the client has declared.
type clientCapabilities struct {
	encoding                       position.Encoding
	applyEdit, versionedEdits      bool
	progress, watchesFiles         bool
	showsDocuments, asksQuestions  bool
	refreshLenses, refreshHints    bool
	refreshTokens                  bool
	related, tags                  bool
	markdownHover, plainHover      bool
	markdownDocs, snippets         bool
	actionLiterals, symbolTree     bool
	preferredActions               bool
	prepareRename                  bool
	results, events, setupFileList bool
}

// keepsLoneReturns names the clients that, against the protocol, show a lone CR within its line and count lines so.
var keepsLoneReturns = []string{"Neovim", "helix", "Eglot", "emacs"}

// orZero returns what p points to, or the zero value: any part of the capabilities may be absent.
func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

func readCapabilities(params *protocol.InitializeParams) clientCapabilities {
	c := &params.Capabilities
	workspace := orZero(c.Workspace)
	text := orZero(c.TextDocument)
	diagnostics := orZero(text.PublishDiagnostics)
	item := orZero(orZero(text.Completion).CompletionItem)
	var experimental struct{ ShoutResults, ShoutEvents, ShoutSetupFiles bool }
	_ = json.Unmarshal(c.Experimental, &experimental) // absent, or another server's
	return clientCapabilities{
		encoding: position.Encoding{
			UTF8:           slices.Contains(orZero(c.General).PositionEncodings, protocol.PositionEncodingKindUTF8),
			ReturnEndsLine: !slices.Contains(keepsLoneReturns, params.ClientInfo.Name),
		},
		applyEdit:        orZero(workspace.ApplyEdit),
		versionedEdits:   orZero(orZero(workspace.WorkspaceEdit).DocumentChanges),
		progress:         orZero(orZero(c.Window).WorkDoneProgress),
		watchesFiles:     orZero(orZero(workspace.DidChangeWatchedFiles).DynamicRegistration),
		showsDocuments:   orZero(orZero(c.Window).ShowDocument).Support,
		asksQuestions:    orZero(c.Window).ShowMessage != nil,
		refreshLenses:    orZero(orZero(workspace.CodeLens).RefreshSupport),
		refreshHints:     orZero(orZero(workspace.InlayHint).RefreshSupport),
		refreshTokens:    orZero(orZero(workspace.SemanticTokens).RefreshSupport),
		related:          orZero(diagnostics.RelatedInformation),
		tags:             slices.Contains(diagnostics.TagSupport.ValueSet, protocol.DiagnosticTagUnnecessary),
		markdownHover:    slices.Contains(orZero(text.Hover).ContentFormat, protocol.MarkupKindMarkdown),
		plainHover:       slices.Contains(orZero(text.Hover).ContentFormat, protocol.MarkupKindPlainText),
		markdownDocs:     slices.Contains(item.DocumentationFormat, protocol.MarkupKindMarkdown),
		snippets:         orZero(item.SnippetSupport),
		actionLiterals:   orZero(text.CodeAction).CodeActionLiteralSupport.CodeActionKind.ValueSet != nil,
		preferredActions: orZero(orZero(text.CodeAction).IsPreferredSupport),
		symbolTree:       orZero(orZero(text.DocumentSymbol).HierarchicalDocumentSymbolSupport),
		prepareRename:    orZero(orZero(text.Rename).PrepareSupport),
		results:          experimental.ShoutResults || experimental.ShoutEvents,
		events:           experimental.ShoutEvents,
		setupFileList:    experimental.ShoutSetupFiles,
	}
}

// serverCapabilities returns what the server offers to a client.
func serverCapabilities(can clientCapabilities) protocol.ServerCapabilities {
	yes := protocol.Boolean(true)
	capabilities := protocol.ServerCapabilities{
		PositionEncoding: protocol.PositionEncodingKindUTF16,
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose: new(true),
			Change:    new(protocol.TextDocumentSyncKindIncremental),
			WillSave:  new(true),
			Save:      &protocol.SaveOptions{},
		},
		CompletionProvider:      &protocol.CompletionOptions{TriggerCharacters: []string{"@", "$", "/", ":", "-"}},
		HoverProvider:           yes,
		DefinitionProvider:      yes,
		ReferencesProvider:      yes,
		RenameProvider:          yes,
		DocumentSymbolProvider:  yes,
		WorkspaceSymbolProvider: yes,
		FoldingRangeProvider:    yes,
		CodeActionProvider:      yes,
		InlayHintProvider:       yes,
		CodeLensProvider:        &protocol.CodeLensOptions{},
		DocumentLinkProvider:    &protocol.DocumentLinkOptions{},
		SemanticTokensProvider: &protocol.SemanticTokensOptions{
			Legend: protocol.SemanticTokensLegend{TokenTypes: language.TokenTypes, TokenModifiers: []string{}},
			Full:   yes,
			Range:  yes,
		},
		Experimental:           raw(map[string]bool{"shoutMarkdown": true}),
		ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: commandNames},
		Workspace: &protocol.WorkspaceOptions{
			WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: yes},
		},
	}
	if can.encoding.UTF8 {
		capabilities.PositionEncoding = protocol.PositionEncodingKindUTF8
	}
	if can.prepareRename {
		capabilities.RenameProvider = &protocol.RenameOptions{PrepareProvider: new(true)}
	}
	return capabilities
}
