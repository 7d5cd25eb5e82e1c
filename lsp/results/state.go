package results

import (
	"math"

	"shout/runner/event"
)

// State is what an editor may say of a file or a section. Only Passed is green.
type State string

// The states.
const (
	// None is for no results.
	None    State = "none"
	Running State = "running"
	// Failed is for a failure that is not stale.
	Failed State = "failed"
	Stale  State = "stale"
	// Partial is for no failure, and a command without a result or a case in which a shared command failed.
	Partial State = "partial"
	// Skipped is for what would be Passed, had a command or a row not been skipped.
	Skipped State = "skipped"
	// Passed is for a result for every command, of which none is stale and all passed.
	Passed State = "passed"
)

// Tally sums up the results of a file or a section.
type Tally struct {
	State  State
	Counts [event.Verdicts]int
	// Missing counts the commands that have no result.
	Missing int
	// AnyStale is set if any result is stale.
	AnyStale bool
	// SharedFailed is set if a shared command failed in the run of any case.
	SharedFailed bool
}

// Tally sums up the whole file. A nil set has the state None.
func (s *Set) Tally() Tally { return s.TallyWithin(0, math.MaxInt) }

// TallyWithin sums up the commands that start in the lines [from, to).
func (s *Set) TallyWithin(from, to int) Tally {
	if s == nil {
		return Tally{State: None}
	}
	t := Tally{AnyStale: s.AllStale()}
	running := false
	if to == math.MaxInt {
		t.Counts = s.whole
		running = s.Running
	}
	// A row whose setup failed has failed for every section.
	failed := !s.AllStale() && s.hasFailedAsWhole()
	for b := range commandsWithin(s.file, from, to) {
		running = running || s.Running && s.isSelected(s.itemOf(b))
		e := s.Of(b)
		if e == nil {
			t.Missing++
			continue
		}
		t.Counts[e.Verdict]++
		stale := s.Stale(e)
		t.AnyStale = t.AnyStale || stale
		t.SharedFailed = t.SharedFailed || len(e.sharedFailures) > 0
		failed = failed || e.Verdict.Fails() && !e.stopped && !stale
	}
	allSkipped := s.whole[event.Skipped] >= s.Run.Rows && t.Counts[event.Passed] == 0
	switch {
	case running:
		t.State = Running
	case failed:
		t.State = Failed
	case t.Counts == [event.Verdicts]int{} && !allSkipped:
		t.State = None
	case t.AnyStale:
		t.State = Stale
	case t.SharedFailed || t.Counts[event.NotRun] > 0 || t.Missing > 0 && !allSkipped:
		t.State = Partial
	case t.Counts[event.Passed] == 0 || t.Counts[event.Skipped]+s.whole[event.Skipped] > 0:
		t.State = Skipped
	default:
		t.State = Passed
	}
	return t
}

func (s *Set) hasFailedAsWhole() bool {
	return s.whole[event.Failed]+s.whole[event.NotRun] > s.rowsStopped
}
