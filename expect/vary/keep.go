package vary

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"shout/expect"
)

// Keep returns where the wildcards and placeholders of an expected line belong in a line of
// output that it no longer matches. The words and signs that the two share are anchors, and
// a wildcard is kept in the gap between its anchors if the lines are alike.
func Keep(old []expect.Segment, line string) []expect.Span {
	hasSign := slices.ContainsFunc(old, func(s expect.Segment) bool { return s.Kind != expect.Literal })
	if !hasSign || IsRegexp(old) {
		return nil
	}
	old = expect.Join(old)
	size := 0
	for _, segment := range old {
		size += len(segment.Text) + 1
	}
	if size*len(line) > pairLimit {
		return keepByContext(old, line)
	}
	k := keeper{line: line, atoms: make([]atom, 0, size/4+len(old))}
	k.cut(old)
	k.findAnchors()
	from := 0
	for i, a := range k.atoms {
		if a.at == unpaired {
			continue
		}
		k.fillGap(from, i)
		if a.segment.Kind == expect.Variable {
			k.spans = append(k.spans, expect.Span{Segment: a.segment, Start: a.at, End: a.at + a.end - a.start})
		}
		from = i + 1
	}
	k.fillGap(from, len(k.atoms))
	return k.spans
}

// IsRegexp reports whether segments are those of a regular expression, which cannot be taken apart.
func IsRegexp(segments []expect.Segment) bool {
	return slices.ContainsFunc(segments, func(s expect.Segment) bool { return s.Kind == expect.Regexp })
}

// hole stands for an open segment in the text of an old line. It is no letter, digit or space.
const hole = "\x00"

// atom is a word, a sign, a variable or an open segment of an old line.
type atom struct {
	segment expect.Segment
	// start and end are offsets in the old text, and at is where the atom is anchored in the new line.
	start, end, at int
}

type keeper struct {
	// old is the expected line, with its variables filled in and a hole for each open segment.
	old   string
	atoms []atom
	line  string
	// sharesWord is set if a word of the old line is in the new, and isAlike if a third of its letters are.
	sharesWord, isAlike bool
	spans               []expect.Span
}

func (k *keeper) cut(segments []expect.Segment) {
	var old strings.Builder
	for _, segment := range segments {
		start := old.Len()
		if segment.IsOpen() {
			segment.Text = hole
		}
		old.WriteString(segment.Text)
		if segment.Kind != expect.Literal && segment.Text != "" {
			k.atoms = append(k.atoms, atom{segment: segment, start: start, end: old.Len()})
			continue
		}
		for at := 0; at < len(segment.Text); {
			r, size := utf8.DecodeRuneInString(segment.Text[at:])
			if expect.IsAlphanumeric(r) {
				size = wordLength(segment.Text[at:])
			}
			if !unicode.IsSpace(r) {
				k.atoms = append(k.atoms, atom{start: start + at, end: start + at + size})
			}
			at += size
		}
	}
	k.old = old.String()
}

func (k *keeper) findAnchors() {
	positions := bestPairs(len(k.atoms), len(k.line), func(i, at int) (int, int) {
		a := &k.atoms[i]
		if !mayBeSameLetter(k.old[a.start], k.line[at]) {
			return 0, 0
		}
		return k.worth(*a, at), a.end - a.start
	})
	words := strings.FieldsFunc(strings.ToLower(k.line), func(r rune) bool { return !unicode.IsLetter(r) })
	letters, shared, lostSigns := 0, 0, 0
	for i, at := range positions {
		a := &k.atoms[i]
		a.at = at
		text := k.old[a.start:a.end]
		switch {
		case a.segment.IsOpen():
		case !strings.ContainsFunc(text, unicode.IsLetter):
			if at == unpaired && !strings.ContainsFunc(text, unicode.IsDigit) {
				lostSigns++
			}
		case at != unpaired && !k.cutsWord(*a, at), hasNearWord(words, text):
			letters += len(text)
			shared += len(text)
		default:
			letters += len(text)
		}
	}
	k.sharesWord = shared > 0 || letters == 0 && lostSigns == 0
	k.isAlike = k.sharesWord && 3*shared >= letters
}

// mayBeSameLetter is a quick test of the first bytes of two texts, which rules out most places for an anchor.
func mayBeSameLetter(a, b byte) bool {
	const caseBit = 'a' - 'A'
	return a|caseBit == b|caseBit || a|b >= utf8.RuneSelf
}

// hasNearWord reports whether one of some words, which are in lower case, is another form of text.
func hasNearWord(words []string, text string) bool {
	const shortest, longest = 4, 32
	text = strings.ToLower(text)
	return len(text) >= shortest && len(text) <= longest && slices.ContainsFunc(words, func(w string) bool {
		return len(w) >= shortest && len(w) <= longest && w[0] == text[0] && 5*levenshtein.ComputeDistance(w, text) <= 2*max(len(w), len(text))
	})
}

// worth says how good an anchor an atom is at an offset of the new line, or is 0 if it is not there.
func (k *keeper) worth(a atom, at int) int {
	text := k.old[a.start:a.end]
	end := at + len(text)
	switch {
	case a.segment.IsOpen() || end > len(k.line):
		return 0
	case k.line[at:end] != text && (a.segment.Kind == expect.Variable || !utf8.ValidString(text) || !strings.EqualFold(k.line[at:end], text)):
		return 0
	// A word may be part of a longer one only where it touched a hole or a variable.
	case expect.IsWithinWord(k.line, at) && !k.runsOn(a.start, a.start-1), expect.IsWithinWord(k.line, end) && !k.runsOn(a.end, a.end):
		return 0
	case k.cutsWord(a, at):
		return 1
	}
	worth := 2
	if strings.ContainsFunc(text, unicode.IsLetter) {
		worth = 6 + min(len(text), 8)
	}
	// Of several equal signs, the one with the same neighbours is the same one.
	for distance := 1; distance <= 2; distance++ {
		if byteAt(k.old, a.start-distance) == byteAt(k.line, at-distance) {
			worth++
		}
		if byteAt(k.old, a.end+distance-1) == byteAt(k.line, end+distance-1) {
			worth++
		}
	}
	return worth
}

// runsOn reports whether the old line has no break between words at an edge of an atom. neighbour is the offset of the byte beyond that edge.
func (k *keeper) runsOn(edge, neighbour int) bool {
	return byteAt(k.old, neighbour) == hole[0] || expect.IsWithinWord(k.old, edge)
}

// cutsWord reports whether a short atom, at an offset of the new line, is only some letters of a word. "ms" in "91ms" is not.
func (k *keeper) cutsWord(a atom, at int) bool {
	cuts := func(edge int) bool {
		return expect.IsWithinWord(k.line, edge) && isDigit(k.line[edge-1]) == isDigit(k.line[edge])
	}
	length := a.end - a.start
	return length < 3 && a.segment.Kind == expect.Literal && (cuts(at) || cuts(at+length))
}

// byteAt returns a byte of text, or a newline beyond its ends.
func byteAt(text string, at int) byte {
	if at < 0 || at >= len(text) {
		return '\n'
	}
	return text[at]
}
