package parser

import (
	"slices"
	"sort"
	"strings"
)

// Code is shell code and where it stands in a block. Lines count from the block's first.
type Code struct {
	Text string
	// IsBody is set for the body of a macro or a mock, in which no macro is replaced.
	IsBody bool

	lines []Fragment
	// starts holds the offset in Text of each of the lines.
	starts []int
}

// NewCode joins lines, with a separator between them.
func NewCode(lines []Fragment, separator string) Code {
	if len(lines) == 1 {
		return Code{Text: lines[0].Text, lines: lines, starts: []int{0}}
	}
	var text strings.Builder
	starts := make([]int, len(lines))
	for i, line := range lines {
		if i > 0 {
			text.WriteString(separator)
		}
		starts[i] = text.Len()
		text.WriteString(line.Text)
	}
	return Code{Text: text.String(), lines: lines, starts: starts}
}

// Shell returns the code of a command, or of a directive or a mark that holds some.
func (b *Block) Shell() (Code, bool) {
	switch b.Kind {
	case Command:
		return NewCode(slices.Collect(b.CodeLines()), "\n"), true
	case Marker:
		if m := b.Mark(); m.HoldsShell {
			return NewCode([]Fragment{{Pos{0, m.Col}, m.Argument}}, ""), true
		}
	case Setting:
		d, _ := b.Directive()
		if d.Spec != nil && d.Spec.form == shellLine {
			return NewCode(d.ValueLines, ""), true
		}
		if d.Spec != nil && d.Spec.form == definition {
			code := NewCode(d.ValueLines, "\n")
			code.IsBody = true
			return code, true
		}
	default:
	}
	return Code{}, false
}

// Lines yields each line, and its offset in Text.
func (c Code) Lines(yield func(offset int, line Fragment) bool) {
	for i, line := range c.lines {
		if !yield(c.starts[i], line) {
			return
		}
	}
}

// Range returns where the bytes [from, to) of Text stand, as far as they are on one line.
func (c Code) Range(from, to int) Range {
	i := max(sort.SearchInts(c.starts, from+1)-1, 0)
	line := c.lines[i]
	return line.Span(min(from-c.starts[i], len(line.Text)), min(to-c.starts[i], len(line.Text)))
}

// Offset returns the offset in Text of a position, if that is within the code.
func (c Code) Offset(p Pos) (int, bool) {
	for start, line := range c.Lines {
		if line.Line == p.Line && p.Col >= line.Col && p.Col <= line.Col+len(line.Text) {
			return start + p.Col - line.Col, true
		}
	}
	return 0, false
}
