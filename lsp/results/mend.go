package results

import (
	"cmp"
	"errors"
	"fmt"

	"shout/expect/update"
	"shout/parser"
)

// Way is how to mend a failure.
type Way uint8

// The ways.
const (
	// Accept takes the output of a result that is not stale.
	Accept Way = iota
	// Wildcard is Accept with a wildcard for what differs.
	Wildcard
	// Update is Accept for a run that was asked to update, whatever was typed meanwhile.
	Update
)

// Mending is the edits that make some expectations fit their commands' output.
type Mending struct {
	Edits  []parser.Edit
	Mended []ID
	// Failures counts the rows in which the mended commands failed.
	Failures int
	// Warning says what was left, or is in doubt.
	Warning error
	// Notes are what the update has to say of the commands that it mends.
	Notes []string
}

// Mend works out the edits for some failures, which are in order, against their expectations as they stand now.
func (s *Set) Mend(entries []*Entry, way Way) Mending {
	var (
		m        Mending
		commands []*update.Command
		tried    []*Entry
		// The items before this one ran without a variable that a mended command now captures.
		recapturedTo int
	)
	leave := func(e *Entry, why error) {
		m.Warning = cmp.Or(m.Warning, fmt.Errorf("line %d was not updated: %w", s.Line(e)+1, why))
	}
	for _, e := range entries {
		switch {
		case e.Mismatch == nil:
			leave(e, errors.New("the command did not finish"))
		case way != Update && s.Stale(e):
			leave(e, errors.New("something that ran before it has changed; run again"))
		case e.item < recapturedTo:
			leave(e, errors.New("it ran without a variable that a command above it now captures; run again"))
		case way == Wildcard && e.Mismatch.Wildcarded == nil:
			leave(e, errors.New("its lines do not differ only in parts"))
		default:
			command := e.Mismatch.Command
			if way == Wildcard {
				command = e.Mismatch.Wildcarded
			}
			commands = append(commands, command.Against(new(s.Case(e))))
			tried = append(tried, e)
			// The run of an update has already captured what the update would.
			if !s.Run.ForUpdate && e.Mismatch.Refusal == nil && e.Mismatch.Command.CapturesAnew() {
				recapturedTo = s.reach(gapAfter(e.item))
			}
		}
	}
	if len(commands) == 0 {
		return m
	}
	edits, outcomes := update.Edits(s.file, commands)
	m.Edits = edits
	for i, e := range tried {
		if refusal := outcomes[i].Refusal; refusal != nil {
			leave(e, refusal)
			continue
		}
		if s.Stale(e) {
			m.Warning = cmp.Or(m.Warning, fmt.Errorf("line %d was updated from a run that began before your last edit; run again to check it", s.Line(e)+1))
		}
		m.Mended = append(m.Mended, e.ID)
		m.Failures += e.Failures
		m.Notes = append(m.Notes, outcomes[i].Notes...)
	}
	return m
}
