package expect

import "sort"

const (
	// thoroughWork is how many line comparisons one alignment may spend on the best
	// answer. Past it, answers are still right but may mark more lines as changed.
	thoroughWork = 1 << 23
	// tableLimit is the largest table to fill, and smallTable one that is always worth it.
	tableLimit, smallTable = 1 << 21, 1 << 10
	// nearby is how many lines ahead to look once the budget is spent.
	nearby = 48
)

// between aligns up to the given ends, handing a stretch too large for a table to large.
func (a *aligner) between(wantEnd, gotEnd int, large func(wantEnd, gotEnd int)) {
	for a.w < wantEnd && a.g < gotEnd && a.keeps(a.w, a.g) {
		a.add(Keep, 1, 1)
	}
	tail := 0
	for a.w < wantEnd && a.g < gotEnd && a.keeps(wantEnd-1, gotEnd-1) {
		wantEnd--
		gotEnd--
		tail++
	}
	switch cells := (wantEnd - a.w) * (gotEnd - a.g); {
	case cells == 0:
		a.blindly(wantEnd, gotEnd)
	case cells <= max(smallTable, min(a.budget, tableLimit)):
		a.budget -= cells
		a.byTable(wantEnd, gotEnd)
	default:
		large(wantEnd, gotEnd)
	}
	a.add(Keep, tail, tail)
}

// blindly pairs lines in order, without searching.
func (a *aligner) blindly(wantEnd, gotEnd int) {
	for a.w < wantEnd {
		switch {
		case a.want[a.w].AnyLines:
			a.add(Absorb, 1, max(0, gotEnd-a.g-(wantEnd-a.w-1)))
		case a.g == gotEnd:
			a.addAbsent()
		default:
			a.addGreedily(gotEnd)
		}
	}
	a.add(Insert, 0, gotEnd-a.g)
}

// keeps reports whether an expected line takes exactly one line, and matches this one.
func (a *aligner) keeps(w, g int) bool { return a.want[w].IsSingle() && a.want[w].Matches(a.got.At(g)) }

// addAbsent extends the ops by an expected line that has no actual one.
func (a *aligner) addAbsent() {
	if a.want[a.w].Optional {
		a.addMatch(0)
	} else {
		a.add(Delete, 1, 0)
	}
}

// addGreedily gives the next expected line all that it can take. If it needs a line and matches none, it is replaced.
func (a *aligner) addGreedily(gotEnd int) {
	want := &a.want[a.w]
	taken := 0
	for a.g+taken < gotEnd && (taken == 0 || want.Repeated) && want.Matches(a.got.At(a.g+taken)) {
		taken++
	}
	if taken > 0 || want.Optional {
		a.addMatch(taken)
	} else {
		a.add(Replace, 1, 1)
	}
}

// byStepping steps over small changes, which needs no index of the lines, and leaves the rest to byAnchors.
func (a *aligner) byStepping(wantEnd, gotEnd int) {
	const small = 16
	for a.w < wantEnd && a.g < gotEnd {
		if a.keeps(a.w, a.g) {
			a.add(Keep, 1, 1)
			continue
		}
		limit := min(wantEnd, a.w+2*small)
		w, g, found := a.nextAgreement(limit, gotEnd, small)
		if !found || a.singlesEnd(a.w, limit) < limit {
			break
		}
		a.between(w, g, a.blindly)
	}
	a.between(wantEnd, gotEnd, a.byAnchors)
}

// byAnchors splits at lines that occur once on each side and in the same order, as patience diff does.
func (a *aligner) byAnchors(wantEnd, gotEnd int) {
	for _, anchor := range longestAscending(a.uniquePairs(wantEnd, gotEnd)) {
		a.between(int(anchor.want), int(anchor.got), a.byWalking)
		a.add(Keep, 1, 1)
	}
	a.between(wantEnd, gotEnd, a.byWalking)
}

type pair struct{ want, got int32 }

func (a *aligner) uniquePairs(wantEnd, gotEnd int) []pair {
	const unseen, repeated = -1, -2
	var pairs []pair
	index := make(map[string]int32, min(wantEnd-a.w, 1<<20))
	for w := a.w; w < wantEnd; w++ {
		text, isLiteral := a.want[w].literal()
		if !isLiteral || !a.want[w].IsSingle() {
			continue
		}
		if i, seen := index[text]; seen {
			pairs[i].got = repeated
		} else {
			index[text] = int32(len(pairs))
			pairs = append(pairs, pair{int32(w), unseen})
		}
	}
	for g := a.g; g < gotEnd; g++ {
		if i, ok := index[a.got.At(g)]; ok && pairs[i].got == unseen {
			pairs[i].got = int32(g)
		} else if ok {
			pairs[i].got = repeated
		}
	}
	unique := pairs[:0]
	for _, p := range pairs {
		if p.got >= 0 {
			unique = append(unique, p)
		}
	}
	return unique
}

// longestAscending returns the longest subsequence of pairs whose actual lines ascend.
func longestAscending(pairs []pair) []pair {
	var ends []int // ends[n] is the best last pair for a subsequence of length n+1
	previous := make([]int, len(pairs))
	for i, p := range pairs {
		n := sort.Search(len(ends), func(n int) bool { return pairs[ends[n]].got > p.got })
		if n == len(ends) {
			ends = append(ends, 0)
		}
		ends[n] = i
		if n > 0 {
			previous[i] = ends[n-1]
		}
	}
	longest := make([]pair, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		longest[n] = pairs[ends[n]]
		if n > 0 {
			ends[n-1] = previous[ends[n]]
		}
	}
	return longest
}

// byWalking goes down both sides, and after a difference picks up at the nearest agreement.
func (a *aligner) byWalking(wantEnd, gotEnd int) {
	for a.w < wantEnd && a.g < gotEnd {
		switch {
		case a.want[a.w].AnyLines:
			a.add(Absorb, 1, a.afterWildcard(wantEnd, gotEnd)-a.g)
		case !a.want[a.w].IsSingle() || a.keeps(a.w, a.g):
			a.addGreedily(gotEnd)
		default:
			w, g, _ := a.nextAgreement(a.singlesEnd(a.w, min(wantEnd, a.w+a.reach())), gotEnd, a.reach())
			a.between(w, g, a.blindly)
		}
	}
	a.blindly(wantEnd, gotEnd)
}

func (a *aligner) reach() int {
	if a.budget > 0 {
		return 1024
	}
	return nearby
}

// afterWildcard returns the actual line at which the stretch after a "..." line fits best.
func (a *aligner) afterWildcard(wantEnd, gotEnd int) int {
	from := a.w + 1
	to := a.singlesEnd(from, wantEnd)
	if to == wantEnd {
		return max(a.g, gotEnd-(to-from))
	}
	search := func(from, to int) int {
		limit := min(gotEnd, a.g+max(a.budget, nearby)+to-from)
		at := a.find(from, to, a.g, limit)
		if at < 0 {
			a.budget -= limit - a.g
		}
		return at
	}
	if at := search(from, to); at >= 0 {
		return at
	}
	for w := from; to-from > 1 && w < min(to, from+3); w++ {
		if at := search(w, w+1); at >= 0 {
			return max(a.g, at-(w-from))
		}
	}
	return a.g
}

// nextAgreement returns the nearest lines from which a few in a row match, or else some way ahead on both sides.
func (a *aligner) nextAgreement(wantEnd, gotEnd, reach int) (w, g int, found bool) {
	const inARow = 3
	for distance := 1; distance < reach-inARow; distance++ {
		for w = a.w; w <= a.w+distance && w < wantEnd; w++ {
			a.budget--
			g = a.g + distance - (w - a.w)
			if n := min(inARow, wantEnd-w); g+n <= gotEnd && a.mismatch(w, w+n, g) < 0 {
				return w, g, true
			}
		}
	}
	step := min(nearby/2, wantEnd-a.w, gotEnd-a.g)
	return a.w + step, a.g + step, false
}
