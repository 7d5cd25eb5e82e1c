package report

import (
	"fmt"
	"strings"

	"shout/expect"
	"shout/parser"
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
	alignment *expect.Alignment
	notation  expect.Notation
	code      string
	lines     []Line
}

// diff shows each stream that differs, or the frames of a terminal up to the last that was reached.
func diff(c *expect.Comparison) []Line {
	const legend = " (- expected, + actual):"
	var lines []Line
	hasStreams := c.Notation.Enabled().Stderr
	for _, a := range c.Alignments() {
		if len(lines) >= maxDiff && !hasStreams {
			break
		}
		d := differ{alignment: a, notation: c.Bound(), code: c.Case.Code}
		d.render()
		if a.Input != nil {
			d.addInput()
		}
		switch {
		case !hasStreams:
			lines = append(lines, d.lines...)
		case a.Differs():
			lines = append(lines, titled(streamName(a)+" differs"+legend, d.lines)...)
		}
	}
	if hasStreams {
		return lines
	}
	if c.OutputOK {
		return titled("output:", lines)
	}
	return titled("output differs"+legend, lines)
}

func streamName(a *expect.Alignment) string {
	if a.Stderr {
		return "standard error"
	}
	return "standard output"
}

func (d *differ) render() {
	shown := 0 // expected lines dealt with
	for ops := d.alignment.Ops; len(ops) > 0; {
		if !ops[0].Differs() {
			ops = ops[1:]
			continue
		}
		if len(d.lines) >= maxDiff {
			d.lines = append(d.lines, Line{Style: Aside, Text: "(" + Plural(countDiffering(ops), "more differing line") + ")"})
			return
		}
		n := 1
		for n < len(ops) && ops[n].Differs() {
			n++
		}
		d.context(shown, ops[0].Want, len(d.lines) > 0, true)
		d.change(ops[:n])
		shown = ops[n-1].WantEnd
		ops = ops[n:]
	}
	d.context(shown, len(d.alignment.Want), len(d.lines) > 0, d.alignment.Input != nil)
}

// addInput shows the input that ends a frame, after its prompt if that is written so and has matched.
func (d *differ) addInput() {
	input := Visible(excerpt(d.alignment.Input.Text, 0))
	want := d.alignment.Want
	last := len(d.lines) - 1
	if last >= 0 && d.lines[last].Style == Same && int(want[len(want)-1].Line) == d.alignment.Input.Line {
		d.lines[last].Text += " " + input
	} else {
		d.lines = append(d.lines, Line{Style: Same, Text: input})
	}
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

// context shows the expected lines [from, to) that are near a change or an input, before or after them.
// Where the order is free, no line is near another.
func (d *differ) context(from, to int, changeBefore, changeAfter bool) {
	if d.alignment.Unordered {
		return
	}
	head, tail := from, to
	if changeBefore {
		head = min(from+contextLines, to)
	}
	if changeAfter {
		tail = max(to-contextLines, head)
	}
	if tail-head <= 1 {
		head = tail
	}
	d.same(from, head)
	if head < tail {
		text := "(" + Plural(tail-head, "matching line")
		if changeAfter {
			text += fmt.Sprintf(", then from line %d", d.alignment.Want[tail].Line+1)
		}
		d.lines = append(d.lines, Line{Style: Aside, Text: text + ")"})
	}
	d.same(tail, to)
}

func (d *differ) same(from, to int) {
	for _, want := range d.alignment.Want[from:to] {
		// Without its mark, an optional line would seem to have been printed.
		if want.Optional {
			d.lines = append(d.lines, Line{Style: Same, Text: parser.MarkPrefix + " optional"})
		}
		if want.Repeated {
			d.lines = append(d.lines, Line{Style: Same, Text: parser.MarkPrefix + " repeated"})
		}
		d.lines = append(d.lines, Line{Style: Same, Text: d.prefix() + Visible(excerpt(want.Text, 0))})
	}
}

func (d *differ) prefix() string {
	if d.alignment.Stderr {
		return parser.StderrPrefix
	}
	return ""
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
	d.lines = append(d.lines, lines...)
	if total > len(lines) {
		d.lines = append(d.lines, Line{Style: Aside, Text: "(" + Plural(total-len(lines), noun) + ")"})
	}
}

// pair returns the i-th expected and actual lines of an op, for display. One may be absent.
func (d *differ) pair(op expect.Op, i int) (want, got string) {
	if op.Want+i < op.WantEnd {
		want = d.prefix() + d.alignment.Want[op.Want+i].Text
	}
	if op.Got+i < op.GotEnd {
		got = d.prefix() + d.written(d.alignment.Got.At(op.Got+i))
	}
	same := sharedStart(want, got)
	return escapeHidden(excerpt(want, same), true), escapeHidden(excerpt(got, same), true)
}

// written returns a line of output as a file would have it, but with no pattern to hide what was printed.
func (d *differ) written(line string) string {
	if len(line) > maxWidth {
		return line
	}
	segments := d.notation.Recognize(line, d.code, nil)
	for i, segment := range segments {
		if segment.IsOpen() {
			segments[i] = expect.Segment{Text: segment.Text}
		}
	}
	return d.notation.Write(segments, expect.Target{Stderr: d.alignment.Stderr})
}
