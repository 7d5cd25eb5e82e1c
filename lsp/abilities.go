package lsp

import (
	"encoding/json"
	"slices"

	"go.lsp.dev/protocol"
)

// abilities are the requests and forms that the client has declared.
type abilities struct {
	utf8                                    bool
	applyEdit, versionedEdits, createsFiles bool
	progress, watchesFiles                  bool
	refreshLenses, refreshHints             bool
	refreshTokens                           bool
	related, tags                           bool
	markdownHover, plainHover               bool
	markdownDocs, snippets                  bool
	actionLiterals, symbolTree              bool
	preferredActions                        bool
	prepareRename                           bool
	// results is set for a client that wants shout/resultsChanged.
	results bool
}

// orZero returns what p points to, or the zero value: any part of the capabilities may be absent.
func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

func readAbilities(c *protocol.ClientCapabilities) abilities {
	workspace, text := orZero(c.Workspace), orZero(c.TextDocument)
	edit, diagnostics, item := orZero(workspace.WorkspaceEdit), orZero(text.PublishDiagnostics), orZero(orZero(text.Completion).CompletionItem)
	var experimental struct{ ShoutResults bool }
	_ = json.Unmarshal(c.Experimental, &experimental) // absent, or another server's
	return abilities{
		utf8:             slices.Contains(orZero(c.General).PositionEncodings, protocol.PositionEncodingKindUTF8),
		applyEdit:        orZero(workspace.ApplyEdit),
		versionedEdits:   orZero(edit.DocumentChanges),
		createsFiles:     orZero(edit.DocumentChanges) && slices.Contains(edit.ResourceOperations, protocol.ResourceOperationKindCreate),
		progress:         orZero(orZero(c.Window).WorkDoneProgress),
		watchesFiles:     orZero(orZero(workspace.DidChangeWatchedFiles).DynamicRegistration),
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
		results:          experimental.ShoutResults,
	}
}
