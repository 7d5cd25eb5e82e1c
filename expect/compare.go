// Package expect compares what a command printed with what was expected.
//
// One alignment of the two gives the diff, the update, the line of a failure and
// what each wildcard matched. The package knows nothing of shells or files.
package expect

import (
	"strings"

	"shout/parser"
	"shout/parser/keys"
)

// Notation is how a kind of file writes expected output.
type Notation interface {
	// Render returns a command's result as the lines to compare, each ending in a newline.
	Render(output string, status int) string
	// IsPlain reports whether these lines of the file match their own bytes and nothing else.
	IsPlain(source string) bool
	// Compile reads an expected line.
	Compile(line string) Pattern
	// Spell returns an expected line that matches only this line of the output of code.
	Spell(line, code string) string
	// Fit guards an expected line that would be read as something else in its place.
	Fit(line string, place Place) string
	// Spellings returns the notations to try for an expectation that must fit several runs, the plainest first.
	Spellings() []Notation
}

// Place says what an expected line could be mistaken for.
type Place struct {
	// AfterOpenCommand is set for the first line after a command that "> " would continue.
	AfterOpenCommand bool
	// Last is set for the last line of output, and NoStatus when no status follows that.
	Last, NoStatus bool
}

// Pattern is a compiled expected line.
type Pattern struct {
	// Text is the line as written, and Line its number.
	Text string
	Line int32
	// AnyLines is set for a line that stands for any number of lines.
	AnyLines bool
	// Test decides a match. When it is nil, only Text matches.
	Test func(line string) bool
}

func (p *Pattern) matches(line string) bool {
	if p.Test == nil {
		return !p.AnyLines && p.Text == line
	}
	return p.Test(line)
}

func (p *Pattern) isLiteral() bool { return p.Test == nil && !p.AnyLines }

// Actual is what a command did.
type Actual struct {
	Output string
	Status int
	// Stderr is standard error, if that is kept apart from Output.
	Stderr string
	// Variables holds each @var that was set when the command ended.
	Variables map[string]string
	// Frames are what a terminal showed before each input that was sent, and at the end.
	Frames []keys.Frame
	// CutShort is set for a dialogue that was stopped, and so has no status.
	CutShort bool
}

// Comparison is the judgement of one result against one case.
// It is not safe for concurrent use: it aligns on demand.
type Comparison struct {
	Case     *parser.Case
	Notation Notation
	Actual

	OutputOK, StatusOK bool
	// Captures holds the variables that the shell must have from the next command on.
	Captures map[string]string

	alignment, unaligned *Alignment
}

// Compare judges a command's output and status.
func Compare(c *parser.Case, notation Notation, actual Actual) *Comparison {
	result := &Comparison{Case: c, Notation: notation, Actual: actual, StatusOK: c.Status.Allows(actual.Status)}
	if result.OutputOK = result.identical(); !result.OutputOK {
		// A failure will be aligned. A pass seldom is, and need not hold on to its lines.
		if a := result.lineUp(); a.place() {
			result.OutputOK = true
		} else {
			result.unaligned = a
		}
	}
	return result
}

// OK reports whether the command passed.
func (c *Comparison) OK() bool { return c.OutputOK && c.StatusOK && len(c.Case.Stray) == 0 }

// identical is the common case, which needs no work for each line.
func (c *Comparison) identical() bool {
	rest := c.Notation.Render(c.Output, c.Status)
	for _, run := range c.Case.Expected {
		var ok bool
		if rest, ok = strings.CutPrefix(rest, run.Text); !ok || !c.Notation.IsPlain(run.Text) {
			return false
		}
	}
	return rest == ""
}

// lineUp prepares the two sides, without aligning them.
func (c *Comparison) lineUp() *Alignment {
	a := &Alignment{Got: splitLines(c.Notation.Render(c.Output, c.Status))}
	count := 1
	for _, run := range c.Case.Expected {
		count += strings.Count(run.Text, "\n")
	}
	a.Want = make([]Pattern, 0, count)
	compiled := map[string]Pattern{} // patterns that repeat, repeat early
	for _, run := range c.Case.Expected {
		plain := c.Notation.IsPlain(run.Text)
		for n, text := range run.Lines() {
			p := Pattern{Text: text}
			if !plain {
				var known bool
				if p, known = compiled[text]; !known {
					if p = c.Notation.Compile(text); p.Test != nil && len(compiled) < 1024 {
						compiled[text] = p
					}
				}
			}
			p.Line = int32(n)
			a.Want = append(a.Want, p)
		}
	}
	return a
}

// Alignment pairs the expected lines with the actual ones.
func (c *Comparison) Alignment() *Alignment {
	switch {
	case c.alignment != nil:
	case c.OutputOK:
		c.alignment = c.lineUp()
		c.alignment.place()
	default:
		c.alignment = c.unaligned
		c.alignment.align()
	}
	return c.alignment
}

// Lines is text with an index of its lines: four bytes for each, where a slice of strings takes sixteen.
type Lines struct {
	text   string
	starts []int32 // and the end of the last
}

func splitLines(text string) Lines {
	starts := make([]int32, 1, strings.Count(text, "\n")+1)
	for at := 0; at < len(text); {
		at += strings.IndexByte(text[at:], '\n') + 1
		starts = append(starts, int32(at))
	}
	return Lines{text, starts}
}

// Len returns the number of lines.
func (l Lines) Len() int { return len(l.starts) - 1 }

// Join returns the lines [from, to), of which there must be some, with newlines between them.
func (l Lines) Join(from, to int) string { return l.text[l.starts[from] : l.starts[to]-1] }

// At returns a line without its newline.
func (l Lines) At(i int) string { return l.Join(i, i+1) }
