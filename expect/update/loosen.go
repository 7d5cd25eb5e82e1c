package update

import (
	"slices"

	"shout/expect"
	"shout/expect/vary"
	"shout/parser"
)

// noLine stands for an expected line that has no actual one.
const noLine = -1

// sample is how one run stands to one part of a draft.
type sample struct {
	notation  expect.Notation
	alignment *expect.Alignment
	// partners holds the actual line for each line of the part, and differs whether it fails to match.
	partners []int32
	differs  []bool
}

// mergeLines puts wildcards in each line that differs in some run, or that names the time of the run.
func (l *learner) mergeLines() {
	compared := compareAll(l.draft.asCase(), l.runs)
	for i := range l.draft.parts {
		p := &l.draft.parts[i]
		samples := make([]sample, len(compared))
		for r, run := range compared {
			notation := run.Bound().Variants()[l.variant]
			samples[r] = l.pairLines(notation, run.Alignments()[i])
		}
		for w := range p.lines {
			differs := slices.ContainsFunc(samples, func(s sample) bool { return s.differs[w] })
			if differs || !l.now.IsZero() && vary.NamesNow(p.lines[w].text, l.now) {
				l.mergeLine(p, w, samples, differs)
			}
		}
	}
}

func (l *learner) mergeLine(p *part, w int, samples []sample, differs bool) {
	old := p.lines[w].text
	var base []expect.Segment
	var actual [][]expect.Segment
	for _, s := range samples {
		if g := s.partners[w]; g != noLine {
			if isTooLong(old, s.alignment.Got.At(int(g))) {
				return
			}
			actual = append(actual, recognize(s.notation, old, s.alignment.Got.At(int(g)), l.draft.old.Code))
			if base == nil {
				base = s.notation.Read(old)
			}
		}
	}
	if len(actual) == 0 || vary.IsRegexp(base) && !differs {
		return
	}
	if vary.IsRegexp(base) {
		base = actual[0]
		l.lostWholeLine = true
	}
	merged := vary.Merger{PatternFor: l.draft.notation.PatternFor, Now: l.now}.Merge(base, actual)
	if merged == nil {
		return
	}
	p.lines[w].text = l.draft.notation.Write(merged, l.draft.target(p))
	l.isLoosened = true
	if !vary.HasSubstance(merged) {
		_, isIncidental := vary.OnlyIncidental(base, actual[0])
		l.lostWholeLine = l.lostWholeLine || !isIncidental || vary.ChecksNothing(merged)
	}
}

func isTooLong(expected, actual string) bool {
	return max(len(expected), len(actual)) > vary.LongestLine
}

// pairLines takes the pairs of an alignment. But if there are as many lines on both sides and
// each is like the one across from it, lines that match further away are a coincidence.
func (l *learner) pairLines(notation expect.Notation, a *expect.Alignment) sample {
	s := sample{notation, a, slices.Repeat([]int32{noLine}, len(a.Want)), make([]bool, len(a.Want))}
	isShifted := slices.ContainsFunc(a.Ops, func(op expect.Op) bool { return op.Kind == expect.Insert })
	if isShifted && l.isAlikeAcross(notation, a) {
		for w := range a.Want {
			s.partners[w] = int32(w)
			s.differs[w] = !a.Want[w].Matches(a.Got.At(w))
		}
		return s
	}
	for _, op := range a.Ops {
		for i := 0; op.Want+i < op.WantEnd && op.Got+i < op.GotEnd && !a.Want[op.Want+i].AnyLines; i++ {
			s.partners[op.Want+i] = int32(op.Got + i)
			s.differs[op.Want+i] = op.Differs()
		}
	}
	return s
}

func (l *learner) isAlikeAcross(notation expect.Notation, a *expect.Alignment) bool {
	if a.Unordered || len(a.Want) != a.Got.Len() {
		return false
	}
	for w := range a.Want {
		want := &a.Want[w]
		if !want.IsSingle() {
			return false
		}
		if want.Matches(a.Got.At(w)) {
			continue
		}
		if isTooLong(want.Text, a.Got.At(w)) || !vary.IsAlike(notation.Read(want.Text), recognize(notation, want.Text, a.Got.At(w), l.draft.old.Code)) {
			return false
		}
	}
	return true
}

// allowOtherCounts loosens the places where some run has more lines or fewer. If they are
// more of a line next to them, that line becomes a repeated one. Otherwise a lone "..." stands for them.
func (l *learner) allowOtherCounts() {
	compared := compareAll(l.draft.asCase(), l.runs)
	for i := range l.draft.parts {
		p := &l.draft.parts[i]
		u := unevenness{lines: p.lines, isMissing: make([]bool, len(p.lines)), hasExtraBefore: make([]bool, len(p.lines)+1)}
		for _, run := range compared {
			u.note(run.Alignments()[i])
		}
		p.lines = u.loosened(l.draft.notation)
		l.isLoosened = true
	}
}

// unevenness is where the runs have other lines than a part.
type unevenness struct {
	lines                     []line
	isMissing, hasExtraBefore []bool
}

func (u *unevenness) note(a *expect.Alignment) {
	for _, op := range a.Ops {
		for w := op.Want; w < op.WantEnd && op.Kind == expect.Delete; w++ {
			hasTwin := func(other int) bool {
				return other >= 0 && other < len(u.lines) && u.lines[other].text == u.lines[w].text
			}
			if hasTwin(op.Want-1) || hasTwin(op.WantEnd) {
				u.lines[w].repeated = true
			} else {
				u.isMissing[w] = true
			}
		}
		for g := op.Got; g < op.GotEnd && op.Kind == expect.Insert; g++ {
			takes := func(w int) bool { return w >= 0 && w < len(u.lines) && a.Want[w].Matches(a.Got.At(g)) }
			switch {
			case takes(op.Want - 1):
				u.lines[op.Want-1].repeated = true
			case takes(op.Want):
				u.lines[op.Want].repeated = true
			default:
				u.hasExtraBefore[op.Want] = true
			}
		}
	}
}

func (u *unevenness) loosened(notation expect.Notation) []line {
	var lines []line
	add := func(next line) {
		// A line that checks nothing is of no use next to a lone "...", and equal lines are of no use next to a repeated one.
		for last := len(lines) - 1; last >= 0; last-- {
			previous := lines[last]
			switch {
			case previous.text == next.text && (previous.repeated || next.repeated):
				next = line{text: next.text, origin: previous.origin, repeated: true, optional: previous.optional && next.optional}
			case parser.IsAnyLines(previous.text) && vary.ChecksNothing(notation.Read(next.text)):
				return
			case !parser.IsAnyLines(next.text) || !vary.ChecksNothing(notation.Read(previous.text)):
				lines = append(lines, next)
				return
			}
			lines = lines[:last]
		}
		lines = append(lines, next)
	}
	anyLines := line{text: parser.Ellipsis, origin: isNew}
	for w, hasExtra := range u.hasExtraBefore {
		if hasExtra || w < len(u.lines) && u.isMissing[w] {
			add(anyLines)
		}
		if w < len(u.lines) && !u.isMissing[w] {
			add(u.lines[w])
		}
	}
	return lines
}
