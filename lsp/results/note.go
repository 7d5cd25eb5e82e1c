package results

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"shout/expect"
	"shout/expect/update"
	"shout/parser"
	"shout/project/places"
	"shout/project/plan"
	"shout/runner/event"
	"shout/runner/report"
)

// The codes of notes.
const (
	CodeFailed   = "failed"
	CodeSkipped  = "skipped"
	CodeTeardown = "teardown"
)

// Note is something to show on a line: a failure, a skip or a teardown's warning.
type Note struct {
	Code string
	// Headline is one line, and Detail the lines that follow it.
	Headline, Detail string
	// Offset is the note's line, counted from its entry's first.
	Offset int
	// Related is the line of a setup file that the note is about.
	Related *parser.Location
	// Places are the lines of files that a failure's output names, as in a traceback.
	Places []Place

	ranAt      int
	comparison *expect.Comparison
}

// Place is a line of a file, and the line of output that names it.
type Place struct {
	Path string
	Line int
	Text string
}

// maxPlaceText is how much of a line of output a Place shows.
const maxPlaceText = 200

func findPlaces(output string, roots []string) []Place {
	var all []Place
	for _, found := range places.Find(output, roots, nil) {
		lineStart := strings.LastIndexByte(output[:found.Start], '\n') + 1
		place := Place{Path: found.Path, Line: found.Range.Start.Line}
		if !slices.ContainsFunc(all, func(known Place) bool { return known.Path == place.Path && known.Line == place.Line }) {
			line, _, _ := strings.Cut(output[lineStart:], "\n")
			place.Text = report.FirstLine(strings.TrimSpace(line), maxPlaceText)
			all = append(all, place)
		}
	}
	return all
}

// Message returns the note's whole text.
func (n *Note) Message() string { return strings.TrimRight(n.Headline+"\n"+n.Detail, "\n") }

// RanAt returns the note's line in the file as it ran.
func (n *Note) RanAt() int { return n.ranAt + n.Offset }

func noteOn(step *plan.Step, row, code, headline string, detail []report.Line) *Note {
	if row != "" {
		headline += " (@each " + report.Visible(row) + ")"
	}
	// A detail that only repeats the headline adds nothing.
	if len(detail) > 0 && strings.Contains(headline, detail[0].Text) {
		detail = detail[1:]
	}
	n := &Note{Code: code, Headline: headline, Detail: report.Text("", detail)}
	switch {
	case step == nil:
	case step.Via == plan.OwnFile:
		n.ranAt = step.Line
	default:
		n.Related = &parser.Location{Path: step.Path, Range: parser.Span(step.Line, 0, 0)}
		if step.Via != plan.ViaProject {
			n.ranAt = step.Via
		}
	}
	return n
}

// Explain returns the note for a result, or nil if it passed. A relative path in the output is looked for
// in the roots. It aligns the output, which may take a while, so it is best called with no lock held.
func Explain(r *event.Result, roots []string) *Note {
	switch r.Verdict {
	case event.Skipped:
		return noteOn(r.Step, r.Row, CodeSkipped, "skipped: "+report.Headline(r), nil)
	case event.NotRun:
		return noteOn(r.Step, r.Row, CodeFailed, "not run: "+report.Headline(r), nil)
	case event.Failed:
	default:
		return nil
	}
	n := noteOn(r.Step, r.Row, CodeFailed, report.Headline(r), report.Detail(r))
	n.Places = findPlaces(r.Output, roots)
	if r.Comparison != nil {
		n.Places = append(n.Places, findPlaces(r.Comparison.Stderr, roots)...)
	}
	if circumstances := report.Circumstances(r); circumstances != "" {
		n.Headline += " (" + circumstances + ")"
	}
	if n.Related != nil {
		n.Headline = fmt.Sprintf("setup failed at %s:%d: %s", report.Visible(filepath.Base(r.Step.Path)), r.Step.Line+1, n.Headline)
		n.Detail = "$ " + report.FirstLine(r.Step.Code, 200) + "\n" + n.Detail
	}
	if len(r.Problems) > 0 {
		n.ranAt = r.Problems[0].Range.Start.Line
	} else if !r.WholeFile {
		n.comparison = r.Comparison
		n.Offset = report.FailureLine(&r.Step.Case, r.Comparison) - r.Step.Line
	}
	return n
}

// ExplainWarning returns the note for a teardown's warning.
func ExplainWarning(w *event.Warning) *Note {
	return noteOn(w.Step, w.Row, CodeTeardown, report.Visible(w.Message), report.Tail(w.Output))
}

// maxSide is the most bytes of either side of a diff view.
const maxSide = 1 << 20

// Sides returns a failure's expectation as it is and as accepting it would leave it.
// Lines that matched a wildcard are the same in both. With a mismatch, they hold for all its rows.
func (n *Note) Sides(mismatch *Mismatch) (expected, actual string, ok bool) {
	if n.comparison == nil {
		return "", "", false
	}
	cut := func(text string) string {
		if len(text) > maxSide {
			text = text[:strings.LastIndexByte(text[:maxSide], '\n')+1] + "…\n"
		}
		return strings.ToValidUTF8(text, "\ufffd")
	}
	if mismatch != nil {
		expected, actual = mismatch.Command.Preview()
	} else {
		expected, actual = update.Preview(n.comparison)
	}
	return cut(expected), cut(actual), true
}
