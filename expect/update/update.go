// Package update works out the edits that make expectations fit what happened.
// The command line applies them to a file; the server sends them to the editor.
package update

import (
	"errors"
	"slices"
	"strings"

	"shout/expect"
	"shout/parser"
)

// Edits returns the edits, in order, after which a case passes in each of its
// runs. It takes a run for every one of the file's @each rows.
func Edits(runs []*expect.Comparison, rows int) ([]parser.Edit, error) {
	if len(runs) < rows {
		return nil, errors.New("the command did not finish in every @each row")
	}
	failed := slices.IndexFunc(runs, func(c *expect.Comparison) bool { return !c.OK() })
	if failed < 0 {
		return nil, nil
	}
	if len(runs) == 1 {
		return rewrite(runs[0], runs[0].Notation).edits, nil
	}
	for _, run := range runs[failed:] {
		notations := []expect.Notation{run.Notation}
		if t, ok := run.Notation.(*expect.Transcript); ok {
			notations = append(notations, t.NamingVariables(false), t.NamingVariables(true))
		}
		for _, notation := range notations {
			if r := rewrite(run, notation); r.fits(runs) {
				return r.edits, nil
			}
		}
	}
	return nil, errors.New("no one expectation fits every @each row")
}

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
	edits    []parser.Edit
	result   strings.Builder
	written  int // lines in result
	total    int // lines that it will have
}

func (r *rewriter) fits(runs []*expect.Comparison) bool {
	c := &parser.Case{Status: r.status}
	if r.written > 0 {
		c.Expected = []parser.Run{{Source: r.result.String()}}
	}
	return !slices.ContainsFunc(runs, func(run *expect.Comparison) bool {
		return !expect.Compare(c, run.Notation, run.Output, run.Status).OK()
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
				lines.WriteString(r.Indent)
				lines.WriteString(r.write(notation.Spell(a.Got.At(g), r.Code)))
				lines.WriteString(r.Newline)
			}
			r.insert(next, lines.String())
		}
		for i, want := range a.Want[op.Want:op.WantEnd] {
			line := int(want.Line)
			switch {
			case op.Kind == expect.Delete:
				r.delete(line)
			case op.Kind == expect.Replace && r.isDetached(line):
				r.insert(next, r.Indent+r.write(notation.Spell(a.Got.At(op.Got+i), r.Code))+r.Newline)
				r.delete(line)
			case op.Kind == expect.Replace, op.Kind == expect.Keep && strings.HasSuffix(want.Text, "\r"):
				// A kept line must not end in a carriage return that a new line ending would claim.
				r.replace(line, want.Text, r.write(notation.Spell(a.Got.At(op.Got+i), r.Code)))
			default:
				r.replace(line, want.Text, r.write(want.Text))
			}
			if !r.isDetached(line) {
				next = line + 1
			}
		}
	}
	if !c.StatusOK {
		r.rewriteStatus(next)
	}
	slices.SortStableFunc(r.edits, func(a, b parser.Edit) int { return a.Range.Start.Line - b.Range.Start.Line })
	r.endWithoutNewline()
	return r
}

func (r *rewriter) isDetached(line int) bool {
	last := len(r.Expected) - 1
	return r.Expected[last].Detached &&
		line >= r.Expected[slices.IndexFunc(r.Expected, func(run parser.Run) bool { return run.Detached })].Line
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
	text := "[" + r.status.String() + "]"
	switch {
	case r.StatusLine < 0:
		r.insert(next, text+r.Newline)
	case r.status == 0:
		r.delete(r.StatusLine)
	default:
		r.replace(r.StatusLine, r.StatusText, text)
	}
}

func (r *rewriter) insert(line int, text string) {
	if last := len(r.edits) - 1; last >= 0 && r.edits[last].Range.End == (parser.Pos{Line: line}) {
		r.edits[last].Text += text
		return
	}
	r.edits = append(r.edits, parser.Edit{Range: parser.Span(line, 0, 0), Text: text})
}

func (r *rewriter) delete(line int) {
	start, end := parser.Pos{Line: line}, parser.Pos{Line: line + 1}
	if last := len(r.edits) - 1; last >= 0 && r.edits[last].Range.End == start {
		r.edits[last].Range.End = end
		return
	}
	r.edits = append(r.edits, parser.Edit{Range: parser.Range{Start: start, End: end}})
}

func (r *rewriter) replace(line int, old, text string) {
	if text != old {
		r.edits = append(r.edits, parser.Edit{Range: parser.Span(line, len(r.Indent), len(r.Indent)+len(old)), Text: text})
	}
}

// endWithoutNewline corrects the last edit when it reaches past a last line that has no ending.
func (r *rewriter) endWithoutNewline() {
	if r.Unterminated == nil || len(r.edits) == 0 {
		return
	}
	last := &r.edits[len(r.edits)-1]
	if last.Range.End.Line <= r.Unterminated.Line {
		return
	}
	last.Range.End, last.Text = *r.Unterminated, strings.TrimSuffix(last.Text, r.Newline)
	if r.Unterminated.Before(last.Range.Start) {
		last.Range.Start, last.Text = *r.Unterminated, r.Newline+last.Text
	}
}
