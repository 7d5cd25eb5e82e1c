package update

import (
	"slices"
	"strings"

	"shout/expect"
	"shout/parser"
)

// Preview returns a case's expected lines and status as they are, and as an update would leave them.
func Preview(c *expect.Comparison) (before, after string) {
	statusLine := func(status parser.Status) string {
		if status == 0 || status == parser.AnyStatus {
			return ""
		}
		return "[" + status.String() + "]\n"
	}
	var expected strings.Builder
	for _, want := range c.Alignment().Want {
		expected.WriteString(want.Text + "\n")
	}
	r := rewrite(c, c.Notation)
	return expected.String() + statusLine(c.Case.Status), r.result.String() + statusLine(r.status)
}

// rewriter builds the edits for one case, and the expectation that they leave.
type rewriter struct {
	*parser.Case
	notation expect.Notation
	status   parser.Status
	edits    []parser.LineEdit
	result   strings.Builder
	written  int // lines in result
	total    int // lines that it will have
}

func (r *rewriter) fits(runs []*expect.Comparison) bool {
	c := &parser.Case{Status: r.status}
	if r.written > 0 {
		c.Expected = []parser.Run{{Text: r.result.String()}}
	}
	return !slices.ContainsFunc(runs, func(run *expect.Comparison) bool {
		return !expect.Compare(c, run.Notation, run.Actual).OK()
	})
}

func rewrite(c *expect.Comparison, notation expect.Notation) *rewriter {
	r := &rewriter{Case: c.Case, notation: notation, status: c.Case.Status}
	if !c.StatusOK {
		r.status = parser.Status(c.Status)
	}
	a := c.Alignment()
	for _, op := range a.Ops {
		if op.Kind == expect.Absorb {
			r.total++
		} else {
			r.total += op.GotEnd - op.Got
		}
	}

	next := r.Body // where new lines go: straight after the line before them
	for _, op := range a.Ops {
		if op.Kind == expect.Insert {
			var lines strings.Builder
			for g := op.Got; g < op.GotEnd; g++ {
				lines.WriteString(r.write(notation.Spell(a.Got.At(g), r.Code)))
				lines.WriteByte('\n')
			}
			r.edit(next, next, lines.String())
		}
		for i, want := range a.Want[op.Want:op.WantEnd] {
			line := int(want.Line)
			next = line + 1
			if op.Kind == expect.Delete {
				r.edit(line, next, "")
				continue
			}
			text := want.Text
			// A kept line must not end in a carriage return that a new line ending would claim.
			if op.Kind == expect.Replace || op.Kind == expect.Keep && strings.HasSuffix(want.Text, "\r") {
				text = notation.Spell(a.Got.At(op.Got+i), r.Code)
			}
			if written := r.write(text); written != want.Text {
				r.edit(line, next, written+"\n")
			}
		}
	}
	if !c.StatusOK {
		r.rewriteStatus(next)
	}
	return r
}

// write adds a line to the new expectation, and returns it as it has to be written there.
func (r *rewriter) write(line string) string {
	r.written++
	if first, last := r.written == 1, r.written == r.total; first || last {
		hasStatus := r.status != 0 || r.StatusLine >= 0 && r.Status == 0
		line = r.notation.Fit(line, expect.Place{AfterOpenCommand: first && r.Continues, Last: last, NoStatus: !hasStatus})
	}
	r.result.WriteString(line)
	r.result.WriteByte('\n')
	return line
}

func (r *rewriter) rewriteStatus(next int) {
	text := "[" + r.status.String() + "]\n"
	switch {
	case r.StatusLine < 0:
		r.edit(next, next, text)
	case r.status == 0:
		r.edit(r.StatusLine, r.StatusLine+1, "")
	default:
		r.edit(r.StatusLine, r.StatusLine+1, text)
	}
}

func (r *rewriter) edit(from, to int, text string) {
	r.edits = append(r.edits, parser.LineEdit{From: from, To: to, Text: text})
}
