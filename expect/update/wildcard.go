package update

import (
	"errors"
	"time"

	"shout/expect"
)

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
