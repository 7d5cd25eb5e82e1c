package parser

import (
	"fmt"
	"strings"
)

// The limits that keep a file of the largest size within 1 GB of memory.
const (
	maxBlocks   = 2_000_000
	maxProblems = 100_000
)

// unfinished says what the last block would take from text that the scanner was not given.
type unfinished uint8

const (
	takesNothing      unfinished = iota
	takesContinuation            // a "> " line
	takesAnyLine
)

// grammar is a syntax that can be read from any block on, knowing only whether a command came before.
type grammar interface {
	// readBlock takes the lines of the next block, and sets its kind.
	readBlock(s *scanner, b *Block)
	// mayContinue reports whether a line could be part of an unfinished command above it.
	mayContinue(line string) bool
}

// scanner cuts text into blocks. All that it carries from one block to the next
// is inBody, which is what lets a parse start and stop at any block.
type scanner struct {
	Options
	text       string
	inBody     bool
	unfinished unfinished

	at           int // offset of the next line
	start        int // offset of the block being read
	height       int // its lines so far
	problems     []Problem
	blocks       []*Block
	problemCount int // in all blocks so far
}

func (s *scanner) scan(g grammar) []*Block {
	for s.at < len(s.text) {
		s.start = s.at
		s.height = 0
		s.problems = nil
		b := &Block{inBody: s.inBody}
		if len(s.blocks) < maxBlocks && s.problemCount < maxProblems {
			g.readBlock(s, b)
		} else {
			s.takeRest(b)
		}
		b.Source = s.taken()
		b.height = int32(s.height)
		s.checkBytes(b)
		b.Problems = s.problems
		s.problemCount += len(s.problems)
		s.blocks = append(s.blocks, b)
	}
	return s.blocks
}

// takeRest gives up on a file that would take too much memory.
func (s *scanner) takeRest(b *Block) {
	b.Kind = Prose
	message := fmt.Sprintf("the file has more than the limit of %d commands, comments and directives", maxBlocks)
	if s.problemCount >= maxProblems {
		message = fmt.Sprintf("the rest of the file was not read, after %d problems", maxProblems)
	}
	s.report(Problem{Code: "unreadable", Message: message})
	for more := true; more; {
		_, more = s.take()
	}
}

// taken returns the lines of the block so far.
func (s *scanner) taken() string { return s.text[s.start:s.at] }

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
	s.at = len(s.text) - len(rest)
	s.height++
	return line, true
}

// takeRun takes lines for as long as kindOf gives the block's kind, and checks each.
func (s *scanner) takeRun(b *Block, kindOf func(string) Kind, check func(n int, line string)) {
	for s.at < len(s.text) && s.height < maxRun && kindOf(s.peek()) == b.Kind {
		line, _ := s.take()
		check(s.height-1, line)
	}
}

func (s *scanner) report(p Problem) { s.problems = append(s.problems, p) }

// rescanNearby is Syntax.rescan for a grammar. It reads no further than the edit reaches.
func rescanNearby(g grammar, f *File, edit Edit) (from, to int, blocks []*Block) {
	from = firstAffected(f, edit.Range.Start.Line)
	to = f.IndexAt(edit.Range.End.Line) + 1
	inBody := from < f.Len() && f.Block(from).inBody
	text := ApplyEdits(f.source(from, to), []Edit{{edit.Range.Shift(-f.startOf(from)), edit.Text}})

	// Take in twice as many blocks each time, so that a far reach stays linear.
	for more := 1; ; more *= 2 {
		s := scanner{Options: f.Options, text: text, inBody: inBody}
		s.scan(g)
		if to == f.Len() || s.leavesAlone(g, f.Block(to)) {
			return from, to, s.blocks
		}
		next := min(to+more, f.Len())
		text += f.source(to, next)
		to = next
	}
}

// firstAffected returns the index of the first block that an edit of line could change.
func firstAffected(f *File, line int) int {
	at := max(f.IndexAt(line), 0)
	// A command or a directive may go on after comments.
	for i := at - 1; i >= 0; i-- {
		b := f.Block(i)
		if b.Continues || b.Kind == Setting {
			return i
		}
		if !isComment(b.Source) {
			break
		}
	}
	return at
}

// leavesAlone reports whether next would be read as it was, after the text that has been scanned.
func (s *scanner) leavesAlone(g grammar, next *Block) bool {
	line, _ := cutLine(next.Source)
	endsLine := s.text == "" || strings.HasSuffix(s.text, "\n")
	takesNext := s.unfinished == takesAnyLine || s.unfinished == takesContinuation && g.mayContinue(line)
	return endsLine && !takesNext && s.inBody == next.inBody
}
