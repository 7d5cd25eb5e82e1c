package vary

import (
	"slices"
	"strings"
	"unicode"

	"shout/expect"
)

// token is a field of a literal segment, or any other segment as a whole.
type token struct {
	segment expect.Segment
	kind    fieldKind
}

func tokensOf(segments []expect.Segment) []token {
	var tokens []token
	for _, segment := range expect.Join(segments) {
		if segment.Kind != expect.Literal {
			tokens = append(tokens, token{segment, identifier})
			continue
		}
		for _, f := range fieldsOf(segment.Text) {
			tokens = append(tokens, token{expect.Segment{Text: segment.Text[f.start:f.end]}, f.kind})
		}
	}
	return tokens
}

func textOf(tokens []token) string {
	var text strings.Builder
	for _, t := range tokens {
		text.WriteString(t.segment.Text)
	}
	return text.String()
}

func withoutOuterSpaces(tokens []token) []token {
	if len(tokens) > 0 && tokens[0].kind == space {
		tokens = tokens[1:]
	}
	if last := len(tokens) - 1; last >= 0 && tokens[last].kind == space {
		tokens = tokens[:last]
	}
	return tokens
}

// isSign reports whether the token is one of some signs.
func (t token) isSign(signs string) bool {
	return t.kind == sign && strings.Contains(signs, t.segment.Text)
}

// same reports whether a token of an expected line stands for a token of a line of output.
func (t token) same(other token) bool {
	if t.segment.Name != "" && t.segment.Name == other.segment.Name {
		return true
	}
	if t.segment.IsOpen() {
		return t.segment.Kind == expect.Wildcard && other.segment.Kind == expect.Wildcard
	}
	return t.segment.Text == other.segment.Text
}

// pairTokens returns, for each token of an expected line, the index of the same token in a line of output.
// It is nil if the two are too long and too different to compare.
func pairTokens(base, sample []token) []int {
	partners := make([]int, len(base))
	// Lines of one layout are compared field by field, since a number in another column is a coincidence.
	sameLayout := len(base) == len(sample)
	for i := 0; i < len(base) && sameLayout; i++ {
		partners[i] = i
		if !base[i].same(sample[i]) {
			partners[i] = unpaired
			sameLayout = base[i].kind.mayVary() && sample[i].kind > sign || base[i].kind > sign && sample[i].kind.mayVary()
		}
	}
	if sameLayout {
		return partners
	}

	head, tail := 0, 0
	for head < min(len(base), len(sample)) && base[head].same(sample[head]) {
		partners[head] = head
		head++
	}
	for head+tail < min(len(base), len(sample)) && base[len(base)-1-tail].same(sample[len(sample)-1-tail]) {
		tail++
		partners[len(base)-tail] = len(sample) - tail
	}
	if (len(base)-head-tail)*(len(sample)-head-tail) > pairLimit {
		return nil
	}
	middle := bestPairs(len(base)-head-tail, len(sample)-head-tail, func(i, j int) (int, int) {
		switch t := base[head+i]; {
		case !t.same(sample[head+j]):
			return 0, 1
		case t.kind == word && len(t.segment.Text) > 1, t.segment.Kind != expect.Literal:
			return 8, 1
		}
		return 1, 1
	})
	for i, j := range middle {
		partners[head+i] = j
		if j != unpaired {
			partners[head+i] += head
		}
	}
	return partners
}

// IsAlike reports whether a line of output starts or ends as an expected line does, or both are one number or id.
func IsAlike(expected, actual []expect.Segment) bool {
	base, sample := withoutOuterSpaces(tokensOf(expected)), withoutOuterSpaces(tokensOf(actual))
	if len(base) == 0 || len(sample) == 0 {
		return false
	}
	if len(base) == 1 && len(sample) == 1 {
		return base[0].kind.mayVary() && sample[0].kind.mayVary()
	}
	return base[0].same(sample[0]) || base[len(base)-1].same(sample[len(sample)-1])
}

// SameLayout reports whether two lines differ only in fields that may vary, such as numbers.
func SameLayout(a, b []expect.Segment) bool {
	return slices.EqualFunc(tokensOf(a), tokensOf(b), func(a, b token) bool { return a.same(b) || a.kind.mayVary() && b.kind.mayVary() })
}

// Steadiness counts the words, signs and names in a line, which are what it checks.
func Steadiness(segments []expect.Segment) int {
	return len(slices.DeleteFunc(tokensOf(segments), token.isVacant))
}

// Significance is Steadiness without what looks like a time, an id or a duration.
func Significance(segments []expect.Segment) int {
	return len(slices.DeleteFunc(tokensOf(segments), func(t token) bool { return t.isVacant() || t.isIncidental() }))
}

func (t token) isVacant() bool { return t.kind == space || t.segment.Kind == expect.Wildcard }

// ChecksNothing reports whether a line has wildcards, and nothing else but spaces.
func ChecksNothing(segments []expect.Segment) bool {
	hasWildcard := false
	for _, s := range segments {
		if s.Kind == expect.Wildcard {
			hasWildcard = true
		} else if s.Kind != expect.Literal || strings.TrimSpace(s.Text) != "" {
			return false
		}
	}
	return hasWildcard
}

// HasSubstance reports whether a line checks any letter, digit or name.
func HasSubstance(segments []expect.Segment) bool {
	for _, s := range segments {
		if s.Kind != expect.Wildcard && (s.Kind != expect.Literal || strings.ContainsFunc(s.Text, expect.IsAlphanumeric)) {
			return true
		}
	}
	return false
}

// OnlyIncidental reports whether a line of output differs from an expected line only in what looks
// like a time, an id or a duration. It also returns the texts that differ.
func OnlyIncidental(expected, actual []expect.Segment) (texts []string, ok bool) {
	base, sample := tokensOf(expected), tokensOf(actual)
	if len(base) != len(sample) {
		return nil, false
	}
	for i := range base {
		if base[i].same(sample[i]) {
			continue
		}
		if !base[i].isIncidental() || !sample[i].isIncidental() {
			return nil, false
		}
		texts = append(texts, sample[i].segment.Text)
	}
	return texts, len(texts) > 0
}

// isIncidental leaves out small numbers and versions, which are likelier to be results than ids.
func (t token) isIncidental() bool {
	const shortestNumber, shortestID = 4, 6
	text := t.segment.Text
	switch {
	case t.segment.Kind != expect.Literal:
		return false
	case t.kind == number:
		return len(text) >= shortestNumber && !strings.ContainsFunc(text, unicode.IsPunct)
	case t.kind == identifier:
		return len(text) >= shortestID && !strings.Contains(text, ".")
	}
	return t.kind == duration || t.kind == moment
}
