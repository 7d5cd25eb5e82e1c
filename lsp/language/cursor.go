// Package language answers an editor's questions about a checked transcript: what
// is here, what could come next, where it is defined. It runs nothing, and speaks
// in the parser's positions, knowing nothing of LSP.
package language

import (
	"path/filepath"
	"strconv"
	"strings"

	"shout/parser"
	"shout/parser/shellscan"
	"shout/project/check"
)

// cursor is a position and what the file has there.
type cursor struct {
	checker *check.Checker
	pos     parser.Pos
	// index is that of the block, which is nil past the last line. top is the block's first line.
	index int
	block *parser.Block
	top   int
	// line is the cursor's line without its margin, and typed is its text before the cursor.
	line  parser.Fragment
	typed string
	// directive is set within a known directive, even a malformed one.
	directive *parser.Directive
	// inCode is set within shell code, in which offset is the cursor's place.
	inCode bool
	code   parser.Code
	offset int
}

// locate returns nil for a position that is not the transcript's, such as one in a margin or in a document's prose.
func locate(c *check.Checker, at parser.Pos) *cursor {
	at.Col = min(at.Col, len(c.File.Line(at.Line)))
	cur := &cursor{checker: c, pos: at, index: c.File.IndexAt(at.Line), line: c.File.ContentAt(at.Line)}
	if at.Col < cur.line.Col || at.Col > cur.line.Col+len(cur.line.Text) || cur.index >= 0 && c.File.Block(cur.index).Foreign {
		return nil
	}
	cur.typed = cur.line.Text[:at.Col-cur.line.Col]
	if cur.index < 0 {
		return cur
	}
	b := c.File.Block(cur.index)
	cur.top = c.File.LineOf(b)
	if at.Line >= cur.top+b.Height() {
		return cur
	}
	cur.block = b
	if b.Kind == parser.Setting {
		if d, _ := b.Directive(); d.Spec != nil {
			cur.directive = &d
		}
	}
	if code, ok := b.Shell(); ok {
		cur.code = code
		cur.offset, cur.inCode = code.Offset(parser.Pos{Line: at.Line - cur.top, Col: at.Col})
	}
	return cur
}

func (c *cursor) is(kind parser.Kind) bool { return c.block != nil && c.block.Kind == kind }

func (c *cursor) inDirective(name string) bool { return c.directive != nil && c.directive.Name == name }

// keyRange returns the range of the name that the directive defines, if the cursor is on it.
func (c *cursor) keyRange() (parser.Range, bool) {
	if c.directive == nil {
		return parser.Range{}, false
	}
	r := c.directive.KeyRange.Shift(c.top)
	return r, c.directive.Key != "" && r.Touches(c.pos)
}

func (c *cursor) wholeLine() parser.Range { return c.line.Span(0, len(c.line.Text)) }

// lastTyped returns the range of the n bytes before the cursor.
func (c *cursor) lastTyped(n int) parser.Range { return c.line.Span(len(c.typed)-n, len(c.typed)) }

// codeBefore returns the code on the cursor's line, up to the cursor.
func (c *cursor) codeBefore() string {
	before := c.code.Text[:c.offset]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	// A directive's lines are joined without a newline.
	return before[max(0, len(before)-len(c.typed)):]
}

// wordEnds are the characters that end a word of code. This is a guess that works in code that is half typed.
const wordEnds = " \t\n;&|<>()`\"'"

// word returns the word of shell code at the cursor.
func (c *cursor) word() (string, parser.Range) {
	if !c.inCode {
		return "", parser.Range{}
	}
	before := c.codeBefore()
	from := len(c.typed) - (len(before) - strings.LastIndexAny(before, wordEnds) - 1)
	to := len(c.typed) + strings.IndexAny(c.line.Text[len(c.typed):]+" ", wordEnds)
	return c.line.Text[from:to], c.line.Span(from, to)
}

// piece returns the piece of an expected line at the cursor. Of two that meet there, plain text gives way.
func (c *cursor) piece() (found parser.Piece, ok bool) {
	if !c.is(parser.Output) || !c.checker.Format.Directives {
		return found, false
	}
	for piece := range c.checker.Format.Pieces(c.line.Text, c.checker.Header.Notations) {
		isPlain := !ok || found.Kind == parser.Literal || found.Kind == parser.Escaped || found.Kind == parser.Regexp || found.Kind == parser.Input
		if piece.Start <= len(c.typed) && len(c.typed) <= piece.End && isPlain {
			found, ok = piece, true
		}
	}
	return found, ok
}

// variable returns the variable or the pattern that is named at the cursor.
func (c *cursor) variable() (name string, r parser.Range) {
	if r, ok := c.keyRange(); ok && namesVariable(c.directive) {
		return c.directive.Key, r
	}
	if piece, ok := c.piece(); ok && piece.Kind == parser.Placeholder {
		return piece.Text, c.line.Span(piece.Start, piece.End)
	}
	if !c.inCode {
		return "", r
	}
	text, col := c.line.Text, len(c.typed)
	// The "$" may be under the cursor, or just past a name that ends there.
	for _, end := range []int{min(col+1, len(text)), col} {
		if dollar := strings.LastIndexByte(text[:end], '$'); dollar >= col-len(c.codeBefore()) {
			rest := strings.TrimPrefix(text[dollar+1:], "{")
			n := shellscan.NameLength(rest)
			if r := c.line.Span(dollar, len(text)-len(rest)+n); n > 0 && r.Touches(c.pos) {
				return rest[:n], r
			}
		}
	}
	return "", r
}

func namesVariable(d *parser.Directive) bool {
	return d.Name == "env" || d.Name == "var" || d.Name == "pattern"
}

// function returns the last definition of the function with a name.
func (c *cursor) function(name string) (found check.Function, ok bool) {
	if name == "" {
		return found, false
	}
	for _, f := range c.checker.Functions() {
		if f.Name == name {
			found, ok = f, true
		}
	}
	return found, ok
}

// where says where a line is, as seen from this file.
func (c *cursor) where(path string, line int) string {
	if path == c.checker.Path {
		return "on line " + strconv.Itoa(line+1)
	}
	relative, _ := filepath.Rel(filepath.Dir(c.checker.Path), path) // cannot fail: both are absolute
	return "in " + relative + ":" + strconv.Itoa(line+1)
}
