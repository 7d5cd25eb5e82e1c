package expect

import (
	"slices"
	"strings"
)

// matchInOrder aligns the sides if they match. Ending each stretch between two "..."
// lines as early as it can never loses a match, so there is no backtracking.
func (a *aligner) matchInOrder() bool {
	hasMarks := false
	for a.w < len(a.want) {
		s := stretch{from: a.w, floats: a.want[a.w].AnyLines}
		if s.floats {
			s.from++
		}
		s.to = s.from
		for s.to < len(a.want) && !a.want[s.to].AnyLines {
			s.to++
		}
		match := a.matchSingles
		if a.singlesEnd(s.from, s.to) < s.to {
			match = a.matchMarked
			hasMarks = true
		}
		if !match(s) {
			return false
		}
	}
	if hasMarks {
		a.preferMarkedLines()
	}
	return a.g == a.got.Len()
}

// stretch is the expected lines [from, to), which are followed by a lone "..." or by nothing.
type stretch struct {
	from, to int
	// floats is set if a lone "..." comes before them.
	floats bool
}

// matchSingles adds the ops of a stretch in which each line takes one.
func (a *aligner) matchSingles(s stretch) bool {
	at := a.g
	count := s.to - s.from
	if s.floats && s.to == len(a.want) {
		at = a.got.Len() - count
	} else if s.floats {
		at = a.find(s.from, s.to, a.g, a.got.Len())
	}
	if at < a.g || at+count > a.got.Len() || a.mismatch(s.from, s.to, at) >= 0 {
		return false
	}
	if s.floats {
		a.add(Absorb, 1, at-a.g)
	}
	a.add(Keep, count, count)
	return true
}

// singlesEnd returns the index of the next line that may not take exactly one, or limit.
func (a *aligner) singlesEnd(from, limit int) int {
	for from < limit && a.want[from].IsSingle() {
		from++
	}
	return from
}

// mismatch returns the first of the expected lines [from, to) that differs when they are put at an actual line, or -1.
func (a *aligner) mismatch(from, to, at int) int {
	for w := from; w < to; w++ {
		if !a.want[w].Matches(a.got.At(at + w - from)) {
			return w
		}
	}
	return -1
}

// find returns the first actual line in [at, limit) where the expected lines [from, to) fit, or -1.
func (a *aligner) find(from, to, at, limit int) int {
	isOpen := func(want Expected) bool {
		_, isLiteral := want.literal()
		return !isLiteral
	}
	if to-from > 8 && !slices.ContainsFunc(a.want[from:to], isOpen) {
		return a.findText(from, to, at, limit)
	}
	// The line that failed last is the likeliest to fail again.
	for suspect := -1; at+to-from <= limit; at++ {
		if suspect >= 0 && !a.want[suspect].Matches(a.got.At(at+suspect-from)) {
			continue
		}
		suspect = a.mismatch(from, to, at)
		if suspect < 0 {
			return at
		}
	}
	return -1
}

// findText is find for literal lines, in linear time however they repeat.
func (a *aligner) findText(from, to, at, limit int) int {
	var needle strings.Builder
	needle.WriteByte('\n')
	for _, want := range a.want[from:to] {
		text, _ := want.literal()
		if strings.Contains(text, "\n") {
			return -1
		}
		needle.WriteString(text)
		needle.WriteByte('\n')
	}
	text := a.got.text[a.got.starts[at]:a.got.starts[limit]]
	if strings.HasPrefix(text, needle.String()[1:]) {
		return at
	}
	offset := strings.Index(text, needle.String())
	if offset < 0 {
		return -1
	}
	return at + strings.Count(text[:offset+1], "\n")
}
