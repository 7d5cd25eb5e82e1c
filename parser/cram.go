package parser

import (
	"errors"
	"iter"
	"math"
	"strings"
)

// Cram is the syntax of cram's .t files.
type Cram struct {
	// Indent starts every line that is not prose.
	Indent string
}

func (c Cram) scan(text string, options Options) []*Block {
	s := scanner{Options: options, text: text}
	return s.scan(c)
}

func (c Cram) rescan(f *File, edit Edit) (from, to int, blocks []*Block) {
	return rescanNearby(c, f, edit)
}

func (c Cram) textEdits(f *File, changes []LineEdit) []Edit {
	return f.writeLines(changes, c.Indent)
}

func (Cram) directiveEdit(*File, string) (Edit, bool) { return Edit{}, false }

// withExpectation leaves the status among the lines, since cram compares it as one.
func (Cram) withExpectation(f *File, index int, c Case) Case {
	c.Status = AnyStatus
	run := func(b *Block) Run { return Run{Line: f.LineOf(b), Text: b.Text()} }
	// cram puts a command's output straight after it, so lines anywhere else always differ.
	for i := 0; i < index && !f.Block(index).inBody; i++ {
		if b := f.Block(i); b.Kind == Text {
			c.Stray = append(c.Stray, run(b))
		}
	}
	afterProse := false
	for _, b := range f.Blocks(index + 1) {
		switch {
		case b.Kind == Command:
			return c
		case b.Kind == Prose:
			afterProse = true
		case afterProse:
			c.Stray = append(c.Stray, run(b))
		default:
			c.Expected = append(c.Expected, run(b))
		}
	}
	return c
}

func (c Cram) startsWith(line, prompt string) bool {
	rest, indented := strings.CutPrefix(line, c.Indent)
	return indented && strings.HasPrefix(rest, prompt)
}

func (c Cram) mayContinue(line string) bool { return c.startsWith(line, "> ") }

func (c Cram) readBlock(s *scanner, b *Block) {
	kindOf := func(line string) Kind {
		switch {
		case !strings.HasPrefix(line, c.Indent):
			return Prose
		case c.startsWith(line, "$ "):
			return Command
		case s.inBody:
			return Output
		}
		return Text
	}
	b.Kind = kindOf(s.peek())
	if b.Kind == Command {
		c.takeCommand(s, b)
	} else {
		s.takeRun(b, kindOf, func(n int, line string) { c.checkLine(s, n, line) })
	}
	switch {
	case b.Kind == Prose:
	case s.height == 1 && strings.HasSuffix(s.taken(), "\n") && len(c.Indent) <= math.MaxUint8:
		b.indent = uint8(len(c.Indent))
	default:
		b.inset = c.withoutIndent(s.taken(), s.height)
	}
}

func (c Cram) takeCommand(s *scanner, b *Block) {
	s.inBody = true
	b.Continues = true
	s.take()
	for c.mayContinue(s.peek()) {
		s.take()
	}
	if s.at == len(s.text) {
		s.unfinished = takesContinuation
	}
}

func (c Cram) withoutIndent(source string, height int) *inset {
	text := strings.ReplaceAll(source[len(c.Indent):], "\n"+c.Indent, "\n")
	// A last line that is only the indent is still a line.
	if source == c.Indent || strings.HasSuffix(source, "\n"+c.Indent) && c.Indent != "" {
		text += "\n"
	}
	margins := make([]int32, height)
	for i := range margins {
		margins[i] = int32(len(c.Indent))
	}
	return &inset{text: text, margins: margins}
}

func (c Cram) checkLine(s *scanner, n int, line string) {
	whole := Span(n, 0, len(line))
	text, indented := strings.CutPrefix(line, c.Indent)
	pattern, isPattern := strings.CutSuffix(text, RegexpSuffix)
	switch {
	case !indented:
	case !s.inBody:
		s.report(Problem{Range: whole, Code: "stray-output", Message: "cram reads an indented line as output, but no command comes before this one"})
	case c.mayContinue(line):
		s.report(Problem{Range: whole, Code: "stray-output", Message: `cram runs a "> " line, so it must follow its command directly; if it is output, write \x3e for ">" and end it with (esc)`})
	case isPattern:
		// These are only warnings, because cram tries a line's own text before it reads the line as a pattern.
		_, err := CramRegexp(pattern, c.Indent)
		if err == nil {
			return
		}
		message := err.Error()
		if !errors.Is(err, ErrNotPython) {
			message = "Go's regular expressions cannot express this pattern, so it matches only its own text: " + describe(err)
		}
		s.report(Problem{Range: whole, Severity: Warning, Code: "bad-pattern", Message: message})
	}
}

// CramPieces is Pieces for a line of a cram file, which is either a pattern or literal as a whole.
func CramPieces(line string) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		kind := Literal
		if strings.HasSuffix(line, RegexpSuffix) || strings.HasSuffix(line, " (glob)") {
			kind = Regexp
		}
		yield(Piece{Kind: kind, End: len(line), Text: line})
	}
}
