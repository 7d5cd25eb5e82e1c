package results

import (
	"math"
	"slices"
	"sort"

	"shout/parser"
	"shout/runner/event"
)

// span is the items [from, to).
type span struct{ from, to int }

// gap is a place where the file has blocks that did not run, or lacks some that did.
// Its two sides are the blocks that are there now, and the items that were.
type gap struct {
	// above and below are the items around the gap, which may be -1 and one past the last.
	above, below int
	// commands counts those in the gap that have not run.
	commands int
	// depth is that of the outermost heading on either side.
	depth int
	// startsWithCommand and endsWithMark are set if the new blocks do that, or the old items did.
	startsWithCommand, endsWithMark bool
}

// addGap records that blocks stand where the items between above and below did.
func (s *Set) addGap(blocks []*parser.Block, above, below int) {
	g := gap{above: above, below: below, depth: math.MaxInt}
	var now, ran []identity
	for _, b := range blocks {
		id := s.identityOf(b)
		if id.kind == commandItem {
			g.commands++
		}
		if id.kind != directiveItem {
			now = append(now, id)
		}
	}
	// Without cases, it only matters whether there is anything.
	for i := above + 1; i < below && (s.Run.Isolated || len(ran) == 0); i++ {
		if s.items[i].kind != directiveItem {
			ran = append(ran, s.items[i].identity)
		}
	}
	if len(now)+len(ran) == 0 {
		return
	}
	g.addSide(now)
	g.addSide(ran)
	at := sort.Search(len(s.gaps), func(i int) bool { return s.gaps[i].above > above })
	s.gaps = slices.Insert(s.gaps, at, g)
}

func (g *gap) addSide(side []identity) {
	first := slices.IndexFunc(side, func(id identity) bool { return id.kind != markItem })
	g.startsWithCommand = g.startsWithCommand || first >= 0 && side[first].kind != headingItem
	g.endsWithMark = g.endsWithMark || len(side) > 0 && side[len(side)-1].kind == markItem
	for _, id := range side {
		if id.kind == headingItem {
			g.depth = min(g.depth, id.depth)
		}
	}
}

// reach returns the first item after a gap that shares no shell with it.
func (s *Set) reach(g gap) int {
	end := len(s.items)
	if !s.Run.Isolated {
		return end
	}
	// A heading that has gone ends no section.
	isHeading := func(i int) bool { return s.items[i].kind == headingItem && s.blocks[i] != nil }
	next := g.below
	for next < end && s.items[next].kind == markItem {
		next++
	}
	if next == end {
		return end
	}
	// depth is that of the outermost section that the gap changes.
	depth := g.depth
	if g.startsWithCommand || !isHeading(next) {
		depth = min(depth, s.depthAt(g.above))
	}
	if isHeading(next) && (g.endsWithMark || g.above >= 0 && s.items[g.above].kind == markItem) {
		depth = min(depth, s.items[next].depth)
		next++
	}
	for next < end && (!isHeading(next) || s.items[next].depth > depth) {
		next++
	}
	return next
}

// depthAt returns the depth of the section that an item lies in or starts, which is 0 above the first.
func (s *Set) depthAt(i int) int {
	for ; i >= 0; i-- {
		if s.items[i].kind == headingItem && s.blocks[i] != nil {
			return s.items[i].depth
		}
	}
	return 0
}

// findStale merges what the gaps make stale.
func (s *Set) findStale() {
	s.stale = nil
	gaps := slices.Clone(s.gaps)
	for _, i := range s.diverging {
		gaps = append(gaps, gapAfter(i))
	}
	slices.SortFunc(gaps, func(a, b gap) int { return a.below - b.below })
	for _, g := range gaps {
		to := s.reach(g)
		if last := len(s.stale) - 1; last >= 0 && g.below <= s.stale[last].to {
			s.stale[last].to = max(s.stale[last].to, to)
		} else {
			s.stale = append(s.stale, span{g.below, to})
		}
		if to == len(s.items) {
			return
		}
	}
}

// Stale reports whether something that an entry's result depends on has changed.
func (s *Set) Stale(e *Entry) bool {
	if s.AllStale() || e.outdated || s.hasErrors && e.rows > 0 && e.Verdict == event.Passed {
		return true
	}
	at := sort.Search(len(s.stale), func(i int) bool { return s.stale[i].to > e.item })
	return at < len(s.stale) && s.stale[at].from <= e.item
}

// AllStale reports whether the Basis has changed, or a file that could not run has been edited.
func (s *Set) AllStale() bool { return s.basis != s.Run.Basis || s.refused && s.edited }

// SetHasErrors makes every pass stale while the file could not run. An error need not touch
// a command or a directive, as when one is mistyped. It reports whether that changed anything.
func (s *Set) SetHasErrors(hasErrors bool) bool {
	changed := s.hasErrors != hasErrors
	s.hasErrors = hasErrors
	return changed
}

// Basis returns the basis as it is now.
func (s *Set) Basis() Basis { return s.basis }

// SetBasis makes all results stale while basis differs from the one that they came from.
// It reports whether that changed anything.
func (s *Set) SetBasis(basis Basis) bool {
	was := s.AllStale()
	s.basis = basis
	return was != s.AllStale()
}
