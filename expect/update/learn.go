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
	for variant := range base.Notation.Variants() {
		l := learnFrom(base, runs, variant, nil)
		if l != nil && (best == nil || l.sum(vary.Steadiness) > best.sum(vary.Steadiness)) {
			best = l
		}
	}
	switch {
	case best == nil:
		return nil, errors.New("no one expectation fits every run")
	case best.isLoosened && !best.anyLine(vary.HasSubstance):
		return nil, errors.New("all of the output varies, so nothing would be left to check; declare a @pattern for it")
	case best.isLoosened && hidesRows(best):
		return nil, errors.New("no one expectation fits every @each row, and what a row always prints gets no wildcard")
	}
	return withVaryingCaptures(best, base).draft, nil
}

// learnFrom learns in one variant of the notation, in order or else unordered. It returns nil if neither fits.
// passedOver holds texts that are not to be captured.
func learnFrom(base *expect.Comparison, runs []*expect.Comparison, variant int, passedOver []expect.Value) *learner {
	notation := base.Notation.Variants()[variant]
	for _, value := range passedOver {
		notation = notation.WithoutName(value.Name, value.Text)
	}
	exact := rewrite(base, notation)
	ordered := newLearner(exact, runs, variant, time.Now())
	fits := ordered.loosen()
	if ordered.isLoosened && !exact.unordered && notation.HasDirectives() {
		shuffled := newLearner(exact, runs, variant, time.Now())
		shuffled.draft.unordered = true
		fitsShuffled := shuffled.loosen()
		if fitsShuffled && (!fits || shuffled.beats(ordered)) {
			return shuffled
		}
	}
	if !fits {
		return nil
	}
	return ordered
}

// hidesRows reports whether a draft has wildcards for what differs only between @each rows, as "mode ..." has if one
// row always prints "mode fast" and another "mode safe". That is so if any row, learned by itself, would have more checked.
// Times and ids may agree within a row by chance, so they do not count.
func hidesRows(all *learner) bool {
	rows := map[string][]*expect.Comparison{}
	for _, run := range all.runs {
		rows[run.Row()] = append(rows[run.Row()], run)
	}
	if len(rows) == 1 {
		return false
	}
	checked := all.sum(vary.Significance)
	for _, runs := range rows {
		alone := learnFrom(runs[0], runs, all.variant, nil)
		if alone != nil && alone.sum(vary.Significance) > checked {
			return true
		}
	}
	return false
}

// withVaryingCaptures moves a new capture from text that is the same in every run to a later match that is not, if there is one.
func withVaryingCaptures(first *learner, base *expect.Comparison) *learner {
	const tries = 8
	var passedOver []expect.Value
	best := first
	varying, steady := first.newCaptures(base)
	for try := 0; try < tries && len(steady) > 0; try++ {
		passedOver = append(passedOver, steady...)
		next := learnFrom(base, first.runs, first.variant, passedOver)
		if next == nil {
			break
		}
		var nowVarying int
		nowVarying, steady = next.newCaptures(base)
		if nowVarying > varying {
			best, varying = next, nowVarying
		}
	}
	return best
}

// newCaptures looks at the variables that the draft captures and a run did not. It counts those that vary, and returns the others.
func (l *learner) newCaptures(base *expect.Comparison) (varying int, steady []expect.Value) {
	if len(base.Notation.Enabled().Declared) == 0 {
		return 0, nil
	}
	compared := compareAll(l.draft.asCase(), l.runs)
	for name, text := range compared[0].Captures {
		switch {
		case base.Captures[name] != "":
		case slices.ContainsFunc(compared, func(run *expect.Comparison) bool { return run.Captures[name] != text }):
			varying++
		default:
			steady = append(steady, expect.Value{Name: name, Text: text})
		}
	}
	return varying, steady
}
