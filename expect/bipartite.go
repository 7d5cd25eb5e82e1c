package expect

import (
	"math/bits"
	"strings"
	"unicode/utf8"
)

// group is equal expected lines of an unordered command.
type group struct {
	want    *Expected
	members []int32
	// candidates holds every actual line that may match, and held counts those that the group has.
	candidates []int32
	held       int
	// nextFree and nextHeld are how far the candidates have been searched for a free line, and for one to take over.
	nextFree, nextHeld int
}

// bipartite gives actual lines to groups by augmenting paths, which finds a maximum matching.
type bipartite struct {
	got    Lines
	groups []*group
	holder []*group
	// visitedIn holds the last round in which a path went through each actual line.
	visitedIn []int32
	round     int32
	isFree    func(g int32) bool
}

// fill gives the groups as many more lines as it can, from those that are free. A line that is not free must never become so.
func (m *bipartite) fill(groups []*group, isFree func(g int32) bool) {
	m.isFree = isFree
	for _, each := range m.groups {
		each.nextFree = 0
	}
	for grew := len(groups) > 0; grew; {
		grew = false
		m.round++
		for _, each := range m.groups {
			each.nextHeld = 0
		}
		for _, each := range groups {
			for each.held < len(each.members) && m.augment(each) {
				grew = true
			}
		}
	}
}

// augment gives a group one more line: a free one, or else one whose holder can get another.
func (m *bipartite) augment(taker *group) bool {
	for taker.nextFree < len(taker.candidates) {
		g := taker.candidates[taker.nextFree]
		taker.nextFree++
		if m.isFree(g) && taker.want.Matches(m.got.At(int(g))) {
			m.give(g, taker)
			return true
		}
	}
	for taker.nextHeld < len(taker.candidates) {
		g := taker.candidates[taker.nextHeld]
		taker.nextHeld++
		holder := m.holder[g]
		if holder == nil || holder == taker || m.visitedIn[g] == m.round || !taker.want.Matches(m.got.At(int(g))) {
			continue
		}
		m.visitedIn[g] = m.round
		if m.augment(holder) {
			m.give(g, taker)
			return true
		}
	}
	return false
}

func (m *bipartite) give(g int32, taker *group) {
	if holder := m.holder[g]; holder != nil {
		holder.held--
	}
	m.holder[g] = taker
	taker.held++
}

// gramSize is the length of the pieces of text by which lines are indexed.
const gramSize = 4

// findCandidates gives each group those of the open actual lines that hold its rarest gram.
// Trying every line for every group would take quadratic time.
func findCandidates(groups []*group, got Lines, open []int32) {
	size := 0
	for _, g := range open {
		size += len(got.At(int(g)))
	}
	// Grams share buckets, which adds candidates and loses none.
	width := min(bits.Len(uint(size)), 22)
	eachBucket := func(text string, visit func(bucket uint32)) {
		var gram uint32
		for i := range len(text) {
			gram = gram<<8 | uint32(text[i])
			if i >= gramSize-1 {
				visit(gram * 2654435761 >> (32 - width))
			}
		}
	}
	counts := make([]int32, 1<<width)
	for _, g := range open {
		eachBucket("\n"+got.At(int(g))+"\n", func(bucket uint32) { counts[bucket]++ })
	}

	// listOf holds one more than the index of a bucket's list, for the buckets that some group has chosen.
	listOf := make([]int32, len(counts))
	var lists [][]int32
	chosen := make([]int32, len(groups))
	for i, each := range groups {
		rarest := none
		for _, text := range each.want.requiredTexts() {
			eachBucket(text, func(bucket uint32) {
				if rarest == none || counts[bucket] < counts[rarest] {
					rarest = int(bucket)
				}
			})
		}
		if rarest == none {
			continue
		}
		if listOf[rarest] == 0 {
			lists = append(lists, make([]int32, 0, counts[rarest]))
			listOf[rarest] = int32(len(lists))
		}
		chosen[i] = listOf[rarest]
	}
	for _, g := range open {
		eachBucket("\n"+got.At(int(g))+"\n", func(bucket uint32) {
			if n := listOf[bucket] - 1; n >= 0 && (len(lists[n]) == 0 || lists[n][len(lists[n])-1] != g) {
				lists[n] = append(lists[n], g)
			}
		})
	}
	for i, each := range groups {
		each.candidates = open
		if chosen[i] > 0 {
			each.candidates = lists[chosen[i]-1]
		}
	}
}

// requiredTexts returns texts that each matching line holds, if it has a newline at both ends.
func (e *Expected) requiredTexts() []string {
	if text, isLiteral := e.literal(); isLiteral {
		return []string{"\n" + text + "\n"}
	}
	var texts []string
	if literals := e.matcher.literals; len(literals) > 0 {
		last := len(literals) - 1
		return append([]string{"\n" + literals[0], literals[last] + "\n"}, literals[1:last]...)
	}
	for _, text := range requiredTexts(e.matcher.source) {
		// In an expression, U+FFFD also matches a byte that is not UTF-8.
		if !strings.ContainsRune(text, utf8.RuneError) {
			texts = append(texts, text)
		}
	}
	return texts
}
