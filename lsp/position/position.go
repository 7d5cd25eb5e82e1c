// Package position converts between the parser's positions and a client's.
//
// Lines count from 0 in both. The parser's columns are bytes, and its lines end at LF or CRLF.
// A client's columns may be UTF-16 units, its lines may also end at a lone CR, and its text
// may start with a byte-order mark.
package position

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"shout/parser"
	"shout/project/source"
)

// Position is a place as a client counts it.
type Position struct{ Line, Character uint32 }

// Encoding is how a client counts.
type Encoding struct {
	// UTF8 is set if columns are bytes, and not UTF-16 units.
	UTF8 bool
	// ReturnEndsLine is set if a CR without an LF ends a line.
	ReturnEndsLine bool
}

// Width returns the client's length of some text within a line.
func (e Encoding) Width(text string) uint32 {
	if e.UTF8 {
		return uint32(len(text))
	}
	units := uint32(0)
	for _, r := range text {
		units += uint32(utf16.RuneLen(r))
	}
	return units
}

// Mapper converts the positions of one file.
type Mapper struct {
	Encoding Encoding
	File     *parser.File
	// HasBOM is set if the client's text starts with a byte-order mark, which File lacks.
	HasBOM bool

	// returns are the lone CRs at which the client ends a line, in order. Copies of a Mapper share them.
	returns []parser.Pos
}

// NewMapper returns the mapper of a file.
func NewMapper(file *parser.File, encoding Encoding) Mapper {
	m := Mapper{Encoding: encoding, File: file}
	for _, b := range file.Blocks(0) {
		m.returns = m.appendReturns(m.returns, b, file.LineOf(b))
	}
	return m
}

func (m Mapper) appendReturns(returns []parser.Pos, b *parser.Block, top int) []parser.Pos {
	if !m.Encoding.ReturnEndsLine || !strings.Contains(b.Source, "\r") {
		return returns
	}
	for n, line := range b.Lines() {
		for col := range len(line) {
			if line[col] == '\r' {
				returns = append(returns, parser.Pos{Line: top + n, Col: col})
			}
		}
	}
	return returns
}

// After returns the mapper of the file after an edit has made a change to it.
func (m Mapper) After(change parser.Change) Mapper {
	var added []parser.Pos
	end := change.Line
	for _, b := range change.Added {
		added = m.appendReturns(added, b, end)
		end += b.Height()
	}
	if len(added)+len(m.returns) == 0 {
		return m
	}
	growth := change.Growth()
	above := m.returns[:m.returnsBefore(parser.Pos{Line: change.Line})]
	below := m.returns[m.returnsBefore(parser.Pos{Line: end - growth}):]
	m.returns = slices.Concat(above, added, below)
	for i := len(above) + len(added); i < len(m.returns); i++ {
		m.returns[i].Line += growth
	}
	return m
}

func (m Mapper) returnsBefore(p parser.Pos) int {
	return sort.Search(len(m.returns), func(i int) bool { return !m.returns[i].Before(p) })
}

// returnsAbove counts the lone CRs that end the client's lines above one.
func (m Mapper) returnsAbove(clientLine int) int {
	return sort.Search(len(m.returns), func(i int) bool { return m.returns[i].Line+i >= clientLine })
}

// ClientLine returns the client's line on which one of the file's starts.
func (m Mapper) ClientLine(line int) int { return line + m.returnsBefore(parser.Pos{Line: line}) }

// FileLine returns the file's line that holds one of the client's.
func (m Mapper) FileLine(clientLine int) int { return clientLine - m.returnsAbove(clientLine) }

// lineStart returns the column of a file's line at which the client's line starts that follows some lone CRs.
func (m Mapper) lineStart(line, returns int) int {
	if returns > 0 && m.returns[returns-1].Line == line {
		return m.returns[returns-1].Col + 1
	}
	return 0
}

// bomWidth returns the client's column at which the file's text starts on one of the client's lines.
func (m Mapper) bomWidth(clientLine int) uint32 {
	if m.HasBOM && clientLine == 0 {
		return m.Encoding.Width(source.BOM)
	}
	return 0
}

// Pos returns the parser's position. A column past the line's end is that end,
// and one within a character is its start.
func (m Mapper) Pos(p Position) parser.Pos {
	returns := m.returnsAbove(int(p.Line))
	line := int(p.Line) - returns
	start := m.lineStart(line, returns)
	left := int(p.Character) - int(m.bomWidth(int(p.Line)))
	if left <= 0 {
		return parser.Pos{Line: line, Col: start}
	}
	text := m.File.Line(line)
	if returns < len(m.returns) && m.returns[returns].Line == line {
		text = text[:m.returns[returns].Col]
	}
	for col, r := range text[start:] {
		if m.Encoding.UTF8 {
			left -= utf8.RuneLen(r)
		} else {
			left -= utf16.RuneLen(r)
		}
		if left < 0 {
			return parser.Pos{Line: line, Col: start + col}
		}
	}
	return parser.Pos{Line: line, Col: len(text)}
}

// Position returns the client's position. A column past the line's end is that end.
func (m Mapper) Position(p parser.Pos) Position {
	returns := m.returnsBefore(p)
	character := m.bomWidth(p.Line + returns)
	if start := m.lineStart(p.Line, returns); p.Col > start {
		text := m.File.Line(p.Line)
		character += m.Encoding.Width(text[start:min(p.Col, len(text))])
	}
	return Position{Line: uint32(p.Line + returns), Character: character}
}
