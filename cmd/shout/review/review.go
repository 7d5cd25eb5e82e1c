// Package review is the screen that shows each failure of a run, and asks what to do with it.
// An answer is saved at once, so that nothing accepted is lost however the review ends.
package review

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fatih/color"

	"shout/cmd/shout/screen"
	"shout/runner/event"
	"shout/runner/report"
)

// Options are what a review works with.
type Options struct {
	Terminal *screen.Terminal
	Output   report.Output
	// Rerun, if set, runs a file again, and gives its events to the Failures.
	// lineNow says where the answers have moved a line of its last run.
	Rerun func(ctx context.Context, path string, lineNow func(int) int) error
	// Saved, if set, is called after each write that needs no new run of the file.
	Saved func(path string)
}

// session is one call of Run.
type session struct {
	options  Options
	failures *Failures
	// seen counts the failures that have been shown, and total those and the ones to come.
	seen, total int
	accepted    int
	// updated names the files that were written.
	updated []string
	// acceptRest is set once the user has accepted all that follows.
	acceptRest bool
}

// errStop is how the user ends the review early.
var errStop = errors.New("the review was stopped")

// Run goes through the failures until the last, or until the user stops.
func Run(ctx context.Context, failures *Failures, options Options) {
	s := &session{options: options, failures: failures}
	files := failures.inOrder()
	for _, f := range files {
		s.total += len(f.left())
	}
	// A key that was pressed during the run is no answer to a question that had not been asked.
	options.Terminal.DropKeys()
	for _, f := range files {
		err := s.reviewFile(ctx, f, f.left())
		if err != nil || ctx.Err() != nil {
			break
		}
	}
	s.print("\n" + s.summary())
}

func (s *session) print(text string) {
	_, _ = io.WriteString(s.options.Output.Writer, text) // the writer's owner sees a failed write
}

// say writes a line about the failure that was shown last.
func (s *session) say(text string, hue color.Attribute) {
	s.print(s.options.Output.Paint(report.Visible(text), hue) + "\n")
}

// reviewFile goes through some failures of a file.
func (s *session) reviewFile(ctx context.Context, f *file, left []*failure) error {
	for len(left) > 0 {
		if f.lackedVariable(left[0]) && s.options.Rerun != nil {
			line := f.lineNow(f.capturing.line())
			s.say(fmt.Sprintf("line %d now captures a variable, so %s runs again", line+1, f.event.Name), color.Faint)
			s.total -= len(left)
			return s.rerun(ctx, f, line+1)
		}
		if s.acceptRest {
			left = s.acceptAll(f, left)
			continue
		}
		s.seen++
		s.show(f, left[0])
		switch s.ask(ctx, f, left[0]) {
		case 'q':
			return errStop
		case 'r':
			s.seen--
			s.total -= len(left)
			return s.rerun(ctx, f, -1)
		}
		left = left[1:]
	}
	return nil
}

// rerun runs a file again, and goes through its failures from a line on.
func (s *session) rerun(ctx context.Context, last *file, from int) error {
	s.print("\n")
	path := last.event.Path
	if err := s.options.Rerun(ctx, path, last.lineNow); err != nil {
		// A run of nothing has mended nothing.
		s.failures.files[path] = last
		s.say(err.Error(), color.FgRed)
		return nil
	}
	f := s.failures.files[path]
	if f == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	left := slices.DeleteFunc(f.left(), func(failed *failure) bool { return !failed.result.WholeFile && failed.line() < from })
	s.total += len(left)
	s.options.Terminal.DropKeys()
	return s.reviewFile(ctx, f, left)
}

// show writes a failure, at the line where it is now.
func (s *session) show(f *file, failed *failure) {
	out := s.options.Output
	text := "\n" + out.Paint(fmt.Sprintf("%d/%d", s.seen, s.total), color.Faint) + " " + out.Failure(f.resultNow(failed))
	if failed.rows > 1 {
		text += out.Paint("  (and "+report.Plural(failed.rows-1, "more @each row")+")", color.Faint) + "\n"
	}
	s.print(text)
}

// resultNow returns a failure's result, with its command at the line where it is now.
func (f *file) resultNow(failed *failure) *event.Result {
	if failed.result.WholeFile {
		return failed.result
	}
	step := *failed.result.Step
	step.Line = f.lineNow(step.Line)
	result := *failed.result
	result.Step = &step
	return &result
}

// ask waits until the user has dealt with a failure, and returns the last key.
func (s *session) ask(ctx context.Context, f *file, failed *failure) byte {
	for {
		cannotAccept := f.refusal(failed)
		canWildcard := failed.command != nil && !f.lackedVariable(failed) && failed.command.AsWildcard().Refusal() == nil
		if f.changed() {
			cannotAccept = fmt.Errorf("%s has changed since it ran", f.event.Name)
			canWildcard = false
		}
		if cannotAccept != nil {
			s.say("cannot accept: "+cannotAccept.Error(), color.FgYellow)
		}
		key := s.choose(ctx, s.choices(cannotAccept == nil, canWildcard))
		switch {
		case key == 'q' || key == 'r':
			return key
		case key == 'e':
			s.edit(f, failed)
			continue
		case key == 'w' && !canWildcard:
			s.say("no wildcard fits here", color.FgYellow)
			continue
		case key == 'w':
			s.acceptOne(f, failed, failed.command.AsWildcard())
		case key == 'n' || cannotAccept != nil:
			s.say("left", color.FgYellow)
		default:
			s.acceptOne(f, failed, failed.command)
		}
		s.acceptRest = key == 'a'
		return key
	}
}

func (s *session) choices(canAccept, canWildcard bool) []screen.Choice {
	var choices []screen.Choice
	offer := func(key byte, label string, offered bool) {
		if offered {
			choices = append(choices, screen.Choice{Key: key, Label: label})
		}
	}
	offer('y', "accept", canAccept)
	offer('n', "leave", true)
	offer('w', "wildcard", canWildcard)
	offer('a', "accept the rest", s.seen < s.total)
	offer('e', "edit", true)
	offer('r', "rerun", s.options.Rerun != nil)
	offer('q', "stop", true)
	return choices
}

// choose returns the key that the user presses, or 'q' if there will be none.
// A key that accepts counts even when it is not offered, so that it gets an answer.
func (s *session) choose(ctx context.Context, choices []screen.Choice) byte {
	s.print("\n")
	remove := s.options.Terminal.ShowMenu(s.options.Output, choices)
	defer remove()
	for {
		key, err := s.options.Terminal.Key(ctx)
		if err != nil {
			return 'q'
		}
		if strings.IndexByte("ywa", key) >= 0 || slices.ContainsFunc(choices, func(c screen.Choice) bool { return c.Key == key }) {
			return key
		}
	}
}

func (s *session) summary() string {
	var text strings.Builder
	for _, name := range s.updated {
		text.WriteString("updated " + report.Visible(name) + "\n")
	}
	var left, notRun int
	for _, f := range s.failures.files {
		left += len(f.left())
		notRun += f.notRun
	}
	count := fmt.Sprintf("%d accepted, %d left", s.accepted, left)
	if notRun > 0 {
		count += fmt.Sprintf(", %d not run", notRun)
	}
	hue := color.FgGreen
	if left+notRun > 0 {
		hue = color.FgRed
	}
	return text.String() + s.options.Output.Paint(count, hue) + "\n"
}
