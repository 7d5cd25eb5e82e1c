package report

import (
	"fmt"
	"slices"
	"strings"

	"shout/expect"
	"shout/parser"
	"shout/runner/event"
)

// headlineWidth is the most bytes of each line that a headline quotes.
const headlineWidth = 120

// firstDifference returns the first op that differs, and its alignment. That is nil if the output does not differ.
func firstDifference(c *expect.Comparison) (*expect.Alignment, expect.Op) {
	if c == nil || c.OutputOK {
		return nil, expect.Op{}
	}
	for _, a := range c.Alignments() {
		if i := slices.IndexFunc(a.Ops, expect.Op.Differs); i >= 0 {
			return a, a.Ops[i]
		}
	}
	return nil, expect.Op{}
}

// Headline says in one line what was expected of a result and what came.
func Headline(r *event.Result) string {
	c := r.Comparison
	switch {
	case len(r.Problems) > 0:
		return Visible(r.Problems[0].Message)
	case c == nil || c.OK() || c.CutShort && c.OutputOK:
		return Visible(r.Reason)
	}
	var parts []string
	if len(c.Case.Stray) > 0 {
		parts = append(parts, "this line is indented like output, but does not follow its command")
	}
	if a, op := firstDifference(c); a != nil {
		parts = append(parts, difference(c, a, op))
	} else if c.Unsent != nil {
		parts = append(parts, "the command ended before this input")
	}
	if !c.StatusOK {
		parts = append(parts, statuses(c))
	}
	return strings.Join(parts, "; ")
}

// difference quotes the two lines at the place where the sides part, as they are printed.
func difference(c *expect.Comparison, a *expect.Alignment, op expect.Op) string {
	var want, got string
	if op.Want < len(a.Want) {
		want = asPrinted(c.Bound(), a.Want[op.Want].Text)
	}
	if op.Got < a.Got.Len() {
		got = a.Got.At(op.Got)
	}
	wantAt, gotAt := firstDiffering(want, got)
	want = quoteOrEnd(clipAround(want, wantAt, headlineWidth), op.Want, len(a.Want))
	got = quoteOrEnd(clipAround(got, gotAt, headlineWidth), op.Got, a.Got.Len())
	text := fmt.Sprintf("expected %s, got %s", want, got)
	switch {
	case a.Unordered && op.Kind == expect.Delete:
		text = "missing " + want
	case a.Unordered && op.Kind == expect.Insert:
		text = "unexpected " + got
	}
	if c.Notation.Enabled().Stderr {
		return streamName(a) + ": " + text
	}
	return text
}

// firstDiffering returns the offset in each line at which they differ. After a wildcard,
// it goes by their ends, since the two have no offset in common there.
func firstDiffering(want, got string) (wantAt, gotAt int) {
	same := sharedStart(want, got)
	if !strings.HasPrefix(want[same:], parser.Ellipsis) && !strings.HasPrefix(want[same:], "$") {
		return same, same
	}
	wantAt, gotAt = len(want), len(got)
	for wantAt > same && gotAt > same && want[wantAt-1] == got[gotAt-1] {
		wantAt--
		gotAt--
	}
	return wantAt, gotAt
}

// asPrinted returns an expected line without its escapes, and with the values of its variables.
func asPrinted(notation expect.Notation, line string) string {
	var text strings.Builder
	for _, segment := range notation.Read(line) {
		switch segment.Kind {
		case expect.Literal, expect.Variable:
			text.WriteString(segment.Text)
		case expect.Regexp:
			return line
		case expect.Wildcard:
			text.WriteString(parser.Ellipsis)
		default:
			text.WriteString("$" + segment.Name)
		}
	}
	return text.String()
}

func quoteOrEnd(line string, index, count int) string {
	switch {
	case count == 0:
		return "no output"
	case index == count:
		return "no more output"
	}
	return `"` + escapeHidden(line, true) + `"`
}

// FailureLine returns the first line of a case that differs from what happened, or else the command's.
// c is the comparison made with that case, wherever its lines stood then, and may be nil.
func FailureLine(now *parser.Case, c *expect.Comparison) int {
	if c == nil {
		return now.Line
	}
	if len(now.Stray) > 0 {
		return now.Stray[0].Line
	}
	then := -1
	switch a, op := firstDifference(c); {
	case a != nil && op.Want < len(a.Want):
		then = int(a.Want[op.Want].Line)
	case a != nil && a.Input != nil:
		then = a.Input.Line
	case a != nil && len(c.Alignments()) > 1 && c.Notation.Enabled().Terminal:
		// The last frame has more than was expected, which is what the last input brought.
		then = c.Alignments()[len(c.Alignments())-2].Input.Line
	case a != nil:
	case c.Unsent != nil:
		then = c.Unsent.Line
	case !c.StatusOK && now.StatusLine >= 0:
		return now.StatusLine
	}
	if line, ok := now.ExpectedLine(c.Case.ExpectedIndex(then)); ok {
		return line
	}
	return now.Line
}
