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
	Rerun func(ctx context.Context, path string) error
	// Saved, if set, is called after each write.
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

// errStop and errRerun end the questions about a file.
var (
	errStop  = errors.New("the review was stopped")
	errRerun = errors.New("the file is to run again")
)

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
		err := s.reviewFile(ctx, f)
		for errors.Is(err, errRerun) {
			err = s.rerun(ctx, f.event.Path)
		}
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

func (s *session) reviewFile(ctx context.Context, f *file) error {
	left := f.left()
	for i, failed := range left {
		if s.acceptRest {
			s.acceptAll(f, left[i:])
			return nil
		}
		s.seen++
		s.show(f, failed)
		err := s.ask(ctx, f, failed)
		if errors.Is(err, errRerun) {
			s.seen--
			s.total -= len(left) - i
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *session) rerun(ctx context.Context, path string) error {
	s.print("\n")
	if err := s.options.Rerun(ctx, path); err != nil {
		s.say(err.Error(), color.FgRed)
	}
	f := s.failures.files[path]
	if f == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	s.total += len(f.left())
	s.options.Terminal.DropKeys()
	return s.reviewFile(ctx, f)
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

// refusal returns why a failure cannot be accepted as it is, or nil.
func refusal(failed *failure) error {
	if failed.command == nil {
		return errors.New("no expectation would mend this")
	}
	return failed.command.Refusal()
}

// ask waits until the user has dealt with a failure.
func (s *session) ask(ctx context.Context, f *file, failed *failure) error {
	for {
		cannotAccept := refusal(failed)
		canWildcard := failed.command != nil && failed.command.AsWildcard().Refusal() == nil
		if f.changed() {
			cannotAccept = fmt.Errorf("%s has changed since it ran", f.event.Name)
			canWildcard = false
		}
		if cannotAccept != nil {
			s.say("cannot accept: "+cannotAccept.Error(), color.FgYellow)
		}
		key := s.choose(ctx, s.choices(cannotAccept == nil, canWildcard))
		switch {
		case key == 'q':
			return errStop
		case key == 'r':
			return errRerun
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
		return nil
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
