package parser

import (
	"slices"
	"strings"

	"shout/parser/shellscan"
)

// Transcript is the syntax of .shout files and of setup files.
type Transcript struct{}

func (t Transcript) scan(text string, options Options) []*Block {
	s := scanner{Options: options, text: text}
	return s.scan(t)
}

func (t Transcript) rescan(f *File, edit Edit) (from, to int, blocks []*Block) {
	return rescanNearby(t, f, edit)
}

func (Transcript) textEdits(f *File, changes []LineEdit) []Edit {
	return f.writeLines(changes, "")
}

func (Transcript) directiveEdit(f *File, directive string) (Edit, bool) {
	line := 0
	if strings.HasPrefix(f.Line(0), "#!") {
		line = 1
	}
	return Edit{Span(line, 0, 0), directive + f.newlineAt(0)}, true
}

func (Transcript) withExpectation(f *File, index int, c Case) Case {
	c.Marks = f.MarksAbove(index)
	end := index + 1
	for end < f.Len() && f.Block(end).Kind != Command && f.Block(end).Kind != Prose {
		end++
	}
	c.Expected = slices.Grow(c.Expected, end-index-1)
	for i := index + 1; i < end; i++ {
		if b := f.Block(i); b.Kind == Output {
			c.Expected = append(c.Expected, Run{Line: f.LineOf(b), Text: b.Text(), Marks: f.MarksAbove(i)})
		}
	}
	c.dropBlankLines()
	if line, n, ok := c.lastLine(); ok {
		if expected, ok := status(line); ok {
			c.Status = expected
			c.StatusLine = n
			c.dropLastLine()
			c.dropBlankLines()
		}
	}
	return c
}

func (Transcript) mayContinue(line string) bool { return isComment(line) || IsContinuation(line) }

func (Transcript) readBlock(s *scanner, b *Block) {
	b.Kind = s.kindOf(s.peek())
	switch b.Kind {
	case Command:
		s.takeCommand(b)
	case Setting:
		s.takeDirective()
	case Output:
		s.takeOutput()
	case Text:
		s.takeRun(b, s.kindOf, s.checkText)
	case Comment:
		s.takeRun(b, s.kindOf, s.checkComment)
	case Marker:
		s.takeMark()
	default:
		s.take()
	}
	if s.height > 2 && (b.HasPrompts() || b.Kind == Setting) {
		s.checkInnerComments()
	}
}

func (s *scanner) kindOf(line string) Kind {
	switch {
	case isHeading(line):
		return Heading
	case IsMark(line):
		return Marker
	case isComment(line):
		return Comment
	case IsCommand(line):
		return Command
	case s.inBody:
		return Output
	case strings.HasPrefix(line, "@"):
		return Setting
	case s.IsSetup && !IsBlank(line) && indentedMistake(0, line) == nil:
		return Command
	}
	return Text
}

// takeOutput is takeRun for expected lines. There may be millions, and most can be told by their first and last bytes.
func (s *scanner) takeOutput() {
	rest := s.text[s.at:]
	if stretch, height := plainStretch(rest); height > maxRun {
		s.at += len(stretch)
		s.height = height
		return
	}
	for rest != "" && s.height < maxRun {
		line, after := cutLine(rest)
		if c := rest[0]; c == '$' || c == '#' || c == '@' || strings.HasSuffix(line, ")") {
			if s.kindOf(line) != Output {
				break
			}
			s.checkOutput(s.height, line)
		}
		rest = after
		s.height++
	}
	s.at = len(s.text) - len(rest)
}

// plainStretch returns some first lines of a text, if none of their bytes could make one more than output.
// Passing over those at once makes BenchmarkLongOutput ten times as fast.
func plainStretch(text string) (stretch string, height int) {
	stretch = text[:min(len(text), maxStretch)]
	for _, special := range []byte("$#@)") {
		if strings.IndexByte(stretch, special) >= 0 {
			return "", 0
		}
	}
	stretch = stretch[:strings.LastIndexByte(stretch, '\n')+1]
	return stretch, strings.Count(stretch, "\n")
}

func (s *scanner) takeCommand(b *Block) {
	line, _ := s.take()
	width := commandPrefix(line)
	if width == 0 {
		s.takePlainCommand(b, line)
		return
	}
	s.inBody = true
	if s.Flavor != shellscan.PowerShell {
		b.Continues = shellscan.Read(s.Flavor, line[width:], s.takeContinuation).Open
		return
	}
	// In PowerShell, "> " always continues a command.
	b.Continues = true
	for more := true; more; {
		_, more = s.takeContinuation()
	}
}

func (s *scanner) takePlainCommand(b *Block, first string) {
	b.isPlain = true
	b.Continues = shellscan.Read(s.Flavor, first, s.take).Open
	if b.Continues {
		s.unfinished = takesAnyLine
		s.checkSwallowed()
	}
}

// takePastComments calls accept with the next line that is not a comment. If accept
// agrees, it takes the comments and that line. wanted is noted if the text ends first.
func (s *scanner) takePastComments(wanted unfinished, accept func(string) bool) (string, bool) {
	at, height := s.at, s.height
	line, ok := s.take()
	for ok && isComment(line) {
		line, ok = s.take()
	}
	if ok && accept(line) {
		return line, true
	}
	if !ok {
		s.unfinished = wanted
	}
	s.at, s.height = at, height
	return "", false
}

func (s *scanner) takeContinuation() (string, bool) {
	line, ok := s.takePastComments(takesContinuation, IsContinuation)
	return line[continuationPrefix(line):], ok
}

func (s *scanner) takeDirective() {
	line, _ := s.take()
	if d := directiveOn(line); d != nil {
		for ok := true; ok && d.continued(line); {
			// A stray backslash must not swallow a command or a directive.
			line, ok = s.takePastComments(takesAnyLine, func(next string) bool { return !IsReserved(next) })
		}
	}
	_, s.problems = parseDirective(s.taken())
}
