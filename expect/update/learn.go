package update

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"shout/expect"
	"shout/expect/vary"
	"shout/parser"
)

// learn returns the tightest draft that fits every run. It starts from the one that fits a failed run.
func learn(runs []*expect.Comparison, failed *expect.Comparison) (*draft, error) {
	base := failed
	if i := slices.IndexFunc(runs, func(run *expect.Comparison) bool { return !run.StatusOK }); i >= 0 {
		base = runs[i]
	}
	for _, run := range runs {
		if run.Status != base.Status && (!base.StatusOK || run.Case.Status == parser.AnyStatus) {
			return nil, fmt.Errorf("the status differs between runs: %d and %d", min(base.Status, run.Status), max(base.Status, run.Status))
		}
	}
	var best *learner
	for variant, notation := range base.Notation.Variants() {
		exact := rewrite(base, notation)
		l := newLearner(exact, runs, variant, time.Now())
		fits := l.loosen()
		if l.isLoosened && !exact.unordered && notation.HasDirectives() {
			shuffled := newLearner(exact, runs, variant, time.Now())
			shuffled.draft.unordered = true
			if shuffled.loosen() && (!fits || shuffled.beats(l)) {
				l, fits = shuffled, true
			}
		}
		if fits && (best == nil || l.steadiness() > best.steadiness()) {
			best = l
		}
	}
	switch {
	case best == nil:
		return nil, errors.New("no one expectation fits every run")
	case best.isLoosened && !best.anyLine(vary.HasSubstance):
		return nil, errors.New("all of the output varies, so nothing would be left to check; declare a @pattern for it")
	}
	return best.draft, nil
}

var errNotInParts = errors.New("the output differs in more than parts of its lines")

// wildcard returns the old expectation with wildcards where the runs differ from it.
func wildcard(runs []*expect.Comparison) (*draft, error) {
	// The editor asks this of every failure, so it must be quick.
	const mostBytes = 1 << 18
	for _, run := range runs {
		differing := 0
		for _, a := range run.Alignments() {
			for _, op := range a.Ops {
				for i := 0; op.Want+i < op.WantEnd && op.Kind == expect.Replace; i++ {
					differing += len(a.Want[op.Want+i].Text) + len(a.Got.At(op.Got+i))
				}
				if op.Kind == expect.Insert || op.Kind == expect.Delete || differing > mostBytes {
					return nil, errNotInParts
				}
			}
		}
		if !run.StatusOK {
			return nil, errors.New("the status differs")
		}
	}
	unchanged := newDraft(runs[0])
	for i := range unchanged.parts {
		p := &unchanged.parts[i]
		for w := range p.old.Want {
			p.lines = append(p.lines, lineOf(&p.old.Want[w]))
		}
	}
	l := newLearner(unchanged, runs, 0, time.Time{})
	l.mergeLines()
	if l.lostWholeLine || !l.draft.fits(runs) {
		return nil, errNotInParts
	}
	return l.draft, nil
}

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
// Lines of one form may have the same numbers by chance. That shows in a line that another's wildcards would match too.
func (l *learner) beats(ordered *learner) bool {
	if !l.isLoosened {
		return true
	}
	const sample = 200
	for _, p := range l.draft.parts {
		lines := p.lines[:min(len(p.lines), sample)]
		for _, loose := range lines {
			if !slices.ContainsFunc(l.draft.notation.Read(loose.text), isWildcard) || parser.IsAnyLines(loose.text) {
				continue
			}
			covers := func(other line) bool {
				return other.text != loose.text && expect.Matches(l.draft.notation, loose.text, other.text)
			}
			if slices.ContainsFunc(lines, covers) {
				return false
			}
		}
	}
	return l.steadiness() > ordered.steadiness()+1
}

func (l *learner) steadiness() int {
	total := 0
	l.anyLine(func(segments []expect.Segment) bool {
		total += vary.Steadiness(segments)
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
