package update

import (
	"slices"
	"strings"

	"shout/expect"
	"shout/parser"
)

// isNew is the origin of a line that the file does not have yet.
const isNew = -1

// line is an expected line of a draft.
type line struct {
	// text may be many new lines, with newlines between them, which takes far less memory than one line for each.
	text string
	// origin is the number of the file's line that this one keeps or replaces.
	origin             int32
	optional, repeated bool
}

func lineOf(want *expect.Expected) line {
	return line{text: want.Text, origin: want.Line, optional: want.Optional, repeated: want.Repeated}
}

// marks returns the names of the line's marks.
func (l line) marks() []string {
	var names []string
	if l.optional {
		names = append(names, "optional")
	}
	if l.repeated {
		names = append(names, "repeated")
	}
	return names
}

// part is the lines of one stream or frame, without their "2> " and their input.
type part struct {
	// old is the alignment that the part was made from.
	old   *expect.Alignment
	lines []line
}

// draft is a new expectation for a case.
type draft struct {
	old       *parser.Case
	notation  expect.Notation
	parts     []part
	status    parser.Status
	unordered bool
}

// newDraft returns a draft for the case of a run that has its parts, and none of their lines.
func newDraft(run *expect.Comparison) *draft {
	d := &draft{old: run.Case, notation: run.Notation, status: run.Case.Status, unordered: run.Case.Unordered()}
	for _, a := range run.Alignments() {
		d.parts = append(d.parts, part{old: a})
	}
	return d
}

func (d *draft) target(p *part) expect.Target {
	return expect.Target{Stderr: p.old.Stderr, Forbidden: d.old.Forbidden}
}

// separated returns a copy of the draft in which each line is one line.
func (d *draft) separated() *draft {
	other := *d
	other.parts = make([]part, len(d.parts))
	for i, p := range d.parts {
		other.parts[i].old = p.old
		for _, l := range p.lines {
			for text := range strings.SplitSeq(l.text, "\n") {
				l.text = text
				other.parts[i].lines = append(other.parts[i].lines, l)
			}
		}
	}
	return &other
}

// texts returns the set of the draft's lines.
func (d *draft) texts() map[string]bool {
	texts := map[string]bool{}
	for _, p := range d.parts {
		for _, l := range p.lines {
			for text := range strings.SplitSeq(l.text, "\n") {
				texts[text] = true
			}
		}
	}
	return texts
}

func (d *draft) fits(runs []*expect.Comparison) bool {
	c := d.asCase()
	return !slices.ContainsFunc(runs, func(run *expect.Comparison) bool { return fails(expect.Compare(c, run.Notation, run.Actual)) })
}

// asCase returns the case as it would be read after the edits, but for the numbers of its lines.
func (d *draft) asCase() *parser.Case {
	c := &parser.Case{Code: d.old.Code, Status: d.status, StatusLine: -1}
	if d.unordered {
		c.Marks = []parser.Mark{markNamed("unordered")}
	}
	number := 0
	for rows := d.layOut(); len(rows) > 0; {
		n := 1
		for n < len(rows) && !rows[n].optional && !rows[n].repeated {
			n++
		}
		run := parser.Run{Line: number, Text: joinTexts(rows[:n])}
		for _, name := range rows[0].marks() {
			run.Marks = append(run.Marks, markNamed(name))
		}
		c.Expected = append(c.Expected, run)
		number += strings.Count(run.Text, "\n")
		rows = rows[n:]
	}
	return c
}

func joinTexts(lines []line) string {
	size := 0
	for _, l := range lines {
		size += len(l.text) + 1
	}
	var text strings.Builder
	text.Grow(size)
	for _, l := range lines {
		text.WriteString(l.text)
		text.WriteByte('\n')
	}
	return text.String()
}

func markNamed(name string) parser.Mark {
	i := slices.IndexFunc(parser.Marks, func(spec parser.MarkSpec) bool { return spec.Name == name })
	return parser.Mark{MarkSpec: &parser.Marks[i]}
}

// show returns the expectation of a case, with the marks that bear on it and its status.
func show(c *parser.Case) string {
	var text strings.Builder
	if c.Unordered() {
		text.WriteString(markNamed("unordered").String() + "\n")
	}
	for _, run := range c.Expected {
		for _, mark := range run.Marks {
			text.WriteString(mark.String() + "\n")
		}
		for _, written := range run.Lines() {
			text.WriteString(written)
			text.WriteByte('\n')
		}
	}
	if c.Status != 0 && c.Status != parser.AnyStatus {
		text.WriteString(statusLine(c.Status))
	}
	return text.String()
}

func statusLine(status parser.Status) string { return "[" + status.String() + "]\n" }
