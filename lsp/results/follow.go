package results

import (
	"math"
	"shout/parser"
	"shout/runner/report"
	"slices"
)

// Follow brings the results up to date after changes to the file. It reports
// whether any result went or turned stale; that they moved does not count.
func (s *Set) Follow(changes []parser.Change) (changed bool) {
	before, staleFrom := len(s.byBlock), s.staleFrom
	var touched []*Entry
	for _, change := range changes {
		if change.Line < s.staleFrom && s.staleFrom != math.MaxInt {
			s.staleFrom = max(change.Line, s.staleFrom+change.Growth())
			staleFrom = s.staleFrom
		}
		touched = append(touched, s.transfer(change)...)
	}
	// Only the first change's index is sure to hold, and the others leave the text as it is.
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
	return len(s.byBlock) != before || s.staleFrom != staleFrom
}

// transfer moves entries to the new blocks of commands that read the same, and voids the rest.
func (s *Set) transfer(change parser.Change) (moved []*Entry) {
	notCommand := func(b *parser.Block) bool { return b.Kind != parser.Command }
	removed, added := slices.DeleteFunc(slices.Clone(change.Removed), notCommand), slices.DeleteFunc(slices.Clone(change.Added), notCommand)
	move := func(from, to *parser.Block) {
		if e := s.byBlock[from]; e != nil {
			delete(s.byBlock, from)
			e.Block, s.byBlock[to], moved = to, e, append(moved, e)
		}
	}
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
		line := change.Line
		for _, b := range change.Added[:slices.Index(change.Added, lastSame)+1] {
			line += b.Height()
		}
		s.staleFrom = min(s.staleFrom, line)
	}
	for _, b := range change.Removed {
		if e := s.byBlock[b]; e != nil {
			s.void(e)
		}
	}
	return moved
}

func (s *Set) void(e *Entry) {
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
		s.void(e)
		return
	}
	for i := range e.Notes {
		e.Notes[i].Offset = report.FailureLine(&now, e.Notes[i].comparison) - now.Line
	}
}

// SetContext makes all results stale while context differs from the one that they came from.
// It reports whether that changed anything.
func (s *Set) SetContext(context string) bool {
	was := s.contextStale
	s.contextStale = context != s.context
	return was != s.contextStale
}
