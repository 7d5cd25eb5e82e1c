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
		p := &l.draft.parts[i]
		u := unevenness{
			notation: compared[0].Bound().Variants()[l.variant], target: l.draft.target(p), lines: p.lines,
			isMissing: make([]bool, len(p.lines)), hasExtraBefore: make([]bool, len(p.lines)+1),
		}
		if l.draft.unordered && l.blankOutMissing(i, compared) {
			continue
		}
		for _, run := range compared {
			u.note(run.Alignments()[i], run.Bound().Variants()[l.variant], l.draft.old.Code)
		}
		p.lines = u.loosened()
	}
	l.isLoosened = true
}

// blankOutMissing is for an unordered part that has as many lines as each run. A line that some run
// lacks then has another in its stead, and so becomes a wildcard for one line. It reports whether the part is such a one.
func (l *learner) blankOutMissing(index int, compared []*expect.Comparison) bool {
	p := &l.draft.parts[index]
	for _, run := range compared {
		a := run.Alignments()[index]
		if a.Got.Len() != len(a.Want) || slices.ContainsFunc(a.Want, func(want expect.Expected) bool { return !want.IsSingle() }) {
			return false
		}
	}
	for _, run := range compared {
		for _, op := range run.Alignments()[index].Ops {
			for w := op.Want; w < op.WantEnd && op.Kind == expect.Delete; w++ {
				p.lines[w].text = l.draft.notation.Write([]expect.Segment{{Kind: expect.Wildcard}}, l.draft.target(p))
			}
		}
	}
	return true
}

// unevenness is where the runs have other lines than a part.
type unevenness struct {
	notation                  expect.Notation
	target                    expect.Target
	lines                     []line
	isMissing, hasExtraBefore []bool
}

// note adds the alignment of one run, which has its own notation.
func (u *unevenness) note(a *expect.Alignment, notation expect.Notation, code string) {
	for _, op := range a.Ops {
		for w := op.Want; w < op.WantEnd && op.Kind == expect.Delete; w++ {
			missing := u.notation.Read(u.lines[w].text)
			if !u.repeat(op.Want-1, missing) && !u.repeat(op.WantEnd, missing) {
				u.isMissing[w] = true
			}
		}
		for g := op.Got; g < op.GotEnd && op.Kind == expect.Insert; g++ {
			takes := func(w int) bool {
				if w < 0 || w == len(u.lines) {
					return false
				}
				if a.Want[w].Matches(a.Got.At(g)) {
					u.lines[w].repeated = true
					return true
				}
				return !isTooLong("", a.Got.At(g)) && u.repeat(w, recognize(notation, u.lines[w].text, a.Got.At(g), code))
			}
			if !takes(op.Want-1) && !takes(op.Want) {
				u.hasExtraBefore[op.Want] = true
			}
		}
	}
}

// repeat makes the line at an index a repeated one that stands for another as well, if the two have one layout.
func (u *unevenness) repeat(w int, other []expect.Segment) bool {
	if w < 0 || w == len(u.lines) || isTooLong(u.lines[w].text, "") || parser.IsAnyLines(u.lines[w].text) {
		return false
	}
	own := u.notation.Read(u.lines[w].text)
	if vary.IsRegexp(own) || !vary.SameLayout(own, other) {
		return false
	}
	merged := vary.Merger{PatternFor: u.notation.PatternFor}.Merge(own, [][]expect.Segment{other})
	if !vary.HasSubstance(merged) && !slices.Equal(merged, expect.Join(own)) {
		return false
	}
	u.lines[w].text = u.notation.Write(merged, u.target)
	u.lines[w].repeated = true
	return true
}

// covers reports whether a line is repeated, and takes whatever its neighbour would.
func (u *unevenness) covers(l, neighbour line) bool {
	if !l.repeated || l.text == neighbour.text {
		return l.repeated
	}
	isAlike := !isTooLong(l.text, neighbour.text) && vary.SameLayout(u.notation.Read(l.text), u.notation.Read(neighbour.text))
	return isAlike && expect.Matches(u.notation, l.text, neighbour.text)
}

func (u *unevenness) loosened() []line {
	var lines []line
	anyLines := line{text: parser.Ellipsis, origin: isNew}
	for w, hasExtra := range u.hasExtraBefore {
		if hasExtra || w < len(u.lines) && u.isMissing[w] {
			lines = u.appendLine(lines, anyLines)
		}
		if w < len(u.lines) && !u.isMissing[w] {
			lines = u.appendLine(lines, u.lines[w])
		}
	}
	return lines
}

// appendLine adds a line, and leaves out whichever of it and the lines before it the other makes needless.
func (u *unevenness) appendLine(lines []line, next line) []line {
	for last := len(lines) - 1; last >= 0; last-- {
		previous := lines[last]
		switch {
		case u.covers(previous, next):
			next = line{text: previous.text, origin: previous.origin, repeated: true, optional: previous.optional && next.optional}
		case u.covers(next, previous):
			next = line{text: next.text, origin: previous.origin, repeated: true, optional: previous.optional && next.optional}
		case parser.IsAnyLines(previous.text) && vary.ChecksNothing(u.notation.Read(next.text)):
			return lines
		case !parser.IsAnyLines(next.text) || !vary.ChecksNothing(u.notation.Read(previous.text)):
			return append(lines, next)
		}
		lines = lines[:last]
	}
	return append(lines, next)
}
