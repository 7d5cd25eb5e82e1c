// Package expect compares what a command printed with what was expected.
//
// One alignment of the two gives the diff, the update, the line of a failure and
// what each wildcard matched. The package knows nothing of shells or files.
package expect

import (
	"slices"
	"strings"
	"sync"

	"shout/parser"
	"shout/parser/keys"
)

// Actual is what a command did.
type Actual struct {
	Output string
	Status int
	// Stderr is standard error, if that is kept apart from Output.
	Stderr string
	// Variables holds each @var that was set when the command ended.
	// Earlier holds those that were set before it, which a frame is judged with when its input is due.
	Variables, Earlier map[string]string
	// Frames are what a terminal showed before each input that was sent, and at the end.
	Frames []keys.Frame
	// CutShort is set for a dialogue that was stopped, and so has no status.
	CutShort bool
}

// Comparison is the judgement of one result against one case. It is safe for concurrent use.
type Comparison struct {
	Case     *parser.Case
	Notation Notation
	Actual

	OutputOK, StatusOK bool
	// Unsent is the first input that was never sent, if there is one.
	Unsent *Input
	// Captures holds the variables that the shell must have from the next command on.
	Captures map[string]string

	// assumed holds the captures, and any variable that a line took which then failed because it took another text too.
	assumed map[string]string
	aligned *aligned
}

// aligned holds the alignments of a comparison. They are made on demand, since few results need them.
type aligned struct {
	once sync.Once
	// A failure leaves its compiled lines here beforehand, to spare the diff the work that the verdict has done.
	alignments []*Alignment
}

// Compare judges a command's output and status.
func Compare(c *parser.Case, notation Notation, actual Actual) *Comparison {
	result := &Comparison{Case: c, Notation: notation, Actual: actual, aligned: &aligned{}}
	result.StatusOK = actual.CutShort || c.Status.Allows(actual.Status)
	if result.isIdentical() {
		result.OutputOK = true
		return result
	}
	alignments := result.outline()
	result.Unsent = alignments[len(alignments)-1].Input
	notation = notation.WithVariables(actual.Variables)
	hasCaptures := compileLines(alignments, notation)
	if !hasCaptures {
		result.OutputOK = matchEach(alignments)
		if !result.OutputOK {
			result.aligned.alignments = alignments
		}
		return result
	}
	result.Captures, result.OutputOK = newCaptureSearch(alignments).matchCaptures(notation)
	result.assumed = result.Captures
	if !result.OutputOK {
		compileLines(alignments, notation) // the search has left the lines with some value of each variable
		result.captureFromFailure(alignments)
	}
	return result
}

// captureFromFailure lets each line that matches capture its variables, though others do not match.
func (c *Comparison) captureFromFailure(unbound []*Alignment) {
	for _, a := range unbound {
		a.align()
	}
	c.assumed, _ = readCaptures(unbound)
	c.Captures = map[string]string{}
	for i, a := range c.Alignments() {
		for w := range a.taken() {
			for name, value := range c.assumed {
				if unbound[i].Want[w].capturesName(name) {
					c.Captures[name] = value
				}
			}
		}
	}
	c.OutputOK = !slices.ContainsFunc(c.Alignments(), (*Alignment).Differs)
}

// OK reports whether the command passed.
func (c *Comparison) OK() bool {
	return c.OutputOK && c.StatusOK && len(c.Case.Stray) == 0 && c.Unsent == nil && !c.CutShort
}

// Bound returns the notation in which each variable has the value that it was compared with.
func (c *Comparison) Bound() Notation {
	return c.Notation.WithVariables(c.Variables).WithVariables(c.assumed)
}

// isIdentical is the common case, which needs no work for each line.
func (c *Comparison) isIdentical() bool {
	output := c.Notation.render(c.Output, c.Status)
	rest := output
	for _, run := range c.Case.Expected {
		var starts bool
		rest, starts = strings.CutPrefix(rest, run.Text)
		if !starts {
			return false
		}
	}
	enabled := c.Notation.Enabled()
	mayHaveStderr := enabled.Stderr && (c.Stderr != "" || strings.Contains(output, strings.TrimSpace(parser.StderrPrefix)))
	mayHaveInput := enabled.Terminal && (len(c.Frames) > 1 || strings.Contains(output, parser.TypePrefix) || strings.Contains(output, parser.PressPrefix))
	return rest == "" && !mayHaveStderr && !mayHaveInput && c.Notation.IsPlain(output)
}

// outline returns both sides of each stream, or of each frame that was reached.
func (c *Comparison) outline() []*Alignment {
	alignments := outline(c.Case, c.Notation)
	if c.Notation.Enabled().Terminal {
		alignments = alignments[:min(len(alignments), max(len(c.Frames), 1))]
	}
	for i, a := range alignments {
		output := c.Output
		if a.Stderr {
			output = c.Stderr
		} else if i < len(c.Frames) {
			output = c.Frames[i].Text
			a.Prompted = c.Frames[i].Prompted
		}
		text := c.Notation.render(output, c.Status)
		if a.Unordered {
			text += finalBlankLines(a, output, text)
		}
		a.Got = splitLines(text)
	}
	return alignments
}

// finalBlankLines returns as many of the blank lines that end the output as unordered
// lines expect and the rest of it, which is text, lacks. Any line may come last.
func finalBlankLines(a *Alignment, output, text string) string {
	lacking := 0
	for _, want := range a.Want {
		if want.Text == "" || want.Text == parser.EscapeSuffix {
			lacking++
		}
	}
	for line := range strings.Lines(text) {
		if line == "\n" {
			lacking--
		}
	}
	return strings.Repeat("\n", max(0, min(lacking, len(output)-len(text))))
}

// Alignments pairs the expected lines with the actual ones: those of the output, and then those
// of standard error if it is apart. On a terminal, there is one for each frame that was reached.
func (c *Comparison) Alignments() []*Alignment {
	c.aligned.once.Do(func() {
		if c.aligned.alignments == nil {
			c.aligned.alignments = c.outline()
			compileLines(c.aligned.alignments, c.Bound())
		}
		for _, a := range c.aligned.alignments {
			a.align()
		}
	})
	return c.aligned.alignments
}
