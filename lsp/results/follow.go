package results

import (
	"slices"

	"shout/parser"
	"shout/runner/report"
)

// Follow brings the results up to date after changes to the file. It reports
// whether any result went or turned stale; that they moved does not count.
func (s *Set) Follow(changes []parser.Change) (changed bool) {
	before, staleAfter := len(s.byBlock), s.staleAfter
	var touched []*Entry
	for _, change := range changes {
		touched = append(touched, s.transfer(change)...)
	}
	// Only the first change's line is sure to hold, and the others leave the text as it is.
	if len(changes) > 0 && len(changes[0].Added)+len(changes[0].Removed) > 0 {
		if above := s.file.CommandAt(s.file.IndexAt(changes[0].Line - 1)); above >= 0 {
			touched = append(touched, s.byBlock[s.file.Block(above)])
		}
	}
	for _, e := range touched {
		if e != nil && e.Block != nil {
			e.touched = true
			s.recheck(e)
		}
	}
	return len(s.byBlock) != before || s.staleAfter != staleAfter
}

// transfer moves entries to the new blocks that read the same, and voids the rest.
func (s *Set) transfer(change parser.Change) (moved []*Entry) {
	move := func(from, to *parser.Block) {
		if e := s.byBlock[from]; e != nil {
			delete(s.byBlock, from)
			e.Block, s.byBlock[to], moved = to, e, append(moved, e)
		}
	}
	notCommand := func(b *parser.Block) bool { return b.Kind != parser.Command }
	removed, added := slices.DeleteFunc(slices.Clone(change.Removed), notCommand), slices.DeleteFunc(slices.Clone(change.Added), notCommand)
	var lastSame *parser.Block
	for len(removed) > 0 && len(added) > 0 && removed[0].Code() == added[0].Code() {
		move(removed[0], added[0])
		lastSame, removed, added = added[0], removed[1:], added[1:]
	}
	for len(removed) > 0 && len(added) > 0 && removed[len(removed)-1].Code() == added[len(added)-1].Code() {
		move(removed[len(removed)-1], added[len(added)-1])
		removed, added = removed[:len(removed)-1], added[:len(added)-1]
	}
	if len(removed)+len(added) > 0 {
		s.staleAfter = min(s.staleAfter, s.ranBefore(change.Line, lastSame))
	}
	// One change may span much that it leaves alone. There, only what is unmistakable is followed.
	now := unique(change.Added)
	for text, b := range unique(change.Removed) {
		if b != nil && now[text] != nil && s.byBlock[now[text]] == nil {
			move(b, now[text])
		}
	}
	for _, b := range change.Removed {
		if e := s.byBlock[b]; e != nil {
			s.Void(e)
		}
	}
	return moved
}

// unique returns commands and directives by their text, with nil for a text that repeats.
func unique(blocks []*parser.Block) map[string]*parser.Block {
	byText := map[string]*parser.Block{}
	for _, b := range blocks {
		if b.Kind != parser.Command && b.Kind != parser.Setting {
			continue
		}
		if _, repeats := byText[b.Source]; repeats {
			byText[b.Source] = nil
		} else {
			byText[b.Source] = b
		}
	}
	return byText
}

// ranBefore returns the line, as the file was, of the last entry that a change leaves fresh:
// that of the block lastSame if it has one, and otherwise the last above the change's line.
func (s *Set) ranBefore(line int, lastSame *parser.Block) int {
	if e := s.byBlock[lastSame]; e != nil {
		return e.ranAt
	}
	for i := s.file.IndexAt(line - 1); i >= 0; i-- {
		if e := s.byBlock[s.file.Block(i)]; e != nil {
			return e.ranAt
		}
	}
	return -1
}

// Void drops an entry.
func (s *Set) Void(e *Entry) {
	delete(s.byBlock, e.Block)
	delete(s.noted, e)
	*e = Entry{ranAt: e.ranAt}
}

// recheck voids an entry whose expectation has changed, and otherwise finds the lines of its notes again.
func (s *Set) recheck(e *Entry) {
	if !e.Judged {
		return
	}
	now := s.caseOf(e)
	if !now.SameExpectation(e.expected) {
		s.Void(e)
		return
	}
	for i := range e.Notes {
		e.Notes[i].Offset = report.FailureLine(&now, e.Notes[i].comparison) - now.Line
	}
}

// SetBasis makes all results stale while basis differs from the one that they came from.
// It reports whether that changed anything.
func (s *Set) SetBasis(basis string) bool {
	was := s.basisChanged
	s.basisChanged = basis != s.basis
	return was != s.basisChanged
}
