// Package language answers an editor's questions about a checked transcript: what
// is here, what could come next, where it is defined. It runs nothing, and speaks
// in the parser's positions, knowing nothing of LSP.
package language

import (
	"slices"
	"strings"

	"shout/parser"
	"shout/parser/shellscan"
	"shout/project/check"
)

// spot is a position and what the file has there.
type spot struct {
	*check.Checker
	parser.Pos
	index int
	block *parser.Block // nil past the last line
	top   int           // the block's first line
	line  string
	// directive is set within a known directive, even a malformed one.
	directive *parser.Directive
	// codeStart is the column where shell code starts on this line, or -1.
	codeStart int
}

func locate(c *check.Checker, at parser.Pos) spot {
	s := spot{Checker: c, Pos: at, index: c.File.IndexAt(at.Line), line: c.File.Line(at.Line), codeStart: -1}
	s.Col = min(s.Col, len(s.line))
	if s.index < 0 {
		return s
	}
	b := c.File.Block(s.index)
	if s.top = c.File.LineOf(b); at.Line >= s.top+b.Height() {
		return s
	}
	s.block = b
	var code []parser.Fragment
	switch b.Kind {
	case parser.Command:
		code = slices.Collect(b.CodeLines())
	case parser.Setting:
		if d, _ := b.Directive(); d.DirectiveSpec != nil {
			if s.directive = &d; d.HoldsShell() {
				code = d.ValueLines
			}
		}
	default:
	}
	for _, line := range code {
		if s.top+line.Line == at.Line {
			s.codeStart = line.Col
		}
	}
	return s
}

func (s spot) is(kind parser.Kind) bool { return s.block != nil && s.block.Kind == kind }

func (s spot) inCode() bool { return s.codeStart >= 0 && s.Col >= s.codeStart }

// onKey reports whether the position is on the name that a directive defines.
func (s spot) onKey(directive string) bool {
	return s.directive != nil && s.directive.Name == directive && s.directive.KeyRange.Shift(s.top).Touches(s.Pos)
}

// word returns the word of shell code at the position.
func (s spot) word() (string, parser.Range) {
	if !s.inCode() {
		return "", parser.Range{}
	}
	const ends = " \t;&|<>()`\"'"
	from := max(s.codeStart, strings.LastIndexAny(s.line[:s.Col], ends)+1)
	to := s.Col + strings.IndexAny(s.line[s.Col:]+" ", ends)
	return s.line[from:to], parser.Span(s.Line, from, to)
}

// variable returns the variable that is named at the position.
func (s spot) variable() (name string, r parser.Range) {
	switch {
	case s.onKey("env"):
		return s.directive.Key, s.directive.KeyRange.Shift(s.top)
	case s.is(parser.Output) && s.Format.Directives:
		for piece := range s.Format.Pieces(s.line, s.Header.Notations) {
			if r := parser.Span(s.Line, piece.Start, piece.End); piece.Kind == parser.Placeholder && r.Touches(s.Pos) {
				return piece.Text, r
			}
		}
	case s.inCode():
		// The "$" may be under the cursor, or just past a name that ends there.
		for _, end := range []int{min(s.Col+1, len(s.line)), s.Col} {
			if dollar := strings.LastIndexByte(s.line[:end], '$'); dollar >= s.codeStart {
				rest := strings.TrimPrefix(s.line[dollar+1:], "{")
				n := shellscan.NameLength(rest)
				if r := parser.Span(s.Line, dollar, len(s.line)-len(rest)+n); n > 0 && r.Touches(s.Pos) {
					return rest[:n], r
				}
			}
		}
	}
	return "", parser.Range{}
}
