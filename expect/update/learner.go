package update

import (
	"slices"
	"time"

	"shout/expect"
	"shout/expect/vary"
)

// learner loosens a draft until it fits several runs.
type learner struct {
	draft *draft
	runs  []*expect.Comparison
	// variant is the index of the variant of each run's notation that the draft is written in.
	variant int
	now     time.Time
	// isLoosened is set once a line has changed, and lostWholeLine if one has kept none of its words.
	isLoosened, lostWholeLine bool
}

func newLearner(d *draft, runs []*expect.Comparison, variant int, now time.Time) *learner {
	return &learner{draft: d.separated(), runs: runs, variant: variant, now: now}
}

// loosen reports whether the draft then fits.
func (l *learner) loosen() bool {
	l.mergeLines()
	// Lines are paired better once they have their wildcards, so a few rounds may be needed.
	const rounds = 4
	for range rounds {
		if l.draft.fits(l.runs) {
			return true
		}
		if !l.draft.notation.HasDirectives() {
			return false
		}
		l.allowOtherCounts()
		l.mergeLines()
	}
	return l.draft.fits(l.runs)
}

// beats reports whether an unordered draft is a better account of the runs than an ordered one.
func (l *learner) beats(ordered *learner) bool {
	if !l.isLoosened {
		return true
	}
	gain := l.sum(vary.Steadiness) - ordered.sum(vary.Steadiness)
	// The order could only be kept by leaving lines out.
	if ordered.sum(countAnyLines) > l.sum(countAnyLines) {
		return gain > 0
	}
	// One more steady word may be chance.
	return gain > 1 && !l.hasOverlap()
}

// hasOverlap reports whether one of the draft's lines also matches another, as "took ..." does "took 3ms".
// Two runs then had "3ms" in different places by chance, and the order never changed.
func (l *learner) hasOverlap() bool {
	const sample = 200
	for _, p := range l.draft.parts {
		lines := p.lines[:min(len(p.lines), sample)]
		for _, loose := range lines {
			if segments := l.draft.notation.Read(loose.text); !slices.ContainsFunc(segments, isWildcard) || vary.ChecksNothing(segments) {
				continue
			}
			covers := func(other line) bool {
				return other.text != loose.text && expect.Matches(l.draft.notation, loose.text, other.text)
			}
			if slices.ContainsFunc(lines, covers) {
				return true
			}
		}
	}
	return false
}

func countAnyLines(segments []expect.Segment) int {
	if len(segments) == 1 && isWildcard(segments[0]) {
		return 1
	}
	return 0
}

// sum adds up a measure of each line of the draft.
func (l *learner) sum(measure func([]expect.Segment) int) int {
	total := 0
	l.anyLine(func(segments []expect.Segment) bool {
		total += measure(segments)
		return false
	})
	return total
}

func (l *learner) anyLine(holds func([]expect.Segment) bool) bool {
	for _, p := range l.draft.parts {
		if slices.ContainsFunc(p.lines, func(one line) bool { return holds(l.draft.notation.Read(one.text)) }) {
			return true
		}
	}
	return false
}
