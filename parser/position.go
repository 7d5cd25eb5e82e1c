package parser

import (
	"iter"
	"strings"
)

// Pos is a place in a file: a zero-based line, and a zero-based column in bytes.
type Pos struct{ Line, Col int }

// Before reports whether p comes before q.
func (p Pos) Before(q Pos) bool {
	return p.Line < q.Line || p.Line == q.Line && p.Col < q.Col
}

// Range runs from Start up to, and not including, End.
type Range struct{ Start, End Pos }

// Span returns the range between two columns of one line.
func Span(line, from, to int) Range {
	return Range{Pos{line, from}, Pos{line, to}}
}

// Shift returns the range moved down by some lines.
func (r Range) Shift(lines int) Range {
	r.Start.Line += lines
	r.End.Line += lines
	return r
}

// Touches reports whether p is in the range or at its end, where a cursor often is.
func (r Range) Touches(p Pos) bool {
	return !p.Before(r.Start) && !r.End.Before(p)
}

// Edit replaces a range with text.
type Edit struct {
	Range Range
	Text  string
}

// ApplyEdits returns text after the edits, which are in order and do not overlap.
func ApplyEdits(text string, edits []Edit) string {
	var out strings.Builder
	out.Grow(len(text))
	cursor := lineCursor{text: text}
	copied := 0
	for _, edit := range edits {
		out.WriteString(text[copied:cursor.offset(edit.Range.Start)])
		out.WriteString(edit.Text)
		copied = cursor.offset(edit.Range.End)
	}
	out.WriteString(text[copied:])
	return out.String()
}

// lineCursor turns ascending positions into byte offsets.
type lineCursor struct {
	text  string
	line  int
	start int // offset of that line
}

// offset clamps p to the end of its line, and to the end of the text.
func (c *lineCursor) offset(p Pos) int {
	for ; c.line < p.Line && c.start < len(c.text); c.line++ {
		_, rest := cutLine(c.text[c.start:])
		c.start = len(c.text) - len(rest)
	}
	line, _ := cutLine(c.text[c.start:])
	return c.start + min(p.Col, len(line))
}

// cutLine returns the first line of text, without its LF or CRLF, and what follows it.
func cutLine(text string) (line, rest string) {
	end := strings.IndexByte(text, '\n')
	if end < 0 {
		return text, ""
	}
	if end > 0 && text[end-1] == '\r' {
		return text[:end-1], text[end+1:]
	}
	return text[:end], text[end+1:]
}

func firstLine(text string) string {
	line, _ := cutLine(text)
	return line
}

// eachLine yields the lines of text, numbered from first.
func eachLine(text string, first int) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for n, rest := first, text; rest != ""; n++ {
			var line string
			line, rest = cutLine(rest)
			if !yield(n, line) {
				return
			}
		}
	}
}
