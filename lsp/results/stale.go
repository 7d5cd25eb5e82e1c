package results

import (
	"math"
	"slices"
	"sort"

	"shout/parser"
)

// span is the items [from, to).
type span struct{ from, to int }

// gap is a place where the file has blocks that did not run, or lacks some that did.
type gap struct {
	// after is the last item above the gap, or -1.
	after int
	// stale is the items that ran after what differs.
	stale span
	// commands counts those in the gap that have not run.
	commands int
}

// addGap records that blocks stand where the items between above and below did.
func (s *Set) addGap(blocks []*parser.Block, above, below int) {
	var now, ran []identity
	g := gap{after: above, stale: span{below, len(s.items)}}
	for _, b := range blocks {
		switch s.kindOf(b) {
		case directiveItem:
			continue
		case commandItem:
			g.commands++
		default:
		}
		now = append(now, s.identityOf(b))
	}
	for i := above + 1; i < below; i++ {
		if s.items[i].kind == directiveItem {
			continue
		}
		ran = append(ran, s.items[i].identity)
		// Without cases, only whether there are any matters.
		if !s.Run.Isolated {
			break
		}
	}
	if len(now)+len(ran) == 0 {
		return
	}
	if s.Run.Isolated {
		g.stale.to = s.reach(above, below, now, ran)
	}
	at := sort.Search(len(s.gaps), func(i int) bool { return s.gaps[i].after > above })
	s.gaps = slices.Insert(s.gaps, at, g)
}

// reach returns the first item after a gap that shares no case with it. now and ran are the gap's two sides.
func (s *Set) reach(above, below int, now, ran []identity) int {
	next := below
	for next < len(s.items) && s.items[next].kind == markItem {
		next++
	}
	beforeHeading := next == len(s.items) || s.items[next].kind == headingItem

	// depth is that of the outermost section that the gap changes.
	depth := math.MaxInt
	if !beforeHeading || startsWithCommand(now) || startsWithCommand(ran) {
		depth = s.depthAt(above)
	}
	for _, id := range slices.Concat(now, ran) {
		if id.kind == headingItem {
			depth = min(depth, id.depth)
		}
	}
	marksChange := above >= 0 && s.items[above].kind == markItem || endsWithMark(now) || endsWithMark(ran)
	if marksChange && beforeHeading && next < len(s.items) {
		depth = min(depth, s.items[next].depth)
		next++
	}
	for next < len(s.items) && (s.items[next].kind != headingItem || s.items[next].depth > depth) {
		next++
	}
	return next
}

// depthAt returns the depth of the section that an item lies in or starts, which is 0 above the first.
func (s *Set) depthAt(i int) int {
	for ; i >= 0; i-- {
		if s.items[i].kind == headingItem {
			return s.items[i].depth
		}
	}
	return 0
}

func startsWithCommand(side []identity) bool {
	first := slices.IndexFunc(side, func(id identity) bool { return id.kind != markItem })
	return first >= 0 && side[first].kind != headingItem
}

func endsWithMark(side []identity) bool { return len(side) > 0 && side[len(side)-1].kind == markItem }

// findStale merges what the gaps make stale.
func (s *Set) findStale() {
	s.stale = nil
	for _, g := range s.gaps {
		if last := len(s.stale) - 1; last >= 0 && g.stale.from <= s.stale[last].to {
			s.stale[last].to = max(s.stale[last].to, g.stale.to)
		} else {
			s.stale = append(s.stale, g.stale)
		}
	}
}

// Stale reports whether something that an entry's result depends on has changed.
func (s *Set) Stale(e *Entry) bool {
	if s.AllStale() || e.outdated {
		return true
	}
	at := sort.Search(len(s.stale), func(i int) bool { return s.stale[i].to > e.item })
	return at < len(s.stale) && s.stale[at].from <= e.item
}

// AllStale reports whether the Basis has changed, or a file that could not run has been edited.
func (s *Set) AllStale() bool { return s.basis != s.Run.Basis || s.refused && s.edited }

// Basis returns the basis as it is now.
func (s *Set) Basis() Basis { return s.basis }

// SetBasis makes all results stale while basis differs from the one that they came from.
// It reports whether that changed anything.
func (s *Set) SetBasis(basis Basis) bool {
	was := s.AllStale()
	s.basis = basis
	return was != s.AllStale()
}
