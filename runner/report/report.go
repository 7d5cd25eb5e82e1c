// Package report turns a run's events into text, for people and for tools.
package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"shout/project/source"
	"shout/runner/event"
)

// Reporter writes a report as events arrive.
type Reporter interface {
	// Event is called with one event at a time.
	Event(event.Event)
	// Close ends the report, with or without a summary.
	Close()
}

// Output is where a report goes.
type Output struct {
	// Writer's owner watches for errors; reporters carry on regardless.
	io.Writer
	// Dir is the directory that file names are relative to.
	Dir string
	// Files is how many files the run has.
	Files int
	// Width returns a terminal's width. It is nil for anything else.
	Width func() int
	Color bool
	// Quiet holds all output to the end, so that it does not mix with a verbose log.
	Quiet bool
}

// Formats are the kinds of report, by name.
var Formats = map[string]func(Output) Reporter{"pretty": newPretty, "json": newJSON, "tap": newTAP, "junit": newJUnit}

func (o Output) print(text string) { _, _ = io.WriteString(o, text) }

// where returns "path:line" for a result, or just the path for a whole file.
func (o Output) where(r *event.Result) string {
	if r.Step == nil || r.Verdict == event.Skipped {
		return Visible(r.File.Name)
	}
	return fmt.Sprintf("%s:%d", Visible(source.Name(o.Dir, r.Step.Path)), r.Step.Line+1)
}

// context returns what tells a result from others of its command: its section, row or test file.
func context(r *event.Result) string {
	var parts []string
	if r.Step != nil && r.Step.Via >= 0 && r.Verdict != event.Skipped {
		parts = append(parts, "setup of "+r.File.Name)
	} else if r.Step != nil && r.Step.Section != "" {
		parts = append(parts, r.Step.Section)
	}
	if r.Row != "" {
		parts = append(parts, "@each "+r.Row)
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + clip(Visible(strings.Join(parts, ", ")), maxWidth) + ")"
}

// name returns one line that identifies a test.
func (o Output) name(r *event.Result) string {
	name := o.where(r) + context(r)
	if r.Step != nil && r.Verdict != event.Skipped {
		name += " $ " + FirstLine(r.Step.Code, 120)
	}
	return name
}

// warning returns a warning's first line.
func (o Output) warning(w *event.Warning) string {
	if w.File == nil {
		return Visible(w.Message)
	}
	r := &event.Result{File: w.File, Step: w.Step, Row: w.Row}
	return o.where(r) + context(r) + ": " + Visible(w.Message)
}

// Count returns the counts of a summary, such as "12 passed, 1 failed".
func Count(counts [event.Verdicts]int) string {
	text := fmt.Sprintf("%d passed", counts[event.Passed])
	for verdict := event.Passed + 1; verdict < event.Verdicts; verdict++ {
		if counts[verdict] > 0 {
			text += fmt.Sprintf(", %d %s", counts[verdict], verdict)
		}
	}
	return text
}

// Duration returns a time to the precision that a person wants.
func Duration(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "<1ms"
	case d < time.Second:
		return d.Round(time.Millisecond).String()
	case d < time.Minute:
		return d.Round(100 * time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}

// fileNotes says what a file's run left on the disk.
func fileNotes(e *event.FileEnd) []string {
	var notes []string
	if e.Rewritten {
		notes = append(notes, "updated "+Visible(e.File.Name))
	}
	for _, dir := range e.Kept {
		notes = append(notes, "kept "+Visible(dir)+" for "+Visible(e.File.Name))
	}
	return notes
}

// unstarted says why files were left out, or returns "".
func unstarted(s *event.Summary) string {
	switch {
	case s.Interrupted && s.Unstarted == 0:
		return "interrupted"
	case s.Interrupted:
		return "interrupted; " + Plural(s.Unstarted, "file") + " not started"
	case s.Unstarted > 0:
		return "stopped at the first failure; " + Plural(s.Unstarted, "file") + " not started"
	}
	return ""
}

// Plural returns a number and its noun.
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// inOrder runs each file's actions in file order, however files interleave.
// Actions hold finished text, not results, which may be 64 MiB each.
type inOrder struct {
	next    int
	waiting map[int][]func()
	ended   map[int]bool
}

func newInOrder() inOrder { return inOrder{waiting: map[int][]func(){}, ended: map[int]bool{}} }

func (o *inOrder) do(file *event.File, action func()) {
	if file == nil || file.Index == o.next {
		action()
	} else {
		o.waiting[file.Index] = append(o.waiting[file.Index], action)
	}
}

func (o *inOrder) end(file *event.File) {
	for o.ended[file.Index] = true; o.ended[o.next]; {
		delete(o.ended, o.next)
		o.next++
		for _, action := range o.waiting[o.next] {
			action()
		}
		delete(o.waiting, o.next)
	}
}
