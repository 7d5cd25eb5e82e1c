package lsp

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"shout/lsp/language"
	"shout/lsp/store"
	"shout/parser"
	"shout/project/plan"
	"shout/runner/report"
)

func (s *server) Hover(_ context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	return answerAt(s, &params.TextDocumentPositionParams, func(d *store.Snapshot, pos parser.Pos) *protocol.Hover {
		text, r := language.Hover(d.Checker, d.Results, pos)
		if text == nil {
			return nil
		}
		return &protocol.Hover{Range: new(toRange(d.Mapper, r)), Contents: s.hoverContents(text)}
	})
}

func (s *server) hoverContents(text language.Text) protocol.HoverContents {
	switch {
	case s.can.markdownHover:
		return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text.Render(true)}
	case s.can.plainHover:
		return &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: text.Render(false)}
	}
	// A bare string would be read as Markdown, and the oldest clients know only the list.
	return protocol.MarkedStringSlice{&protocol.MarkedStringWithLanguage{Language: "text", Value: text.Render(false)}} //nolint:staticcheck // for those clients
}

func (s *server) Completion(ctx context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	return answerAt(s, &params.TextDocumentPositionParams, func(d *store.Snapshot, pos parser.Pos) protocol.CompletionResult {
		isComplete := s.awaitIndex(ctx, d.ID)
		items, r := s.index.words.Complete(d.Checker, pos)
		replaced := toRange(d.Mapper, r)
		list := &protocol.CompletionList{IsIncomplete: !isComplete, Items: make([]protocol.CompletionItem, 0, len(items))}
		for i, item := range items {
			// A name that cannot be shown as it is cannot be typed into a transcript either.
			if report.Visible(item.Label) == item.Label {
				list.Items = append(list.Items, s.completionItem(item, i, replaced))
			}
		}
		return list
	})
}

var completionKinds = [...]protocol.CompletionItemKind{
	language.DirectiveItem: protocol.CompletionItemKindKeyword,
	language.MacroItem:     protocol.CompletionItemKindFunction,
	language.ProgramItem:   protocol.CompletionItemKindValue,
	language.VariableItem:  protocol.CompletionItemKindVariable,
	language.FileItem:      protocol.CompletionItemKindFile,
	language.FolderItem:    protocol.CompletionItemKindFolder,
}

func (s *server) completionItem(item language.Item, rank int, replaced protocol.Range) protocol.CompletionItem {
	edit := &protocol.TextEdit{Range: replaced, NewText: cmp.Or(item.Insert, item.Label)}
	out := protocol.CompletionItem{
		Label:    item.Label,
		Kind:     completionKinds[item.Kind],
		TextEdit: edit,
		SortText: protocol.NewOptional(fmt.Sprintf("%05d", rank)),
	}
	if item.Snippet != "" && s.can.snippets {
		edit.NewText = item.Snippet
		out.InsertTextFormat = protocol.InsertTextFormatSnippet
	}
	if item.Detail != "" {
		out.Detail = protocol.NewOptional(report.Visible(item.Detail))
	}
	if item.Doc != nil && s.can.markdownDocs {
		out.Documentation = &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: item.Doc.Render(true)}
	} else if item.Doc != nil {
		out.Documentation = protocol.String(item.Doc.Render(false))
	}
	return out
}

func (s *server) DocumentLink(_ context.Context, params *protocol.DocumentLinkParams) ([]protocol.DocumentLink, error) {
	return answer(s, params.TextDocument.URI, func(d *store.Snapshot) []protocol.DocumentLink {
		links := []protocol.DocumentLink{}
		add := func(r parser.Range, path string) {
			links = append(links, protocol.DocumentLink{Range: toRange(d.Mapper, r), Target: new(uri.File(path))})
		}
		for _, setup := range d.Checker.Header.Setups {
			if setup.File != nil && setup.Via != plan.ViaProject {
				add(setup.Range, setup.Path)
			}
		}
		for fixture := range d.Checker.Header.All("copy") {
			if _, err := os.Stat(fixture.Target()); err == nil && fixture.Via == plan.OwnFile {
				add(fixture.ValueRange().Shift(fixture.Line), fixture.Target())
			}
		}
		return links
	})
}
