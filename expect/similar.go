package expect

import (
	"hash/fnv"
	"iter"
	"math/bits"
	"slices"
	"strings"
)

// wordsOf yields the runs of letters and digits near the start of a line.
func wordsOf(line string) iter.Seq[string] {
	const enough = 256
	return strings.FieldsFuncSeq(line[:min(len(line), enough)], func(r rune) bool { return !IsAlphanumeric(r) })
}

// wordSet is the words of a line, as a bit for the hash of each.
type wordSet [8]uint64

func wordSetOf(line string) wordSet {
	var set wordSet
	for word := range wordsOf(line) {
		hash := fnv.New32a()
		hash.Write([]byte(word))
		bit := hash.Sum32() % uint32(64*len(set))
		set[bit/64] |= 1 << (bit % 64)
	}
	return set
}

func (s *wordSet) shared(other *wordSet) int {
	count := 0
	for i := range s {
		count += bits.OnesCount64(s[i] & other[i])
	}
	return count
}

// wordWorth is how many shared bytes a shared word counts for.
const wordWorth = 16

// sharedEnds counts the bytes that two lines share at their starts and at their ends, up to a point.
func sharedEnds(a, b string) int {
	limit := min(len(a), len(b), 32)
	start, end := 0, 0
	for start < limit && a[start] == b[start] {
		start++
	}
	for start+end < limit && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start + end
}

// pairSimilar pairs each missing line with the line left over that is most like it, if that has half of its words.
// An update then changes the line where it stands, and keeps its wildcards.
func (p *pairing) pairSimilar() {
	var missing []int32
	for w := range p.want {
		if p.isMissing(w) {
			missing = append(missing, int32(w))
		}
	}
	if len(missing) == 0 {
		return
	}
	linesWith := make(map[string]*[]int32, min(len(missing), mostReserved))
	sets := make([]wordSet, p.got.Len())
	for g := range p.got.Len() {
		if !p.isLeftOver(g) {
			continue
		}
		sets[g] = wordSetOf(p.got.At(g))
		for word := range wordsOf(p.got.At(g)) {
			lines := linesWith[word]
			if lines == nil {
				lines = new([]int32)
				linesWith[word] = lines
			}
			*lines = append(*lines, int32(g))
		}
	}
	for _, w := range missing {
		text := p.want[w].Text
		words := wordSetOf(text)
		wordCount := words.shared(&words)
		best, bestScore := int32(none), 0
		for _, g := range p.likelyLines(text, linesWith) {
			shared := words.shared(&sets[g])
			if p.taker[g] != none || 2*shared < wordCount {
				continue
			}
			if score := wordWorth*shared + sharedEnds(text, p.got.At(int(g))); score > bestScore {
				best, bestScore = g, score
			}
		}
		if best != none {
			p.pair(w, best)
			p.isSimilar[w] = true
		}
	}
}

// likelyLines returns a few of the lines that have the rarest words of text.
func (p *pairing) likelyLines(text string, linesWith map[string]*[]int32) []int32 {
	const few = 24
	lists := make([][]int32, 0, few)
	for word := range wordsOf(text) {
		if lines := linesWith[word]; lines != nil {
			for len(*lines) > 0 && p.taker[(*lines)[0]] != none {
				*lines = (*lines)[1:]
			}
			lists = append(lists, *lines)
		}
	}
	slices.SortStableFunc(lists, func(a, b []int32) int { return len(a) - len(b) })
	likely := make([]int32, 0, few)
	for _, lines := range lists {
		likely = append(likely, lines[:min(len(lines), few-len(likely))]...)
	}
	return likely
}
