package lsp

import (
	"context"
	"fmt"
	"math"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"shout/lsp/language"
	"shout/runner/report"
)

func (s *server) Hover(_ context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	d, err := s.current(params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	text, r := language.Hover(d.Checker, d.results, d.pos(params.Position))
	if text == nil {
		return nil, nil
	}
	hover := &protocol.Hover{Range: new(d.span(r))}
	switch {
	case s.can.markdownHover:
		hover.Contents = &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text.Render(true)}
	case s.can.plainHover:
		hover.Contents = &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: text.Render(false)}
	default:
		// A bare string would be read as Markdown, and the oldest clients know only the list.
		hover.Contents = protocol.MarkedStringSlice{&protocol.MarkedStringWithLanguage{Language: "text", Value: text.Render(false)}} //nolint:staticcheck // for those clients
	}
	return hover, nil
}

func (s *server) Completion(_ context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	d, err := s.current(params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	kinds := [...]protocol.CompletionItemKind{
		language.DirectiveItem: protocol.CompletionItemKindKeyword, language.MacroItem: protocol.CompletionItemKindFunction,
		language.ProgramItem: protocol.CompletionItemKindValue, language.VariableItem: protocol.CompletionItemKindVariable,
		language.FileItem: protocol.CompletionItemKindFile, language.FolderItem: protocol.CompletionItemKindFolder,
	}
	items, r := language.Complete(d.Checker, d.pos(params.Position))
	list, span := &protocol.CompletionList{Items: make([]protocol.CompletionItem, 0, len(items))}, d.span(r)
	for i, item := range items {
		// A name that cannot be shown as it is cannot be typed into a transcript either.
		if report.Visible(item.Label) != item.Label {
			continue
		}
		edit := &protocol.TextEdit{Range: span, NewText: item.Label}
		out := protocol.CompletionItem{Label: item.Label, Kind: kinds[item.Kind], TextEdit: edit, SortText: protocol.NewOptional(fmt.Sprintf("%05d", i))}
		if item.Snippet != "" && s.can.snippets {
			edit.NewText, out.InsertTextFormat = item.Snippet, protocol.InsertTextFormatSnippet
		}
		if item.Detail != "" {
			out.Detail = protocol.NewOptional(report.Visible(item.Detail))
		}
		if item.Doc != nil && s.can.markdownDocs {
			out.Documentation = &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: item.Doc.Render(true)}
		} else if item.Doc != nil {
			out.Documentation = protocol.String(item.Doc.Render(false))
		}
		list.Items = append(list.Items, out)
	}
	return list, nil
}

func (s *server) DocumentLink(_ context.Context, params *protocol.DocumentLinkParams) ([]protocol.DocumentLink, error) {
	d, err := s.current(params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	links := []protocol.DocumentLink{}
	for _, setup := range d.Header.Setups {
		if setup.File != nil {
			links = append(links, protocol.DocumentLink{Range: d.span(setup.From.ValueRange().Shift(setup.From.Line)), Target: new(uri.File(setup.Path))})
		}
	}
	return links, nil
}

func symbolKind(symbol *language.Symbol) protocol.SymbolKind {
	if symbol.IsSection {
		return protocol.SymbolKindNamespace
	}
	return protocol.SymbolKindFunction
}

func (s *server) DocumentSymbol(_ context.Context, params *protocol.DocumentSymbolParams) (protocol.DocumentSymbolResult, error) {
	d, err := s.current(params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	if s.can.symbolTree {
		return protocol.DocumentSymbolSlice(d.symbolTree(language.Outline(d.File))), nil
	}
	return protocol.SymbolInformationSlice(d.symbolList([]protocol.SymbolInformation{}, language.Outline(d.File), nil)), nil
}

func (d *document) symbolTree(symbols []language.Symbol) []protocol.DocumentSymbol {
	tree := make([]protocol.DocumentSymbol, len(symbols))
	for i := range symbols {
		symbol := &symbols[i]
		tree[i] = protocol.DocumentSymbol{Name: strings.TrimSpace(symbol.Name), Kind: symbolKind(symbol), Range: d.span(symbol.Range), SelectionRange: d.span(symbol.Head)}
		if len(symbol.Children) > 0 {
			tree[i].Children = d.symbolTree(symbol.Children)
		}
	}
	return tree
}

func (d *document) symbolList(list []protocol.SymbolInformation, symbols []language.Symbol, container *string) []protocol.SymbolInformation {
	for i := range symbols {
		symbol := &symbols[i]
		list = d.symbolList(append(list, protocol.SymbolInformation{
			BaseSymbolInformation: protocol.BaseSymbolInformation{Name: symbol.Name, Kind: symbolKind(symbol), ContainerName: container},
			Location:              protocol.Location{URI: d.uri, Range: d.span(symbol.Range)},
		}), symbol.Children, &symbol.Name)
	}
	return list
}

func (s *server) FoldingRanges(_ context.Context, params *protocol.FoldingRangeParams) ([]protocol.FoldingRange, error) {
	d, err := s.current(params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	folds := language.Folds(d.File)
	ranges := make([]protocol.FoldingRange, len(folds))
	for i, fold := range folds {
		if ranges[i] = (protocol.FoldingRange{StartLine: uint32(fold.First), EndLine: uint32(fold.Last)}); fold.IsComment {
			ranges[i].Kind = protocol.FoldingRangeKindComment
		}
	}
	return ranges, nil
}

func (s *server) SemanticTokensFull(_ context.Context, params *protocol.SemanticTokensParams) (*protocol.SemanticTokens, error) {
	return s.tokens(params.TextDocument.URI, 0, math.MaxInt)
}

func (s *server) SemanticTokensRange(_ context.Context, params *protocol.SemanticTokensRangeParams) (*protocol.SemanticTokens, error) {
	return s.tokens(params.TextDocument.URI, int(params.Range.Start.Line), int(params.Range.End.Line)+1)
}

func (s *server) tokens(u uri.URI, from, to int) (*protocol.SemanticTokens, error) {
	d, err := s.current(u)
	if err != nil {
		return nil, err
	}
	data := []uint32{}
	line, col := 0, 0 // where the last token starts, in the parser's terms
	first := d.margin(0)
	language.Tokens(d.Checker, from, to, func(t language.Token) {
		if t.Line != line {
			col, first = 0, 0
		}
		data = append(data, uint32(t.Line-line), first+d.width(t.Text[col:t.From]), d.width(t.Text[t.From:t.To]), uint32(t.Kind), 0)
		line, col, first = t.Line, t.From, 0
	})
	return &protocol.SemanticTokens{Data: data}, nil
}
