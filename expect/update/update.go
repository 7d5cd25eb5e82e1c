// Package update works out the edits that make expectations fit what happened.
// The command line applies them to a file; the server sends them to the editor.
package update

import (
	"errors"
	"slices"

	"shout/expect"
	"shout/parser"
)

// Command is a command and all that it did in one run of its file.
type Command struct {
	// Runs has a comparison for each time that it ran to its end, such as one for each @each row.
	Runs []*expect.Comparison
	// Unfinished counts the times that it should have, and did not.
	Unfinished int
	// Repeated is set if the file was run several times over, to learn what varies.
	Repeated bool
	// Wildcard is set to put wildcards where the output differs from the expectation, instead of accepting it.
	Wildcard bool
}

// Against returns the command compared with its case as that stands now, after edits have moved it.
func (c *Command) Against(now *parser.Case) *Command {
	moved := *c
	moved.Runs = make([]*expect.Comparison, len(c.Runs))
	for i, run := range c.Runs {
		moved.Runs[i] = expect.Compare(now, run.Notation, run.Actual)
	}
	return &moved
}

// Outcome is what an update does with one command.
type Outcome struct {
	// Refusal, if set, is why the command is left as it is.
	Refusal error
	// Notes are things to tell the user of a command that is updated.
	Notes []string
}

// Edits returns the edits of a file after which each command passes in all its runs, and
// an outcome for each command. The commands are in the file's order.
func Edits(file *parser.File, commands []*Command) ([]parser.Edit, []Outcome) {
	var all []parser.LineEdit
	outcomes := make([]Outcome, len(commands))
	for i, command := range commands {
		changes, err := command.changes()
		outcomes[i].Refusal = err
		all = append(all, changes...)
	}
	return file.TextEdits(all), outcomes
}

func (c *Command) changes() ([]parser.LineEdit, error) {
	switch {
	case len(c.Runs) == 0:
		return nil, errors.New("the command did not finish")
	case c.Unfinished > 0:
		return nil, errors.New("the command did not finish in every @each row")
	case len(c.Runs[0].Case.Stray) > 0:
		return nil, errors.New("an indented line does not follow its command")
	}
	failed := slices.IndexFunc(c.Runs, func(run *expect.Comparison) bool { return !run.OK() })
	if failed < 0 {
		return nil, nil
	}
	if len(c.Runs) == 1 {
		return rewrite(c.Runs[0], c.Runs[0].Notation).edits, nil
	}
	for _, run := range c.Runs[failed:] {
		for _, notation := range run.Notation.Spellings() {
			if r := rewrite(run, notation); r.fits(c.Runs) {
				return r.edits, nil
			}
		}
	}
	return nil, errors.New("no one expectation fits every @each row")
}
