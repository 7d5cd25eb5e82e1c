// Package update works out the edits that make expectations fit what happened.
// The command line applies them to a file; the server sends them to the editor.
package update

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"shout/expect"
	"shout/parser"
)

// Command is a command and all that it did in one run of its file.
type Command struct {
	// Runs has a comparison for each time that it ran to its end: for each @each row, case and repeat.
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
	moved.Runs = compareAll(now, c.Runs)
	return &moved
}

func compareAll(c *parser.Case, runs []*expect.Comparison) []*expect.Comparison {
	compared := make([]*expect.Comparison, len(runs))
	for i, run := range runs {
		compared[i] = expect.Compare(c, run.Notation, run.Actual)
	}
	return compared
}

func fails(run *expect.Comparison) bool { return !run.OK() }

// AsWildcard returns the command with Wildcard set.
func (c *Command) AsWildcard() *Command {
	other := *c
	other.Wildcard = true
	return &other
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
		d, err := command.draft()
		outcomes[i].Refusal = err
		if d != nil {
			all = append(all, d.edits()...)
			outcomes[i].Notes = command.notes(d)
		}
	}
	return file.TextEdits(all), outcomes
}

// Refusal returns why Edits would leave the command as it is, or nil.
func (c *Command) Refusal() error {
	// Any one result can be written down.
	if len(c.Runs) == 1 && !c.Wildcard && !c.Repeated {
		return c.check()
	}
	_, err := c.draft()
	return err
}

// Preview returns a command's expectation as it is, and as Edits would leave it.
// For one that Edits would refuse, it shows what its first failure alone would make of it.
func (c *Command) Preview() (before, after string) {
	if len(c.Runs) == 0 {
		return "", ""
	}
	run := c.Runs[max(0, slices.IndexFunc(c.Runs, fails))]
	d, _ := c.draft()
	if d == nil {
		return Preview(run)
	}
	return show(run.Case), show(d.asCase())
}

// Preview is Command.Preview for one run.
func Preview(c *expect.Comparison) (before, after string) {
	return show(c.Case), show(rewrite(c, c.Notation).asCase())
}

// Captures returns the variables that a command captures once it is updated to fit one run.
func Captures(run *expect.Comparison) map[string]string {
	if run.OutputOK || len(run.Notation.Enabled().Declared) == 0 {
		return run.Captures
	}
	d, _ := (&Command{Runs: []*expect.Comparison{run}}).draft()
	if d == nil {
		return run.Captures
	}
	return expect.Compare(d.asCase(), run.Notation, run.Actual).Captures
}

// check returns what keeps the command from being updated, whatever its output.
func (c *Command) check() error {
	switch {
	case len(c.Runs) == 0:
		return errors.New("the command did not finish")
	case c.Unfinished > 0:
		return fmt.Errorf("the command did not finish in every %s", c.runNoun())
	}
	for _, run := range c.Runs {
		switch {
		case run.CutShort:
			return errors.New("the dialogue was cut short")
		case run.Unsent != nil:
			return fmt.Errorf("the input on line %d was never sent, and an update drops no input", run.Unsent.Line+1)
		}
		if mistakes := run.Mistakes(); len(mistakes) > 0 {
			return errors.New(mistakes[0].Message)
		}
	}
	return nil
}

// runNoun says what the command's runs are, for a message.
func (c *Command) runNoun() string {
	if !c.Repeated && c.Runs[0].Row() != "" {
		return "@each row"
	}
	return "run"
}

// draft returns the new expectation. It is nil if the command passes, or is refused.
func (c *Command) draft() (*draft, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	failed := slices.IndexFunc(c.Runs, fails)
	switch {
	case failed < 0:
		return nil, nil
	case c.Wildcard:
		return wildcard(c.Runs)
	case c.Repeated:
		return learn(c.Runs, c.Runs[failed])
	}
	// Each try is compared with every run, so only a few are made.
	const tries = 4
	for _, run := range c.Runs[failed:min(failed+tries, len(c.Runs))] {
		for _, notation := range run.Notation.Variants() {
			if d := rewrite(run, notation); d.fits(c.Runs) {
				return d, nil
			}
		}
	}
	if d := rewriteAfresh(c.Runs[failed]); len(c.Runs) == 1 && d.fits(c.Runs) {
		return d, nil
	}
	return nil, fmt.Errorf("no one expectation fits every %s", c.runNoun())
}

// notes names the patterns that a draft has lost, since a user wrote those by hand.
func (c *Command) notes(d *draft) []string {
	const most = 5
	var notes []string
	run := c.Runs[0]
	var kept map[string]bool
	for n, text := range regexpLines(run) {
		if kept == nil {
			kept = d.texts()
		}
		if kept[text] {
			continue
		}
		if len(notes) == most {
			return append(notes, "further patterns were replaced too")
		}
		notes = append(notes, fmt.Sprintf("the pattern on line %d no longer matched, and was replaced: %.200s", n+1, text))
	}
	return notes
}

// regexpLines yields each expected line that is a regular expression, and its number.
func regexpLines(run *expect.Comparison) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for _, lines := range run.Case.Expected {
			// Passing over plain runs takes a tenth off an update of 100,000 lines.
			if run.Notation.IsPlain(lines.Text) {
				continue
			}
			for n, written := range lines.Lines() {
				text := run.Notation.Enabled().Split(written).Output
				if run.Notation.IsRegexp(text) && !yield(n, text) {
					return
				}
			}
		}
	}
}
