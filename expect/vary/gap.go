package vary

import (
	"slices"
	"strings"
	"unicode"

	"shout/expect"
)

// separators part the items of a line as spaces do. Other signs, such as those of a path, are within an item.
const separators = `:,;=()[]{}<>|"'`

// item is the bytes [start, end) of a line between two spaces or separators.
type item struct {
	start, end int
	mayVary    bool
}

func itemsOf(text string, start, end int) []item {
	var items []item
	for _, f := range fieldsOf(text[start:end]) {
		from, to := start+f.start, start+f.end
		switch last := len(items) - 1; {
		case f.kind == space, f.kind == sign && (strings.Contains(separators, text[from:to]) || text[from] == '\x1b'):
		case last >= 0 && items[last].end == from && !changesScript(text, from):
			items[last].end = to
			items[last].mayVary = items[last].mayVary || f.kind.mayVary()
		default:
			items = append(items, item{from, to, f.kind.mayVary()})
		}
	}
	return items
}

// fillGap finds a place for the open segments among the atoms [from, to), none of which is anchored.
func (k *keeper) fillGap(from, to int) {
	gap := k.atoms[from:to]
	if !slices.ContainsFunc(gap, func(a atom) bool { return a.segment.IsOpen() }) {
		return
	}
	old, now := item{end: len(k.old)}, item{end: len(k.line)}
	if from > 0 {
		before := k.atoms[from-1]
		old.start, now.start = before.end, before.at+before.end-before.start
	}
	if to < len(k.atoms) {
		old.end, now.end = k.atoms[to].start, k.atoms[to].at
	}
	if len(gap) == 1 {
		k.fillBetweenAnchors(gap[0], old, now)
	} else {
		k.fillByItems(gap, old, now)
	}
}

// fillBetweenAnchors is for a segment whose neighbours are both still there. It covers what
// lies between them, less any words at either end if only the rest looks as if it varies.
func (k *keeper) fillBetweenAnchors(a atom, old, now item) {
	isSpaced := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(separators, r) }
	hadSpaceBefore, hadSpaceAfter := old.start < a.start, a.end < old.end
	text := k.line[now.start:now.end]
	// A space that has become a separator is no part of what varies.
	if rest, ok := strings.CutPrefix(text, k.old[old.start:a.start]); ok {
		text = rest
	} else {
		text = strings.TrimLeftFunc(text, isSpaced)
	}
	now.start = now.end - len(text)
	if rest, ok := strings.CutSuffix(text, k.old[a.end:old.end]); ok {
		text = rest
	} else {
		text = strings.TrimRightFunc(text, isSpaced)
	}
	now.end = now.start + len(text)
	if text == "" && hadSpaceBefore && hadSpaceAfter {
		return
	}

	items := itemsOf(k.line, now.start, now.end)
	varying := slices.DeleteFunc(slices.Clone(items), func(i item) bool { return !i.mayVary })
	now.mayVary = len(varying) > 0
	if now.mayVary && strings.ContainsFunc(strings.TrimSpace(text), unicode.IsSpace) && (a.segment.Kind == expect.Wildcard || !a.segment.Accepts(text)) {
		if first := varying[0]; first != items[0] {
			now.start = first.start
		}
		if last := varying[len(varying)-1]; last != items[len(items)-1] {
			now.end = last.end
		}
	}
	// Signs that touch a wildcard on both sides, as in "[...]", say as much as a shared word.
	isEnclosed := !hadSpaceBefore && !hadSpaceAfter && old.start > 0 && old.end < len(k.old)
	k.cover(a.segment, now, k.sharesWord || isEnclosed)
}

// fillByItems is for a gap in which words have changed too. Each open segment covers one item.
func (k *keeper) fillByItems(gap []atom, old, now item) {
	oldItems, newItems := itemsOf(k.old, old.start, old.end), itemsOf(k.line, now.start, now.end)
	open := make([]*expect.Segment, len(oldItems))
	i := 0
	for _, a := range gap {
		for i < len(oldItems) && oldItems[i].end <= a.start {
			i++
		}
		if a.segment.IsOpen() && (open[i] == nil || a.segment.Kind == expect.Wildcard) {
			open[i] = &a.segment
		}
	}
	partners := bestPairs(len(oldItems), len(newItems), func(i, j int) (int, int) {
		switch {
		case open[i] == nil && oldItems[i].mayVary == newItems[j].mayVary:
			return 2, 1
		case open[i] == nil:
			return 1, 1
		case !open[i].Accepts(k.line[newItems[j].start:newItems[j].end]):
			return 0, 1
		case newItems[j].mayVary || open[i].Kind != expect.Wildcard:
			return 4, 1
		}
		// A changed word is likelier to be the successor of a word than what a wildcard stood for.
		return 1, 1
	})
	for i, j := range partners {
		if open[i] != nil && j != unpaired {
			k.cover(*open[i], newItems[j], k.sharesWord)
		}
	}
}

// cover keeps an open segment for a part of the new line, if there is reason to think that it stood for that part.
// If the lines share a word but less than a third of their letters, a wildcard stays only on what looks as if it
// varies: on "91ms", but not on "denied".
func (k *keeper) cover(segment expect.Segment, part item, isRelated bool) {
	if segment.Kind == expect.Wildcard {
		if !k.isAlike && (!isRelated || !part.mayVary) {
			return
		}
		// Dots are read from the left, so one before a wildcard could only be written with an escape.
		for byteAt(k.line, part.start-1) == '.' && (len(k.spans) == 0 || k.spans[len(k.spans)-1].End < part.start) {
			part.start--
		}
	}
	if segment.Accepts(k.line[part.start:part.end]) {
		k.spans = append(k.spans, expect.Span{Segment: segment, Start: part.start, End: part.end})
	}
}
