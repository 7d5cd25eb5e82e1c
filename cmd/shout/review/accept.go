package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fatih/color"

	"shout/expect/update"
	"shout/runner/history"
	"shout/runner/report"
)

// maxWildcardLines is how many of the lines that a wildcard wrote are shown.
const maxWildcardLines = 20

func (s *session) acceptOne(f *file, failed *failure, command *update.Command) {
	outcomes, err := s.save(f, map[*failure]*update.Command{failed: command})
	if err == nil {
		err = outcomes[failed].Refusal
	}
	if err != nil {
		s.say("not accepted: "+err.Error(), color.FgRed)
		return
	}
	if command.Wildcard {
		s.say("accepted as:", color.FgGreen)
		s.showNewLines(command)
	} else {
		s.say("accepted", color.FgGreen)
	}
	s.showNotes(outcomes[failed])
}

func (s *session) showNewLines(command *update.Command) {
	before, after := command.Preview()
	old := map[string]bool{}
	for line := range strings.Lines(before) {
		old[line] = true
	}
	shown := 0
	for line := range strings.Lines(after) {
		if old[line] {
			continue
		}
		if shown == maxWildcardLines {
			s.say("  (and more)", color.Faint)
			return
		}
		s.print("  " + report.FirstLine(strings.TrimSuffix(line, "\n"), 400) + "\n")
		shown++
	}
}

func (s *session) showNotes(outcome update.Outcome) {
	for _, note := range outcome.Notes {
		s.print("  note: " + report.Visible(note) + "\n")
	}
}

// acceptAll accepts some failures of a file in one write. It shows those that it has to leave, which the user has not seen.
// It stops after one that captures a variable anew, and returns the rest.
func (s *session) acceptAll(f *file, failures []*failure) (rest []*failure) {
	chosen := map[*failure]*update.Command{}
	for i, failed := range failures {
		if f.refusal(failed) != nil {
			continue
		}
		chosen[failed] = failed.command
		if failed.command.CapturesAnew() {
			rest = failures[i+1:]
			failures = failures[:i+1]
			break
		}
	}
	outcomes, saveErr := s.save(f, chosen)
	for _, failed := range failures {
		s.seen++
		if failed.accepted != nil {
			s.showAccepted(f, failed, outcomes[failed])
			continue
		}
		why := saveErr
		if chosen[failed] == nil {
			why = f.refusal(failed)
		} else if why == nil {
			why = outcomes[failed].Refusal
		}
		s.show(f, failed)
		s.say("not accepted: "+why.Error(), color.FgRed)
	}
	return rest
}

func (s *session) showAccepted(f *file, failed *failure, outcome update.Outcome) {
	step := f.resultNow(failed).Step
	s.print(fmt.Sprintf("%s %s:%d $ %s\n", s.options.Output.Paint("accepted", color.FgGreen), report.Visible(f.event.Name), step.Line+1, report.FirstLine(step.Code, 40)))
	s.showNotes(outcome)
}

// save writes the chosen commands to the file, and keeps count.
func (s *session) save(f *file, chosen map[*failure]*update.Command) (map[*failure]update.Outcome, error) {
	if len(chosen) == 0 {
		return nil, nil
	}
	before := len(f.left())
	outcomes, err := f.accept(chosen)
	if err != nil {
		return nil, fmt.Errorf("%s was not written: %w", f.event.Name, err)
	}
	s.accepted += before - len(f.left())
	if !slices.Contains(s.updated, f.event.Name) {
		s.updated = append(s.updated, f.event.Name)
	}
	if f.mended() {
		s.failures.Forget(f.event.Path)
	}
	if f.mended() && f.complete {
		remembered := history.New()
		remembered.Mended(f.event.Path)
		remembered.Save()
	}
	if s.options.Saved != nil && f.capturing == nil {
		s.options.Saved(f.event.Path)
	}
	return outcomes, nil
}
