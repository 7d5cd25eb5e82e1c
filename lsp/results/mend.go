package results

import (
	"cmp"
	"errors"
	"fmt"

	"shout/expect/update"
	"shout/parser"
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
// With wildcard, what differs becomes a wildcard.
func (s *Set) Mend(entries []*Entry, wildcard bool) Mending {
	var (
		m        Mending
		commands []*update.Command
		tried    []*Entry
	)
	leave := func(e *Entry, why error) {
		m.Warning = cmp.Or(m.Warning, fmt.Errorf("line %d was not updated: %w", s.Line(e)+1, why))
	}
	for _, e := range entries {
		switch {
		case e.Mismatch == nil:
			leave(e, errors.New("the command did not finish"))
		case wildcard && e.Mismatch.Wildcarded == nil:
			leave(e, errors.New("its lines do not differ only in parts"))
		default:
			command := e.Mismatch.Command
			if wildcard {
				command = e.Mismatch.Wildcarded
			}
			commands = append(commands, command.Against(new(s.Case(e))))
			tried = append(tried, e)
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
