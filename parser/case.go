package parser

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Status is an expected exit status: 0 to 255, or one of the constants.
type Status int

const (
	// AnyFailure is "[*]".
	AnyFailure Status = -1
	// AnyStatus is for a syntax that compares the status as a line of output.
	AnyStatus Status = -2
)

// Allows reports whether a command may exit with code.
func (s Status) Allows(code int) bool {
	if s == AnyFailure {
		// 126 and 127 mean that the program never ran.
		return code != 0 && code != 126 && code != 127
	}
	return s == AnyStatus || int(s) == code
}

func (s Status) String() string {
	if s < 0 {
		return "*"
	}
	return strconv.Itoa(int(s))
}

// Run is consecutive lines of a file.
type Run struct {
	Line int
	// Source is the lines with their endings.
	Source string
	// Detached marks lines that can match nothing, since prose parts them from their command.
	Detached bool
}

// Lines yields each line, without indent and its ending, and its number.
func (r Run) Lines(indent string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for n, line := range eachLine(r.Source, r.Line) {
			if !yield(n, line[len(indent):]) {
				return
			}
		}
	}
}

// Case is a command and what is expected of it. It is a copy, which later edits leave alone.
type Case struct {
	// Line is the command's first line, and Body the line after its last.
	Line, Body int
	Code       string
	// Continues is set when a "> " line would be read as more of the command.
	Continues bool
	// Expected is the output, without comments, the status and trailing blank lines.
	Expected []Run
	Status   Status
	// StatusLine is -1 when no status is written.
	StatusLine int
	StatusText string
	// Indent starts every expected line, and Newline ends it.
	Indent, Newline string
	// Unterminated is the end of the file, if that is in this case and lacks a newline.
	Unterminated *Pos
}

// ExpectedLine returns the number of the expected line at an index.
func (c *Case) ExpectedLine(index int) (line int, ok bool) {
	for _, run := range c.Expected {
		for n := range eachLine(run.Source, run.Line) {
			if index--; index < 0 {
				return n, true
			}
		}
	}
	return 0, false
}

// ExpectedIndex returns the index of the expected line with a number, or -1.
func (c *Case) ExpectedIndex(line int) int {
	index := 0
	for _, run := range c.Expected {
		for n := range eachLine(run.Source, run.Line) {
			if n == line {
				return index
			}
			index++
		}
	}
	return -1
}

// SameExpectation reports whether two cases expect the same, wherever their lines stand.
func (c *Case) SameExpectation(d *Case) bool {
	sameSource := func(a, b Run) bool { return a.Source == b.Source }
	texts := func(c *Case) (all []string) {
		for _, run := range c.Expected {
			for _, line := range run.Lines(c.Indent) {
				all = append(all, line)
			}
		}
		return all
	}
	return c.Status == d.Status && (slices.EqualFunc(c.Expected, d.Expected, sameSource) || slices.Equal(texts(c), texts(d)))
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
	c := Case{Line: f.LineOf(command), Code: command.Code(), Continues: command.Continues, StatusLine: -1, Newline: "\n"}
	c.Body = c.Line + command.Height()
	// The last line may have no ending to go by.
	if strings.HasSuffix(command.Source, "\r\n") || !strings.HasSuffix(command.Source, "\n") && strings.Contains(f.Block(max(index-1, 0)).Source, "\r\n") {
		c.Newline = "\r\n"
	}
	end := index + 1
	for end < f.Len() && f.Block(end).Kind != Command {
		end++
	}
	c.Expected = make([]Run, 0, end-index-1)
	last, detached := f.Block(end-1), false
	for i := index + 1; i < end; i++ {
		b := f.Block(i)
		if detached = detached || b.Kind == Text; b.Kind == Output {
			c.Expected = append(c.Expected, Run{f.LineOf(b), b.Source, detached})
		}
	}
	if !strings.HasSuffix(last.Source, "\n") {
		c.Unterminated = new(f.End())
	}
	if f.Syntax == Cram {
		c.Indent, c.Status = cramIndent, AnyStatus
		return c
	}
	c.dropWhile(IsBlank)
	if line, n, ok := c.lastLine(); ok {
		if expected, ok := status(line); ok {
			c.Status, c.StatusLine, c.StatusText = expected, n, line
			c.dropLast()
			c.dropWhile(IsBlank)
		}
	}
	return c
}

// StatusAt returns the status on a line of output, if the line is its command's status.
func (f *File) StatusAt(line int) (Status, bool) {
	text := f.Line(line)
	if f.Syntax == Cram {
		text = strings.TrimPrefix(text, cramIndent)
	}
	expected, ok := status(text)
	if !ok {
		return 0, false
	}
	for _, b := range f.Blocks(f.IndexAt(line)) {
		if b.Kind == Command {
			break
		}
		for n, text := range eachLine(b.Source, f.LineOf(b)) {
			if b.Kind == Output && n > line && !IsBlank(text) {
				return 0, false
			}
		}
	}
	return expected, true
}

// lastStart returns the offset of the last line of some lines.
func lastStart(source string) int {
	return strings.LastIndexByte(source[:len(source)-1], '\n') + 1
}

func (c *Case) lastLine() (line string, n int, ok bool) {
	if len(c.Expected) == 0 {
		return "", 0, false
	}
	run := c.Expected[len(c.Expected)-1]
	start := lastStart(run.Source)
	line, _ = cutLine(run.Source[start:])
	return line, run.Line + strings.Count(run.Source[:start], "\n"), true
}

func (c *Case) dropLast() {
	run := &c.Expected[len(c.Expected)-1]
	if run.Source = run.Source[:lastStart(run.Source)]; run.Source == "" {
		c.Expected = c.Expected[:len(c.Expected)-1]
	}
}

func (c *Case) dropWhile(drop func(string) bool) {
	for line, _, ok := c.lastLine(); ok && drop(line); line, _, ok = c.lastLine() {
		c.dropLast()
	}
}
