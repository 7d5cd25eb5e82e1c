package runner

import (
	"slices"

	"shout/expect"
	"shout/project/plan"
	"shout/runner/event"
)

// stepRuns is the runs of one step in one row, across its cases and repeats.
type stepRuns struct {
	// worst is the result to show, and worstOrder is the order of its task.
	worst      *event.Result
	worstOrder int
	// ended counts the runs that are over, judged those that gave a result, and verdicts those with each verdict.
	ended, judged int
	verdicts      [event.Verdicts]int
	// comparisons are kept only for an update, which must also know of the unfinished runs.
	comparisons []orderedComparison
	unfinished  int
	reported    bool
}

type orderedComparison struct {
	order      int
	comparison *expect.Comparison
}

// severity orders the verdicts. A step that passed in one case and was skipped in another has passed.
var severity = [event.Verdicts]int{event.Skipped: 0, event.Passed: 1, event.NotRun: 2, event.Failed: 3}

// add takes a result of the task with an order. Of equally bad results, the earliest task's is shown.
func (s *stepRuns) add(order int, result *event.Result) {
	s.ended++
	s.judged++
	s.verdicts[result.Verdict]++
	if s.worst == nil || severity[result.Verdict] > severity[s.worst.Verdict] || result.Verdict == s.worst.Verdict && order < s.worstOrder {
		s.worst = result
		s.worstOrder = order
	}
}

func (s *stepRuns) keepComparison(order int, result *event.Result) {
	if result.Comparison != nil {
		s.comparisons = append(s.comparisons, orderedComparison{order, result.Comparison})
	} else if result.Verdict != event.Skipped {
		s.unfinished++
	}
}

// merged returns the one result for all the runs, or nil if none had any.
func (s *stepRuns) merged() *event.Result {
	if s.worst == nil {
		return nil
	}
	s.worst.Runs = s.judged
	if s.worst.Verdict.Fails() {
		s.worst.Failures = s.verdicts[s.worst.Verdict]
	}
	return s.worst
}

// withoutPassingOutput returns a result that is cheap to hold. No report shows the output of a command that passed.
func withoutPassingOutput(result *event.Result) *event.Result {
	const small = 1 << 10
	if result.Verdict != event.Passed || result.Comparison == nil || len(result.Output) < small {
		return result
	}
	light, comparison := *result, *result.Comparison
	comparison.Actual = expect.Actual{Status: comparison.Status}
	light.Output = ""
	light.Comparison = &comparison
	return &light
}

// otherEvents are a row's verdicts on the whole file, warnings and background output.
// Cases and repeats share their setup and teardowns, so each such event is kept once.
type otherEvents struct {
	events []orderedEvent
	seen   map[eventKey]event.Event
}

type orderedEvent struct {
	order int
	event event.Event
}

// eventKey is what makes two events the same.
type eventKey struct {
	verdict event.Verdict
	step    *plan.Step
	message string
	// background keeps each task's background output apart. It counts tasks from 1, and is 0 for other events.
	background int
}

func keyOf(order int, e event.Event) eventKey {
	switch e := e.(type) {
	case *event.Result:
		return eventKey{verdict: e.Verdict, step: e.Step}
	case *event.Warning:
		return eventKey{step: e.Step, message: e.Message}
	}
	return eventKey{background: order + 1}
}

func (o *otherEvents) add(order int, events []event.Event) {
	for _, e := range events {
		key := keyOf(order, e)
		if o.seen[key] == nil {
			if o.seen == nil {
				o.seen = map[eventKey]event.Event{}
			}
			o.seen[key] = e
			o.events = append(o.events, orderedEvent{order, e})
		}
		if result, ok := o.seen[key].(*event.Result); ok && result.Verdict == event.Failed {
			result.Failures++
		}
	}
}

// inOrder returns the events of a row that had some runs, in the order of its tasks.
func (o *otherEvents) inOrder(runs int) []event.Event {
	slices.SortStableFunc(o.events, func(a, b orderedEvent) int { return a.order - b.order })
	events := make([]event.Event, len(o.events))
	for i, e := range o.events {
		if result, ok := e.event.(*event.Result); ok {
			result.Runs = runs
		}
		events[i] = e.event
	}
	return events
}
