package parser

import (
	"fmt"
	"slices"
	"strings"

	"shout/parser/suggest"
)

// MarkPrefix starts every mark.
const MarkPrefix = "#:"

// Mark is a comment of the form "#: word argument" whose word is in Marks.
type Mark struct {
	*MarkSpec
	Argument string
	// Line is the mark's own line, and Col the column at which Argument starts.
	Line, Col int
}

func (m Mark) String() string { return strings.TrimSpace(MarkPrefix + " " + m.Name + " " + m.Argument) }

// HasMark reports whether one of some marks has a name.
func HasMark(marks []Mark, name string) bool {
	return slices.ContainsFunc(marks, func(m Mark) bool { return m.Name == name })
}

// markWord returns the word after "#:", and its column.
func markWord(line string) (word string, col int) {
	if !strings.HasPrefix(line, MarkPrefix) {
		return "", 0
	}
	col = skipBlanks(line, len(MarkPrefix))
	return firstField(line[col:]), col
}

func parseMark(line string) (Mark, bool) {
	word, col := markWord(line)
	if col <= len(MarkPrefix) {
		return Mark{}, false
	}
	for i := range Marks {
		if Marks[i].Name == word {
			col = skipBlanks(line, col+len(word))
			return Mark{MarkSpec: &Marks[i], Argument: strings.TrimRight(line[col:], blanks), Col: col}, true
		}
	}
	return Mark{}, false
}

// IsMark reports whether line is a mark with a known word.
func IsMark(line string) bool {
	_, ok := parseMark(line)
	return ok
}

// Mark parses a block of the kind Marker. Its Line is 0.
func (b *Block) Mark() Mark {
	line := firstLine(b.Text())
	m, _ := parseMark(line)
	m.Col += b.Margin(0)
	return m
}

func (s *scanner) takeMark() {
	line, _ := s.take()
	m, _ := parseMark(line)
	err := m.check(m.Argument)
	if err == nil {
		return
	}
	p := Problem{Range: Span(0, 0, len(line)), Code: "bad-mark", Message: fmt.Sprintf("#: %s: %v; write %s", m.Name, err, m.Usage)}
	if m.Name == "timeout" {
		p.Fix = addSeconds(m.Argument, Span(0, m.Col, m.Col+len(m.Argument)))
	}
	s.report(p)
}

// checkComment looks for a comment that was meant as a mark.
func (s *scanner) checkComment(n int, line string) {
	word, col := markWord(line)
	if word == "" {
		return
	}
	names := make([]string, len(Marks))
	for i := range Marks {
		names[i] = Marks[i].Name
	}
	if nearest, likely := suggest.Nearest(word, names); likely {
		meant := MarkPrefix + " " + nearest
		written := Span(n, 0, col+len(word))
		s.report(Problem{
			Range: written, Severity: Warning, Code: "mistyped-mark",
			Message: fmt.Sprintf("this is only a comment; did you mean the mark %q?", meant),
			Fix:     Replace("Change to "+meant, written, meant),
		})
	}
}

// checkInnerComments looks for marks among the lines that continue a command or a directive.
func (s *scanner) checkInnerComments() {
	for n, line := range eachLine(s.taken(), 0) {
		if m, ok := parseMark(line); ok {
			s.report(m.misplaced(Span(n, 0, len(line))))
		}
	}
}

func (m Mark) misplaced(r Range) Problem {
	return Problem{Range: r, Code: "misplaced-mark", Message: fmt.Sprintf("#: %s must stand above %s", m.Name, m.Targets)}
}

// MisplacedMark returns the problem that a Marker block has unless File.MarkApplies.
func (b *Block) MisplacedMark() Problem {
	line := firstLine(b.Text())
	return b.InSource(b.Mark().misplaced(Span(0, 0, len(line))))
}

// MarkApplies reports whether the mark at an index stands above something that it can apply to.
func (f *File) MarkApplies(index int, notations Notations) bool {
	targets := f.Block(index).Mark().Targets
	for i, b := range f.Blocks(index + 1) {
		switch {
		case b.Kind == Comment, b.Kind == Marker:
		case targets == AboveLine:
			line := firstLine(b.Text())
			return b.Kind == Output && f.startsExpectedLine(i) && notations.Split(line).HasOutput
		case b.Kind == Command:
			return targets&AboveCommand != 0
		case b.Kind == Heading:
			return targets&AboveHeading != 0
		case !letsMarksPass(b):
			return false
		}
	}
	return false
}

// letsMarksPass reports whether a block may stand between a mark and its command or heading.
func letsMarksPass(b *Block) bool {
	switch b.Kind {
	case Comment, Marker, Prose, Attachment:
		return true
	case Text, Output:
		return IsBlank(b.Text())
	default:
		return false
	}
}

// startsExpectedLine reports whether the first line of an Output block is
// expected, and is neither the status nor a blank line at the end.
func (f *File) startsExpectedLine(index int) bool {
	for _, b := range f.Blocks(index) {
		if b.Kind == Command || b.Kind == Prose {
			break
		}
		for n, line := range eachLine(b.Text(), f.LineOf(b)) {
			if b.Kind == Output && !IsBlank(line) {
				_, isStatus := f.StatusAt(n)
				return !isStatus
			}
		}
	}
	return false
}

// MarksAbove returns the marks of the command, heading or first expected line of the block at an index.
func (f *File) MarksAbove(index int) []Mark {
	isLine := f.Block(index).Kind == Output
	var marks []Mark
	for i := index - 1; i >= 0; i-- {
		b := f.Block(i)
		if !letsMarksPass(b) || isLine && b.Kind == Output {
			break
		}
		if b.Kind != Marker {
			continue
		}
		if m := b.Mark(); (m.Targets == AboveLine) == isLine {
			m.Line = f.LineOf(b)
			marks = append(marks, m)
		}
	}
	slices.Reverse(marks)
	return marks
}

func sameMarks(a, b []Mark) bool {
	return slices.EqualFunc(a, b, func(a, b Mark) bool { return a.Name == b.Name && a.Argument == b.Argument })
}
