package expect

import (
	"slices"

	"shout/parser"
)

// HasWildcards reports whether the expectation may match anything but its own text, so that Matched has something to tell.
func (c *Comparison) HasWildcards() bool {
	return slices.ContainsFunc(c.Case.Expected, func(run parser.Run) bool { return len(run.Marks) > 0 || !c.Notation.IsPlain(run.Text) })
}

// Matched returns what a part of an expected line matched, with a text for each actual line that the line
// took. index counts the case's expected lines, and col is a byte of the line. If no wildcard or
// placeholder is there, the texts are whole lines. It reports false if the line did not match.
func (c *Comparison) Matched(index, col int) (texts []string, ok bool) {
	number, written := -1, ""
	for n, text := range c.Case.ExpectedLines() {
		if index == 0 {
			number, written = n, text
			break
		}
		index--
	}
	segment, openIndex := c.segmentAt(written, col)
	if split := c.Notation.Enabled().Split(written); split.Input != "" && col >= split.InputStart {
		return []string{segment.Text}, segment.Kind == Variable
	}
	for _, a := range c.Alignments() {
		w, found := slices.BinarySearchFunc(a.Want, number, func(want Expected, n int) int { return int(want.Line) - n })
		if !found {
			continue
		}
		for taker, line := range a.taken() {
			switch {
			case taker != w:
			case segment.Kind == Variable:
				texts = append(texts, segment.Text)
			case segment.IsOpen() && !a.Want[w].AnyLines:
				parts, _ := a.Want[w].matcher.texts(line)
				texts = append(texts, parts[openIndex])
			default:
				texts = append(texts, line)
			}
		}
		return texts, len(texts) > 0 || a.Want[w].AnyLines || a.Want[w].Optional
	}
	return nil, false
}

// segmentAt returns the wildcard or placeholder at a byte of a written line, and how many open segments come before it.
func (c *Comparison) segmentAt(written string, col int) (segment Segment, openIndex int) {
	notation := c.Bound()
	for piece := range notation.Enabled().Pieces(written) {
		if piece.Kind != parser.Wildcard && piece.Kind != parser.Placeholder {
			continue
		}
		segment = notation.Read(written[piece.Start:piece.End])[0]
		if piece.Start <= col && col < piece.End {
			return segment, openIndex
		}
		if segment.IsOpen() {
			openIndex++
		}
	}
	return Segment{}, 0
}

// Row returns a text that is the same for the runs of one @each row, and differs between rows.
func (c *Comparison) Row() string {
	row := ""
	if transcript, hasNames := c.Notation.(*Transcript); hasNames {
		for _, name := range transcript.options.RowNames {
			row += name + "=" + transcript.options.Values[name] + "\x00"
		}
	}
	return row
}

// Value is what a variable of @each or @var stood for.
type Value struct {
	Name, Text string
	// Unset is set for a variable that had no value, and so matched nothing.
	Unset bool
}

// Values returns the variables of @each and @var that the differing lines name.
func (c *Comparison) Values() []Value {
	transcript, hasNames := c.Bound().(*Transcript)
	if c.OutputOK || !hasNames {
		return nil
	}
	var values []Value
	for _, want := range c.UnmatchedLines() {
		if want.matcher == nil {
			continue
		}
		for _, segment := range transcript.Read(want.Text) {
			isOwn := slices.Contains(transcript.options.RowNames, segment.Name) || slices.Contains(transcript.notations.Declared, segment.Name)
			value := Value{Name: segment.Name, Text: segment.Text, Unset: segment.Kind == Unset}
			if isOwn && !segment.IsOpen() && !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	return values
}
