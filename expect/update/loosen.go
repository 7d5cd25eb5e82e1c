package update

import (
	"slices"

	"shout/expect"
	"shout/expect/vary"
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
