// Package report turns a run's events into text, for people and for tools.
package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"shout/parser"
	"shout/project/plan"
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
	Writer io.Writer
	// Log, if set, gets each command as it starts. The report for people then waits for the end, so that the two do not mix.
	Log io.Writer
	// Dir is the directory that file names are relative to.
	Dir string
	// Files is how many files the run has.
	Files int
	// Width returns a terminal's width. It is nil for anything else.
	Width func() int
	Color bool
}

// Formats are the kinds of report, by name.
var Formats = map[string]func(Output) Reporter{
	"pretty": func(out Output) Reporter { return logged(out, newPretty(out)) },
	"json":   func(out Output) Reporter { return logged(out, newJSON(out)) },
	"tap":    func(out Output) Reporter { return logged(out, newTAP(out)) },
	"junit":  func(out Output) Reporter { return logged(out, newJUnit(out)) },
	"github": func(out Output) Reporter { return logged(withoutCommands(out), newGitHub(out)) },
}

// logger prints each command as it starts, besides writing a report.
type logger struct {
	out    Output
	report Reporter
}

func logged(out Output, report Reporter) Reporter {
	if out.Log == nil {
		return report
	}
	out.Writer = out.Log
	return &logger{out, report}
}

func (l *logger) Event(e event.Event) {
	switch e := e.(type) {
	case *event.HookStart:
		l.log(Visible(source.Name(l.out.Dir, e.Path))+": "+e.Name, &plan.Step{Case: parser.Case{Code: e.Code}})
	case *event.CommandStart:
		l.log(l.out.position(e.File, e.Step), e.Step)
	}
	l.report.Event(e)
}

func (l *logger) log(position string, step *plan.Step) {
	l.out.print(position + ": " + strings.TrimSpace(Text("  ", command(step))) + "\n")
}

func (l *logger) Close() { l.report.Close() }

func (o Output) print(text string) {
	if text != "" {
		_, _ = io.WriteString(o.Writer, text)
	}
}

// position returns "path:line" for a command, or without one the path of the file.
func (o Output) position(file *event.File, step *plan.Step) string {
	if step == nil {
		return Visible(file.Name)
	}
	return fmt.Sprintf("%s:%d", Visible(source.Name(o.Dir, step.Path)), step.Line+1)
}

// Location returns the file and the zero-based line at which to look for the cause of a failure.
func Location(r *event.Result) (path string, line int) {
	switch {
	case len(r.Problems) > 0:
		return r.File.Path, r.Problems[0].Range.Start.Line
	case r.Step != nil:
		return r.Step.Path, FailureLine(&r.Step.Case, r.Comparison)
	}
	return r.File.Path, 0
}

// subject returns the command that a result is about. A skipped file is about none.
func subject(r *event.Result) *plan.Step {
	if r.WholeFile && r.Verdict == event.Skipped {
		return nil
	}
	return r.Step
}

// qualifier returns, in brackets, what tells a run of a command from others: its section, row or test file.
func qualifier(file *event.File, step *plan.Step, row string) string {
	var parts []string
	switch {
	case step == nil:
	case step.Path != file.Path:
		parts = append(parts, "setup of "+file.Name)
	case step.Section != "":
		parts = append(parts, step.Section)
	}
	if row != "" {
		parts = append(parts, "@each "+row)
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + clip(Visible(strings.Join(parts, ", ")), maxWidth) + ")"
}

// title returns a result's position and qualifier.
func (o Output) title(r *event.Result) string {
	return o.position(r.File, subject(r)) + qualifier(r.File, subject(r), r.Row)
}

// warning returns a warning's first line.
func (o Output) warning(w *event.Warning) string {
	if w.File == nil {
		return Visible(w.Message)
	}
	return o.position(w.File, w.Step) + qualifier(w.File, w.Step, w.Row) + ": " + Visible(w.Message)
}

// Circumstances says in which of its runs a command failed, or returns "" if it ran only once.
func Circumstances(r *event.Result) string {
	if r.Runs < 2 || r.Failures == 0 {
		return ""
	}
	verdict := "failed"
	if r.Verdict == event.NotRun {
		verdict = "not run"
	}
	text := fmt.Sprintf("%s in %d of %d runs", verdict, r.Failures, r.Runs)
	if r.Case != "" {
		text += fmt.Sprintf(`, first in the case "%s"`, clip(Visible(r.Case), maxWidth))
	}
	return text
}

// explanation is all that there is to say of a result, apart from its command.
func explanation(r *event.Result) []Line {
	var lines []Line
	if text := Circumstances(r); text != "" {
		lines = append(lines, Line{Text: text})
	}
	lines = append(lines, Detail(r)...)
	return append(lines, updateNotes(r)...)
}

func updateNotes(r *event.Result) []Line {
	var lines []Line
	for _, text := range r.Notes {
		lines = append(lines, Line{Text: "note: " + Visible(text)})
	}
	return lines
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
func (o Output) unstarted(s *event.Summary) string {
	switch {
	case s.Interrupted && s.Unstarted == 0:
		return "interrupted"
	case s.Interrupted:
		return "interrupted; " + Plural(s.Unstarted, "file") + " not started"
	case s.Unstarted > 0 && s.Unstarted == o.Files:
		return `"before" failed; ` + Plural(s.Unstarted, "file") + " not started"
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
