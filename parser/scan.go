package parser

import (
	"strings"

	"shout/parser/shellscan"
)

// appetite is what the last block would take from text that the scanner was not given.
type appetite uint8

const (
	nothing      appetite = iota
	continuation          // a "> " line, perhaps after comments
	anyLine
)

// scanner cuts text into blocks. All that it carries from one block to the next
// is inBody, which is what lets a parse start and stop at any block.
type scanner struct {
	Options
	text     string
	inBody   bool
	appetite appetite

	at       int // offset of the next line
	start    int // offset of the block being read
	height   int // its lines so far
	problems []Problem
	blocks   []*Block
}

func (s *scanner) scan() {
	next := s.transcriptBlock
	if s.Syntax == Cram {
		next = s.cramBlock
	}
	for s.at < len(s.text) {
		s.start, s.height, s.problems = s.at, 0, nil
		b := &Block{inBody: s.inBody}
		next(b)
		b.Source, b.height, b.Problems = s.text[s.start:s.at], int32(s.height), s.problems
		s.checkBytes(b)
		s.blocks = append(s.blocks, b)
	}
}

// peek returns the next line without taking it.
func (s *scanner) peek() string {
	line, _ := cutLine(s.text[s.at:])
	return line
}

// take adds the next line to the block.
func (s *scanner) take() (line string, ok bool) {
	if s.at == len(s.text) {
		return "", false
	}
	line, rest := cutLine(s.text[s.at:])
	s.at, s.height = len(s.text)-len(rest), s.height+1
	return line, true
}

// run takes lines for as long as kindOf gives the block's kind, and checks each.
func (s *scanner) run(b *Block, kindOf func(string) Kind, check func(n int, line string)) {
	for s.at < len(s.text) && s.height < maxRun {
		line, rest := cutLine(s.text[s.at:])
		if kindOf(line) != b.Kind {
			return
		}
		check(s.height, line)
		s.at, s.height = len(s.text)-len(rest), s.height+1
	}
}

func (s *scanner) report(p Problem) { s.problems = append(s.problems, p) }

func (s *scanner) kindOf(line string) Kind {
	switch {
	case isComment(line):
		if _, depth := heading(line); depth > 0 {
			return Heading
		}
		return Comment
	case commandPrefix(line) > 0:
		return Command
	case s.inBody:
		return Output
	case strings.HasPrefix(line, "@"):
		return Setting
	case s.Syntax == Setup && !IsBlank(line) && indentedMistake(0, line) == nil:
		return Command
	}
	return Text
}

func (s *scanner) transcriptBlock(b *Block) {
	switch b.Kind = s.kindOf(s.peek()); b.Kind {
	case Command:
		s.command(b)
	case Setting:
		s.directive()
	case Heading:
		s.take()
	case Comment:
		s.run(b, s.kindOf, func(int, string) {})
	case Output:
		s.output()
	case Text:
		s.run(b, s.kindOf, s.checkText)
	}
}

// output is run for expected lines, of which there may be millions. Most are told by their first and last bytes.
func (s *scanner) output() {
	rest := s.text[s.at:]
	for ; rest != "" && s.height < maxRun; s.height++ {
		line, after := cutLine(rest)
		if c := rest[0]; c == '$' || c == '#' || c == '@' || strings.HasSuffix(line, ")") {
			if s.kindOf(line) != Output {
				break
			}
			s.checkOutput(s.height, line)
		}
		rest = after
	}
	s.at = len(s.text) - len(rest)
}

func (s *scanner) command(b *Block) {
	line, _ := s.take()
	width := commandPrefix(line)
	if width == 0 {
		b.prompt = noPrompt
		if b.Continues = shellscan.Read(s.Flavor, line, s.take).Open; b.Continues {
			s.appetite = anyLine
			s.checkSwallowed()
		}
		return
	}
	s.inBody = true
	if s.Flavor != shellscan.PowerShell {
		b.Continues = shellscan.Read(s.Flavor, line[width:], s.continuation).Open
		return
	}
	for b.Continues = true; ; {
		if _, ok := s.continuation(); !ok {
			return
		}
	}
}

// pastComments calls accept with the next line that is not a comment. If accept
// agrees, it takes the comments and that line. wanted is noted if the text ends first.
func (s *scanner) pastComments(wanted appetite, accept func(string) bool) (string, bool) {
	at, height := s.at, s.height
	line, ok := s.take()
	for ok && isComment(line) {
		line, ok = s.take()
	}
	if ok && accept(line) {
		return line, true
	}
	if !ok {
		s.appetite = wanted
	}
	s.at, s.height = at, height
	return "", false
}

func (s *scanner) continuation() (string, bool) {
	line, ok := s.pastComments(continuation, IsContinuation)
	return line[continuationPrefix(line):], ok
}

func (s *scanner) directive() {
	line, _ := s.take()
	if d := directiveOn(line); d != nil {
		for ok := true; ok && d.continued(line); {
			// A stray backslash must not swallow a command or a directive.
			line, ok = s.pastComments(anyLine, func(next string) bool { return !IsReserved(next) })
		}
	}
	_, s.problems = parseDirective(s.text[s.start:s.at])
}

// wouldTake reports whether the last block could have grown, had the text gone on with next.
func (s *scanner) wouldTake(next *Block) bool {
	line, _ := cutLine(next.Source)
	if s.Syntax == Cram {
		return s.appetite == continuation && strings.HasPrefix(line, cramContinuation)
	}
	return s.appetite == anyLine || s.appetite == continuation && (isComment(line) || IsContinuation(line))
}
