package runner

import (
	"slices"

	"shout/project/plan"
	"shout/runner/event"
)

// recorder takes what happens in one run of a task, and passes it to the file's collector.
type recorder struct {
	collector *collector
	task      *task
	// recorded holds the indexes of the steps that have a result, in ascending order.
	recorded []int
	// pending holds their results until the run ends, if the shell may yet skip the file.
	pending []stepResult
	// others are the events that are about no step of the sequence.
	others          []event.Event
	failed, skipped bool
}

type stepResult struct {
	index  int
	result *event.Result
}

func (c *collector) newRecorder(t *task) *recorder {
	return &recorder{collector: c, task: t}
}

func (r *recorder) file() *event.File { return r.task.file.file }

func (r *recorder) row() string { return r.task.file.plan.Rows[r.task.row].Text }

func (r *recorder) complete(result *event.Result) {
	result.File = r.file()
	result.Row = r.row()
	r.failed = r.failed || result.Verdict.Fails()
}

// step records the result of the step with an index.
func (r *recorder) step(index int, result *event.Result) {
	r.complete(result)
	r.recorded = append(r.recorded, index)
	if r.task.file.plan.Session.MaySkip {
		r.pending = append(r.pending, stepResult{index, withoutPassingOutput(result)})
	} else {
		r.collector.addStep(r.task, index, result)
	}
}

// forgetSteps drops the results so far, for a shell that has skipped the file.
func (r *recorder) forgetSteps() {
	r.pending = nil
	r.failed = false
	r.recorded = nil
}

// wholeFile records a verdict on the file as a whole.
func (r *recorder) wholeFile(result *event.Result) {
	r.complete(result)
	result.WholeFile = true
	r.skipped = result.Verdict == event.Skipped
	r.others = append(r.others, result)
}

func (r *recorder) interrupted() {
	r.wholeFile(&event.Result{Verdict: event.NotRun, Reason: event.Interrupted})
}

func (r *recorder) warning(step *plan.Step, message, output string) {
	r.others = append(r.others, &event.Warning{File: r.file(), Row: r.row(), Step: step, Message: message, Output: output})
}

// background records what processes printed outside their commands, which is of interest only after a failure.
func (r *recorder) background(output string) {
	if r.failed && output != "" {
		r.others = append(r.others, &event.Background{File: r.file(), Row: r.row(), Case: r.task.sequence.Case, Output: output})
	}
}

// end tells the collector that the run is over, and which steps it never reached.
func (r *recorder) end() {
	for _, p := range r.pending {
		r.collector.addStep(r.task, p.index, p.result)
	}
	for index := range r.task.sequence.Indexes() {
		if _, found := slices.BinarySearch(r.recorded, index); !found {
			r.collector.addUnreached(r.task, index, r.skipped)
		}
	}
	r.collector.endRun(r.task, r.others)
}
