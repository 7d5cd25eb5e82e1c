package report

import (
	"fmt"
	"strings"

	"shout/expect"
)

// How much of a diff is shown.
const (
	contextLines = 3
	maxPerSide   = 40  // of one change
	maxDiff      = 200 // in all
)

// Style says what a line of a report is.
type Style uint8

// The styles.
const (
	Note Style = iota
	Aside
	Prompt
	Same
	Removed
	Added
)

// Line is one line about a failure, safe to print.
type Line struct {
	Style Style
	Text  string
	// Other is the line that a changed line replaces or is replaced by, if any.
	Other string
}

func (l Line) String() string {
	return [...]string{Same: "  ", Removed: "- ", Added: "+ "}[l.Style] + l.Text
}

// Text joins lines, each with a prefix and a newline.
func Text(prefix string, lines []Line) string {
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(strings.TrimRight(prefix+line.String(), " "))
		out.WriteByte('\n')
	}
	return out.String()
}

// differ renders an alignment. Actual lines are shown as an update would write them.
type differ struct {
	*expect.Comparison
	*expect.Alignment
	lines []Line
}

func diff(c *expect.Comparison) []Line {
	d := differ{Comparison: c, Alignment: c.Alignment()}
	shown := 0 // expected lines dealt with
	for ops := d.Ops; len(ops) > 0; {
		if !ops[0].Differs() {
			ops = ops[1:]
			continue
		}
		if len(d.lines) >= maxDiff {
			return append(d.lines, Line{Style: Aside, Text: "(" + Plural(countDiffering(ops), "more differing line") + ")"})
		}
		n := 1
		for n < len(ops) && ops[n].Differs() {
			n++
		}
		d.context(shown, ops[0].Want, len(d.lines) > 0, true)
		d.change(ops[:n])
		shown, ops = ops[n-1].WantEnd, ops[n:]
	}
	d.context(shown, len(d.Want), true, false)
	return d.lines
}

func countDiffering(ops []expect.Op) int {
	n := 0
	for _, op := range ops {
		if op.Differs() {
			n += op.WantEnd - op.Want + op.GotEnd - op.Got
		}
	}
	return n
}

// context shows the expected lines [from, to) that are near a change before or after them.
func (d *differ) context(from, to int, changeBefore, changeAfter bool) {
	head, tail := from, to
	if changeBefore {
		head = min(from+contextLines, to)
	}
	if changeAfter {
		tail = max(to-contextLines, head)
	}
	for w := from; w < to; w++ {
		if w == head && tail-head > 1 {
			text := "(" + Plural(tail-head, "matching line")
			if w = tail - 1; changeAfter {
				text += fmt.Sprintf(", then from line %d", d.Want[tail].Line+1)
			}
			d.lines = append(d.lines, Line{Style: Aside, Text: text + ")"})
		} else {
			d.lines = append(d.lines, Line{Style: Same, Text: Visible(excerpt(d.Want[w].Text, 0))})
		}
	}
}

// change shows neighbouring differences: all that was expected, then all that came.
func (d *differ) change(ops []expect.Op) {
	var removed, added []Line
	for _, op := range ops {
		for i := 0; op.Want+i < op.WantEnd && len(removed) < maxPerSide; i++ {
			want, got := d.pair(op, i)
			removed = append(removed, Line{Removed, want, got})
		}
		for i := 0; op.Got+i < op.GotEnd && len(added) < maxPerSide; i++ {
			want, got := d.pair(op, i)
			added = append(added, Line{Added, got, want})
		}
	}
	first, last := ops[0], ops[len(ops)-1]
	d.side(removed, last.WantEnd-first.Want, "more expected line")
	d.side(added, last.GotEnd-first.Got, "more actual line")
}

func (d *differ) side(lines []Line, total int, noun string) {
	if d.lines = append(d.lines, lines...); total > len(lines) {
		d.lines = append(d.lines, Line{Style: Aside, Text: "(" + Plural(total-len(lines), noun) + ")"})
	}
}

// pair returns the i-th expected and actual lines of an op, for display. One may be absent.
func (d *differ) pair(op expect.Op, i int) (want, got string) {
	if op.Want+i < op.WantEnd {
		want = d.Want[op.Want+i].Text
	}
	if op.Got+i < op.GotEnd {
		got = d.Got.At(op.Got + i)
	}
	if got != "" && len(got) <= maxWidth {
		got = d.Notation.Spell(got, d.Case.Code)
	}
	same := 0
	for same < len(want) && same < len(got) && want[same] == got[same] {
		same++
	}
	return spellOut(excerpt(want, same), true), spellOut(excerpt(got, same), true)
}
