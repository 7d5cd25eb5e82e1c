package lsp

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"shout/lsp/language"
	"shout/lsp/store"
)

func (s *server) DocumentSymbol(ctx context.Context, params *protocol.DocumentSymbolParams) (protocol.DocumentSymbolResult, error) {
	return answerAside(ctx, s, params.TextDocument.URI, func(d *store.Snapshot) protocol.DocumentSymbolResult {
		// An editor shows a second server's outline apart from the first.
		if d.IsEmbedded() {
			return nil
		}
		outline := language.Outline(d.Checker.File)
		if s.can.symbolTree {
			return protocol.DocumentSymbolSlice(symbolTree(d, outline))
		}
		return protocol.SymbolInformationSlice(appendSymbols([]protocol.SymbolInformation{}, d, outline, nil))
	})
}

func symbolKind(isSection bool) protocol.SymbolKind {
	if isSection {
		return protocol.SymbolKindNamespace
	}
	return protocol.SymbolKindFunction
}

func symbolTree(d *store.Snapshot, symbols []language.Symbol) []protocol.DocumentSymbol {
	tree := make([]protocol.DocumentSymbol, len(symbols))
	for i := range symbols {
		symbol := &symbols[i]
		tree[i] = protocol.DocumentSymbol{
			Name:           strings.TrimSpace(symbol.Name),
			Kind:           symbolKind(symbol.IsSection),
			Range:          toRange(d.Mapper, symbol.Range),
			SelectionRange: toRange(d.Mapper, symbol.Head),
		}
		if len(symbol.Children) > 0 {
			tree[i].Children = symbolTree(d, symbol.Children)
		}
	}
	return tree
}

// appendSymbols is symbolTree for a client that takes only a flat list.
func appendSymbols(list []protocol.SymbolInformation, d *store.Snapshot, symbols []language.Symbol, container *string) []protocol.SymbolInformation {
	for i := range symbols {
		symbol := &symbols[i]
		list = append(list, protocol.SymbolInformation{
			BaseSymbolInformation: protocol.BaseSymbolInformation{Name: symbol.Name, Kind: symbolKind(symbol.IsSection), ContainerName: container},
			Location:              protocol.Location{URI: uri.URI(d.URI), Range: toRange(d.Mapper, symbol.Range)},
		})
		list = appendSymbols(list, d, symbol.Children, &symbol.Name)
	}
	return list
}

func (s *server) FoldingRanges(ctx context.Context, params *protocol.FoldingRangeParams) ([]protocol.FoldingRange, error) {
	return answerAside(ctx, s, params.TextDocument.URI, func(d *store.Snapshot) []protocol.FoldingRange {
		folds := language.Folds(d.Checker.File)
		ranges := make([]protocol.FoldingRange, len(folds))
		for i, fold := range folds {
			ranges[i].StartLine = uint32(d.Mapper.ClientLine(fold.First))
			ranges[i].EndLine = uint32(d.Mapper.ClientLine(fold.Last+1) - 1)
			if fold.IsComment {
				ranges[i].Kind = protocol.FoldingRangeKindComment
			}
		}
		return ranges
	})
}
