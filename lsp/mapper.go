package lsp

import (
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"shout/parser"
	"shout/project/source"
)

// mapper converts between the parser's positions and the client's. Lines count
// from 0 in both. The parser's columns are bytes; the client's are bytes or UTF-16 units.
type mapper struct {
	file *parser.File
	utf8 bool
	// bom is set if the client's text starts with a byte-order mark, which the file lacks.
	bom bool
}

// width returns the client's length of some text.
func (m mapper) width(text string) uint32 {
	if m.utf8 {
		return uint32(len(text))
	}
	units := uint32(0)
	for _, r := range text {
		units += uint32(utf16.RuneLen(r))
	}
	return units
}

// margin returns the client's column at which the file's line starts.
func (m mapper) margin(line int) uint32 {
	if m.bom && line == 0 {
		return m.width(source.BOM)
	}
	return 0
}

// pos returns the parser's position. A column past the line's end is that end,
// and one within a character is its start.
func (m mapper) pos(p protocol.Position) parser.Pos {
	line := int(p.Line)
	left := int(p.Character) - int(m.margin(line))
	if left <= 0 {
		return parser.Pos{Line: line}
	}
	text := m.file.Line(line)
	for col, r := range text {
		if m.utf8 {
			left -= utf8.RuneLen(r)
		} else {
			left -= utf16.RuneLen(r)
		}
		if left < 0 {
			return parser.Pos{Line: line, Col: col}
		}
	}
	return parser.Pos{Line: line, Col: len(text)}
}

// position returns the client's position.
func (m mapper) position(p parser.Pos) protocol.Position {
	character := m.margin(p.Line)
	if p.Col > 0 {
		text := m.file.Line(p.Line)
		character += m.width(text[:min(p.Col, len(text))])
	}
	return protocol.Position{Line: uint32(p.Line), Character: character}
}

// span returns the client's range.
func (m mapper) span(r parser.Range) protocol.Range {
	return protocol.Range{Start: m.position(r.Start), End: m.position(r.End)}
}

// wholeLine returns the client's range of a line's text.
func (m mapper) wholeLine(line int) protocol.Range {
	return m.span(parser.Span(line, 0, len(m.file.Line(line))))
}
