package lsp

import (
	"context"
	"math"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"shout/lsp/language"
	"shout/lsp/position"
	"shout/lsp/store"
	"shout/parser"
)

func (s *server) SemanticTokensFull(ctx context.Context, params *protocol.SemanticTokensParams) (*protocol.SemanticTokens, error) {
	return answerAside(ctx, s, params.TextDocument.URI, func(d *store.Snapshot) *protocol.SemanticTokens {
		return tokens(d, &s.tokenMemory, 0, math.MaxInt)
	})
}

func (s *server) SemanticTokensRange(ctx context.Context, params *protocol.SemanticTokensRangeParams) (*protocol.SemanticTokens, error) {
	return answerAside(ctx, s, params.TextDocument.URI, func(d *store.Snapshot) *protocol.SemanticTokens {
		first, last := fileLines(d.Mapper, params.Range)
		// A range is short, and must not make the server forget the rest of the file.
		return tokens(d, &language.TokenMemory{}, first, last+1)
	})
}

func tokens(d *store.Snapshot, memory *language.TokenMemory, from, to int) *protocol.SemanticTokens {
	encoder := tokenEncoder{mapper: d.Mapper, data: []uint32{}, pos: parser.Pos{Line: -1}}
	language.Tokens(d.Checker, memory, from, to, encoder.add)
	return &protocol.SemanticTokens{Data: encoder.data}
}

// tokenEncoder writes tokens as the protocol has them, each relative to the one before.
type tokenEncoder struct {
	mapper position.Mapper
	data   []uint32
	// pos is where the last token starts, and last the same as the client counts.
	pos  parser.Pos
	last position.Position
}

func (e *tokenEncoder) add(t language.Token) {
	// No token may span two of the client's lines.
	for e.mapper.Encoding.ReturnEndsLine {
		end := strings.IndexByte(t.Text[t.From:t.To], '\r')
		if end < 0 {
			break
		}
		head := t
		head.To = t.From + end
		e.addWithinLine(head)
		t.From = head.To + 1
	}
	e.addWithinLine(t)
}

func (e *tokenEncoder) addWithinLine(t language.Token) {
	if t.From == t.To {
		return
	}
	// Counting on from the last token keeps a line with many of them from taking quadratic time.
	start, col := e.last, e.pos.Col
	if t.Line != e.pos.Line {
		start, col = e.mapper.Position(parser.Pos{Line: t.Line}), 0
	}
	e.pos = parser.Pos{Line: t.Line, Col: t.From}
	if between := t.Text[col:t.From]; strings.Contains(between, "\r") {
		start = e.mapper.Position(e.pos)
	} else {
		start.Character += e.mapper.Encoding.Width(between)
	}
	character := start.Character
	if start.Line == e.last.Line {
		character -= e.last.Character
	}
	// append grows a long list by a quarter at a time. Doubling takes a tenth off 100,000 lines.
	const numbersPerToken = 5
	if cap(e.data)-len(e.data) < numbersPerToken {
		e.data = slices.Grow(e.data, len(e.data))
	}
	e.data = append(e.data, start.Line-e.last.Line, character, e.mapper.Encoding.Width(t.Text[t.From:t.To]), uint32(t.Kind), 0)
	e.last = start
}
