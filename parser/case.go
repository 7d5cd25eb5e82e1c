package parser

import (
	"iter"
	"slices"
	"strings"

	"shout/parser/shellscan"
)

// Run is consecutive expected lines.
type Run struct {
	Line int
	// Text is the lines with their endings, and without their margins.
	Text string
	// Marks are those of the first line.
	Marks []Mark
}

// Lines yields each line, without its ending, and its number.
func (r Run) Lines() iter.Seq2[int, string] { return eachLine(r.Text, r.Line) }

// Case is a command and what is expected of it. It is a copy, which later edits leave alone.
type Case struct {
	// Line is the command's first line, and Body the line after its last.
	Line, Body int
	Code       string
	Flavor     shellscan.Flavor
	// Continues is set when a "> " line would be read as more of the command.
	Continues bool
	// Marks are those above the command.
	Marks []Mark
	// Forbidden is texts that no expected line may hold, because they would end what the case stands in.
	Forbidden []string
	// Expected is the output, without comments, the status and trailing blank lines.
	Expected []Run
	// Stray is lines that are written as output where none can be. A case that has any fails.
	Stray  []Run
	Status Status
	// StatusLine is -1 when no status is written.
	StatusLine int
}

// CommandAt returns the index of the last command at or before a block's index, or -1.
func (f *File) CommandAt(index int) int {
	for index >= 0 && f.Block(index).Kind != Command {
		index--
	}
	return index
}

// Case returns the case of the command at an index.
func (f *File) Case(index int) Case {
	command := f.Block(index)
	c := Case{Line: f.LineOf(command), Code: command.Code(), Flavor: f.Flavor, Continues: command.Continues, StatusLine: -1}
	c.Body = c.Line + command.Height()
	return f.Syntax.withExpectation(f, index, c)
}

// Unordered reports whether the lines may come in any order.
func (c *Case) Unordered() bool { return HasMark(c.Marks, "unordered") }

// ExpectedLines yields each expected line, and its number.
func (c *Case) ExpectedLines() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for _, run := range c.Expected {
			for n, line := range run.Lines() {
				if !yield(n, line) {
					return
				}
			}
		}
	}
}

// ExpectedLine returns the number of the expected line at an index.
func (c *Case) ExpectedLine(index int) (line int, ok bool) {
	for n := range c.ExpectedLines() {
		if index == 0 {
			return n, true
		}
		index--
	}
	return 0, false
}

// ExpectedIndex returns the index of the expected line with a number, or -1.
func (c *Case) ExpectedIndex(line int) int {
	index := 0
	for n := range c.ExpectedLines() {
		if n == line {
			return index
		}
		index++
	}
	return -1
}

// SameExpectation reports whether two cases expect the same, wherever their lines stand.
func (c *Case) SameExpectation(d *Case) bool {
	return c.Status == d.Status && sameMarks(c.Marks, d.Marks) && sameLines(c.Expected, d.Expected) && sameLines(c.Stray, d.Stray)
}

func sameLines(a, b []Run) bool {
	if slices.EqualFunc(a, b, func(a, b Run) bool { return a.Text == b.Text && sameMarks(a.Marks, b.Marks) }) {
		return true
	}
	// The same lines may be cut into runs at other places.
	return slices.Equal(linesOf(a), linesOf(b))
}

func linesOf(runs []Run) []string {
	var lines []string
	for _, run := range runs {
		for _, mark := range run.Marks {
			lines = append(lines, mark.String())
		}
		for _, line := range run.Lines() {
			lines = append(lines, line)
		}
	}
	return lines
}

// lastLineStart returns the offset of the last line of some lines.
func lastLineStart(text string) int {
	return strings.LastIndexByte(text[:len(text)-1], '\n') + 1
}

func (c *Case) lastLine() (line string, n int, ok bool) {
	if len(c.Expected) == 0 {
		return "", 0, false
	}
	run := c.Expected[len(c.Expected)-1]
	start := lastLineStart(run.Text)
	line, _ = cutLine(run.Text[start:])
	return line, run.Line + strings.Count(run.Text[:start], "\n"), true
}

func (c *Case) dropLastLine() {
	run := &c.Expected[len(c.Expected)-1]
	run.Text = run.Text[:lastLineStart(run.Text)]
	if run.Text == "" {
		c.Expected = c.Expected[:len(c.Expected)-1]
	}
}

func (c *Case) dropBlankLines() {
	for {
		line, _, ok := c.lastLine()
		if !ok || !IsBlank(line) {
			return
		}
		c.dropLastLine()
	}
}
