package vary

import (
	"slices"
	"strings"
	"time"

	"shout/expect"
)

// Merger makes one line of several.
type Merger struct {
	// PatternFor returns a declared pattern that matches each of the texts.
	PatternFor func(texts []string) (expect.Segment, bool)
	// Now, unless it is zero, is the time of the run. What names it varies, even if all the lines agree.
	Now time.Time
}

// Merge returns an expected line that fits each of some lines of output. It is base, with a
// pattern or a wildcard for each whole field in which they differ from it. It is nil if they are too long to tell.
func (m Merger) Merge(base []expect.Segment, samples [][]expect.Segment) []expect.Segment {
	t := table{rows: [][]token{tokensOf(base)}}
	for _, sample := range samples {
		t.rows = append(t.rows, tokensOf(sample))
	}
	partners := make([][]int, len(samples))
	for i, row := range t.rows[1:] {
		partners[i] = pairTokens(t.rows[0], row)
		if partners[i] == nil {
			return nil
		}
	}
	t.findSteady(partners, m.Now)
	t.dropPartsOfIDs()
	t.dropCoincidences()
	t.dropPadding()

	var merged []expect.Segment
	for n := range len(t.steady) + 1 {
		if t.varies(n) {
			merged = m.appendGap(merged, &t, n)
		}
		if n < len(t.steady) {
			merged = append(merged, t.steadySegment(n))
		}
	}
	return expect.Join(merged)
}

// table lines up the tokens of the base, in its first row, with those of the samples.
// Gap n is what lies in each row before the nth steady token.
type table struct {
	rows [][]token
	// steady holds, for each token that all the rows have, its index in each row.
	steady [][]int
}

func (t *table) findSteady(partners [][]int, now time.Time) {
	for i, own := range t.rows[0] {
		indexes := []int{i}
		for _, row := range partners {
			indexes = append(indexes, row[i])
		}
		isNow := !now.IsZero() && own.segment.Kind == expect.Literal && namesNow(own.kind, own.segment.Text, now)
		if !isNow && !slices.Contains(indexes, unpaired) {
			t.steady = append(t.steady, indexes)
		}
	}
}

func (t *table) steadyToken(n int) token { return t.rows[0][t.steady[n][0]] }

// steadySegment is the nth steady token. A variable whose value only happened to be that text loses its name.
func (t *table) steadySegment(n int) expect.Segment {
	segment := t.steadyToken(n).segment
	for r, i := range t.steady[n] {
		if t.rows[r][i].segment.Name != segment.Name {
			return expect.Segment{Text: segment.Text}
		}
	}
	return segment
}

func (t *table) gap(n, row int) []token {
	tokens := t.rows[row]
	if n < len(t.steady) {
		tokens = tokens[:t.steady[n][row]]
	}
	if n > 0 {
		tokens = tokens[t.steady[n-1][row]+1:]
	}
	return tokens
}

func (t *table) everyRow(n int, holds func(gap []token) bool) bool {
	for row := range t.rows {
		if !holds(t.gap(n, row)) {
			return false
		}
	}
	return true
}

func (t *table) varies(n int) bool {
	return !t.everyRow(n, func(gap []token) bool { return len(gap) == 0 })
}

// isRagged reports whether a gap is other than one field in some row.
func (t *table) isRagged(n int) bool {
	return t.varies(n) && !t.everyRow(n, func(gap []token) bool { return len(withoutOuterSpaces(gap)) == 1 })
}

func (t *table) isNumber(n int) bool {
	return t.everyRow(n, func(gap []token) bool { return len(gap) == 1 && gap[0].kind == number })
}

// dropPartsOfIDs gives up a part of an id that happened to be the same, such as the first of "3f9a61c2-7".
func (t *table) dropPartsOfIDs() {
	const shortest = 6
	isPart := func(n int) bool {
		own := t.steadyToken(n)
		return own.kind != moment && own.isIncidental() && len(own.segment.Text) >= shortest
	}
	isJoint := func(n int) bool { return t.steadyToken(n).isSign("-_") }
	var kept [][]int
	for n := 0; n < len(t.steady); n++ {
		hasNeighbour := n+1 < len(t.steady) && !t.varies(n+1)
		if hasNeighbour && (isPart(n) && isJoint(n+1) && t.varies(n+2) || t.varies(n) && isJoint(n) && isPart(n+1)) {
			n++
		} else {
			kept = append(kept, t.steady[n])
		}
	}
	t.steady = kept
}

// dropCoincidences joins two gaps if what lies between them is part of the same thing: the signs
// within an id, or, where the text has no layout at all, anything short of a word.
func (t *table) dropCoincidences() {
	var kept [][]int
	for from := 0; from < len(t.steady); {
		to := from + 1
		for to < len(t.steady) && !t.varies(to) {
			to++
		}
		onlyIDSigns, hasWord := true, false
		for n := from; n < to; n++ {
			own := t.steadyToken(n)
			onlyIDSigns = onlyIDSigns && own.isSign("+/-_")
			hasWord = hasWord || own.kind > sign && len(own.segment.Text) > 1 || own.segment.Name != ""
		}
		withinID := onlyIDSigns && t.varies(from) && t.varies(to) && (!t.isNumber(from) || !t.isNumber(to))
		withinNoise := !hasWord && t.isRagged(from) && t.isRagged(to)
		if !withinID && !withinNoise {
			kept = append(kept, t.steady[from:to]...)
		}
		from = to
	}
	t.steady = kept
}

// isLabel reports whether the nth steady token is a word, ":" or ",". A space beside one is layout, as in "error: ...", and not padding.
func (t *table) isLabel(n int) bool {
	if n < 0 || n >= len(t.steady) {
		return false
	}
	own := t.steadyToken(n)
	return own.kind > sign || own.isSign(":,")
}

// dropPadding gives up spaces that the runs share by chance, between a sign and text of no fixed shape.
// The rows "| o.+ =  |" and "| *  E . |" of a key's picture become "|...|", not "| ... |".
func (t *table) dropPadding() {
	var kept [][]int
	for n, indexes := range t.steady {
		touchesNoise := t.isRagged(n+1) && !t.isLabel(n-1) || t.isRagged(n) && !t.isLabel(n+1)
		if t.steadyToken(n).kind != space || !touchesNoise || n == 0 && !t.varies(0) {
			kept = append(kept, indexes)
		}
	}
	t.steady = kept
}

// appendGap adds what stands for gap n. Of padding whose width varies, one space is kept.
func (m Merger) appendGap(merged []expect.Segment, t *table, n int) []expect.Segment {
	everyText := func(holds func(string) bool) bool {
		return t.everyRow(n, func(gap []token) bool { return holds(textOf(gap)) })
	}
	before, after := "", ""
	if n > 0 && (!t.isRagged(n) || t.isLabel(n-1)) && everyText(func(text string) bool { return strings.HasPrefix(text, " ") }) {
		before = " "
	}
	if n < len(t.steady) && (!t.isRagged(n) || t.isLabel(n)) && everyText(func(text string) bool { return strings.HasSuffix(text[len(before):], " ") }) {
		after = " "
	}
	var texts []string
	for row := 1; row < len(t.rows); row++ {
		text := textOf(t.gap(n, row))
		texts = append(texts, text[len(before):len(text)-len(after)])
	}
	merged = append(merged, expect.Segment{Text: before})
	open, isDeclared := m.PatternFor(texts)
	hadWildcard := slices.ContainsFunc(t.gap(n, 0), func(own token) bool { return own.segment.Kind == expect.Wildcard })
	if !isDeclared || hadWildcard {
		open = expect.Segment{Kind: expect.Wildcard}
		// Dots are read from the left, so one before a wildcard could only be written with an escape.
		for last := len(merged) - 2; before == "" && last >= 0 && merged[last] == (expect.Segment{Text: "."}); last-- {
			merged = merged[:last]
		}
	}
	return append(merged, open, expect.Segment{Text: after})
}
