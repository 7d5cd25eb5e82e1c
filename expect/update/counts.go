package update

import (
	"slices"

	"shout/expect"
	"shout/expect/vary"
	"shout/parser"
)

// allowOtherCounts loosens the places where some run has more lines or fewer. If they are like
// a line next to them, one repeated line stands for them all. Otherwise a lone "..." does.
func (l *learner) allowOtherCounts() {
	compared := compareAll(l.draft.asCase(), l.runs)
	for i := range l.draft.parts {
		if l.draft.unordered && hasSameCount(i, compared) {
			l.blankOutMissing(i, compared)
			continue
		}
		p := &l.draft.parts[i]
		gaps := lineGaps{
			notation: compared[0].Bound().Variants()[l.variant], target: l.draft.target(p), lines: p.lines,
			isMissing: make([]bool, len(p.lines)), hasExtraBefore: make([]bool, len(p.lines)+1),
		}
		for _, run := range compared {
			gaps.note(run.Alignments()[i], run.Bound().Variants()[l.variant], l.draft.old.Code)
		}
		p.lines = gaps.loosened()
	}
	l.isLoosened = true
}

// hasSameCount reports whether a part has one plain line for each line of every run.
func hasSameCount(index int, compared []*expect.Comparison) bool {
	for _, run := range compared {
		a := run.Alignments()[index]
		if a.Got.Len() != len(a.Want) || slices.ContainsFunc(a.Want, func(want expect.Expected) bool { return !want.IsSingle() }) {
			return false
		}
	}
	return true
}

// blankOutMissing turns each line that some run lacks into a wildcard for exactly one line.
// For the runs "a, 11" and "22, a", the unordered lines become "a" and "......".
func (l *learner) blankOutMissing(index int, compared []*expect.Comparison) {
	p := &l.draft.parts[index]
	for _, run := range compared {
		for _, op := range run.Alignments()[index].Ops {
			for w := op.Want; w < op.WantEnd && op.Kind == expect.Delete; w++ {
				p.lines[w].text = l.draft.notation.Write([]expect.Segment{{Kind: expect.Wildcard}}, l.draft.target(p))
			}
		}
	}
}

// lineGaps records which of a part's lines some run lacks, and where some run has extra ones.
type lineGaps struct {
	notation                  expect.Notation
	target                    expect.Target
	lines                     []line
	isMissing, hasExtraBefore []bool
}

// note adds the alignment of one run, which has its own notation.
// A line that is missing or extra is no gap if the line above or below can stand for it.
func (gaps *lineGaps) note(a *expect.Alignment, notation expect.Notation, code string) {
	for _, op := range a.Ops {
		for w := op.Want; w < op.WantEnd && op.Kind == expect.Delete; w++ {
			missing := gaps.notation.Read(gaps.lines[w].text)
			taken := gaps.repeat(op.Want-1, missing)
			if !taken {
				taken = gaps.repeat(op.WantEnd, missing)
			}
			if !taken {
				gaps.isMissing[w] = true
			}
		}
		for g := op.Got; g < op.GotEnd && op.Kind == expect.Insert; g++ {
			take := func(w int) bool {
				if w < 0 || w == len(gaps.lines) {
					return false
				}
				if a.Want[w].Matches(a.Got.At(g)) {
					gaps.lines[w].repeated = true
					return true
				}
				if isTooLong("", a.Got.At(g)) {
					return false
				}
				return gaps.repeat(w, recognize(notation, gaps.lines[w].text, a.Got.At(g), code))
			}
			taken := take(op.Want - 1)
			if !taken {
				taken = take(op.Want)
			}
			if !taken {
				gaps.hasExtraBefore[op.Want] = true
			}
		}
	}
}

// repeat makes the line at an index a repeated one that stands for another as well, if the two have one layout.
func (gaps *lineGaps) repeat(w int, other []expect.Segment) bool {
	if w < 0 || w == len(gaps.lines) || isTooLong(gaps.lines[w].text, "") || parser.IsAnyLines(gaps.lines[w].text) {
		return false
	}
	own := gaps.notation.Read(gaps.lines[w].text)
	if vary.IsRegexp(own) || !vary.SameLayout(own, other) {
		return false
	}
	merged := vary.Merger{PatternFor: gaps.notation.PatternFor}.Merge(own, [][]expect.Segment{other})
	if !vary.HasSubstance(merged) && !slices.Equal(merged, expect.Join(own)) {
		return false
	}
	gaps.lines[w].text = gaps.notation.Write(merged, gaps.target)
	gaps.lines[w].repeated = true
	return true
}

// covers reports whether a line is repeated, and takes whatever its neighbour would.
func (gaps *lineGaps) covers(l, neighbour line) bool {
	if !l.repeated || l.text == neighbour.text {
		return l.repeated
	}
	isAlike := !isTooLong(l.text, neighbour.text) && vary.SameLayout(gaps.notation.Read(l.text), gaps.notation.Read(neighbour.text))
	return isAlike && expect.Matches(gaps.notation, l.text, neighbour.text)
}

func (gaps *lineGaps) loosened() []line {
	var lines []line
	anyLines := line{text: parser.Ellipsis, origin: isNew}
	for w, hasExtra := range gaps.hasExtraBefore {
		if hasExtra || w < len(gaps.lines) && gaps.isMissing[w] {
			lines = gaps.appendLine(lines, anyLines)
		}
		if w < len(gaps.lines) && !gaps.isMissing[w] {
			lines = gaps.appendLine(lines, gaps.lines[w])
		}
	}
	return lines
}

// appendLine adds a line, and leaves out whichever of it and the lines before it the other makes needless.
func (gaps *lineGaps) appendLine(lines []line, next line) []line {
	for last := len(lines) - 1; last >= 0; last-- {
		previous := lines[last]
		switch {
		case gaps.covers(previous, next):
			next = line{text: previous.text, origin: previous.origin, repeated: true, optional: previous.optional && next.optional}
		case gaps.covers(next, previous):
			next = line{text: next.text, origin: previous.origin, repeated: true, optional: previous.optional && next.optional}
		case parser.IsAnyLines(previous.text) && vary.ChecksNothing(gaps.notation.Read(next.text)):
			return lines
		case !parser.IsAnyLines(next.text) || !vary.ChecksNothing(gaps.notation.Read(previous.text)):
			return append(lines, next)
		}
		lines = lines[:last]
	}
	return append(lines, next)
}
