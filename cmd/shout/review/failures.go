package review

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"shout/expect/update"
	"shout/parser"
	"shout/project/plan"
	"shout/project/source"
	"shout/runner/event"
)

// Failures holds what failed in the latest run of each file. The zero value is empty.
type Failures struct {
	files map[string]*file
}

// file is one run of a file, and what has been accepted of it since.
type file struct {
	event    *event.File
	failures []*failure
	byStep   map[*plan.Step]*failure
	notRun   int
	// complete is set if the run covered the whole file.
	complete bool

	// plan is nil if nothing in the file can be accepted.
	plan *plan.Plan
	// saved is what the disk should hold: the text that ran, with what has been accepted.
	saved  source.Text
	shifts []shift
	// capturing is the first accepted command that now captures a variable which its run did not.
	capturing *failure
}

// failure is a command that failed, or a file that failed before its first command.
type failure struct {
	// result is the first that failed, and rows counts them all.
	result *event.Result
	rows   int
	// command is nil for a failure that no expectation could mend.
	command *update.Command
	// accepted is the command, or its wildcard form, once that is in the file.
	accepted *update.Command
}

// Event takes in the events of a run that asked for mismatches.
func (f *Failures) Event(e event.Event) {
	switch e := e.(type) {
	case *event.HookStart:
		if e.Name == "before" {
			f.Forget(e.Path)
		}
	case *event.FileStart:
		if f.files == nil {
			f.files = map[string]*file{}
		}
		f.files[e.File.Path] = &file{event: e.File, byStep: map[*plan.Step]*failure{}}
	case *event.Result:
		f.files[e.File.Path].add(e)
	case *event.Mismatch:
		run := f.files[e.File.Path]
		if failed := run.byStep[e.Step]; failed != nil && e.Plan.Format.Expectations {
			failed.command = e.Command
			run.plan = e.Plan
			run.saved = e.Plan.Text
		}
	case *event.FileEnd:
		run := f.files[e.File.Path]
		run.complete = e.Complete
		slices.SortStableFunc(run.failures, func(a, b *failure) int { return a.line() - b.line() })
		if run.mended() {
			f.Forget(e.File.Path)
		}
	}
}

func (f *file) add(r *event.Result) {
	switch {
	case r.Verdict == event.NotRun:
		f.notRun++
	case r.Verdict != event.Failed:
	case f.byStep[r.Step] != nil:
		f.byStep[r.Step].rows++
	default:
		f.byStep[r.Step] = &failure{result: r, rows: 1}
		f.failures = append(f.failures, f.byStep[r.Step])
	}
}

// Forget drops the failures of a file.
func (f *Failures) Forget(path string) { delete(f.files, path) }

// Has reports whether a file has a failure left.
func (f *Failures) Has(path string) bool { return f.files[path] != nil }

// Files returns the files that have a failure left, in order.
func (f *Failures) Files() []*event.File {
	var all []*event.File
	for _, run := range f.inOrder() {
		all = append(all, run.event)
	}
	return all
}

func (f *Failures) inOrder() []*file {
	return slices.SortedFunc(maps.Values(f.files), func(a, b *file) int {
		return cmp.Or(a.event.Index-b.event.Index, strings.Compare(a.event.Path, b.event.Path))
	})
}

// line orders the failures of a file. Those of the file as a whole come first.
func (f *failure) line() int {
	if f.result.WholeFile {
		return -1
	}
	return f.result.Step.Line
}

// left returns the failures that have not been accepted.
func (f *file) left() []*failure {
	return slices.DeleteFunc(slices.Clone(f.failures), func(failed *failure) bool { return failed.accepted != nil })
}

func (f *file) mended() bool { return f.notRun == 0 && len(f.left()) == 0 }

// lackedVariable reports whether a command may have failed only for want of what an accepted one above it now captures.
func (f *file) lackedVariable(failed *failure) bool {
	return f.capturing != nil && failed.line() > f.capturing.line()
}

// refusal returns why a failure cannot be accepted, or nil.
func (f *file) refusal(failed *failure) error {
	switch {
	case failed.command == nil && failed.result.Comparison != nil && !failed.result.WholeFile && plan.FormatOf(f.event.Path).Expectations:
		return errors.New("the command is outside the selected sections")
	case failed.command == nil:
		return errors.New("no expectation would mend this")
	case f.lackedVariable(failed):
		return fmt.Errorf("it ran without the variable that line %d now captures", f.lineNow(f.capturing.line())+1)
	}
	return failed.command.Refusal()
}

// changed reports whether someone else has written the file since it ran.
func (f *file) changed() bool {
	if f.plan == nil {
		return false
	}
	now, err := source.Read(f.event.Path)
	return err != nil || now != f.saved
}

// lineNow returns where a line of the text that ran is, now that edits have moved it.
// For a line that was replaced, it is the one above, which is of the same command.
func (f *file) lineNow(line int) int {
	above := sort.Search(len(f.shifts), func(i int) bool { return f.shifts[i].from > line })
	if above < len(f.shifts) && line >= f.shifts[above].replaced {
		return f.lineNow(f.shifts[above].replaced - 1)
	}
	if above == 0 {
		return line
	}
	return line + f.shifts[above-1].by
}

// shift says how far the lines from one on have moved. Those between replaced and from are gone.
type shift struct{ replaced, from, by int }

func shiftsOf(edits []parser.Edit) []shift {
	shifts := make([]shift, len(edits))
	by := 0
	for i, edit := range edits {
		end := edit.Range.End
		by += strings.Count(edit.Text, "\n") - (end.Line - edit.Range.Start.Line)
		shifts[i] = shift{firstWholeLine(edit.Range.Start), firstWholeLine(end), by}
	}
	return shifts
}

// firstWholeLine returns the first line that starts at a position or after it.
func firstWholeLine(at parser.Pos) int { return at.Line + min(at.Col, 1) }

// accept saves the file with some more of its failures mended, each by its command. It returns
// an outcome for each of those. The file's edits are always made together, from the text that ran.
func (f *file) accept(chosen map[*failure]*update.Command) (map[*failure]update.Outcome, error) {
	var order []*failure
	var commands []*update.Command
	for _, failed := range f.failures {
		if command := cmp.Or(chosen[failed], failed.accepted); command != nil {
			order = append(order, failed)
			commands = append(commands, command)
		}
	}
	edits, all := update.Edits(f.plan.File, commands)
	saved, err := f.plan.Rewrite(f.saved, edits)
	if err != nil {
		return nil, err
	}
	f.saved = saved
	f.shifts = shiftsOf(edits)
	outcomes := map[*failure]update.Outcome{}
	for i, failed := range order {
		if chosen[failed] != nil {
			outcomes[failed] = all[i]
		}
		if all[i].Refusal == nil {
			failed.accepted = commands[i]
		}
		if chosen[failed] != nil && failed.accepted != nil && !f.lackedVariable(failed) && failed.command.CapturesAnew() {
			f.capturing = failed
		}
	}
	return outcomes, nil
}
