package runner

import (
	"context"
	"slices"

	"shout/expect"
	"shout/expect/update"
	"shout/project/plan"
	"shout/project/source"
	"shout/runner/event"
)

// update rewrites the file from the held results, and turns the failures that it mends into updates.
func (j *job) update(ctx context.Context) {
	byStep := map[*plan.Step][]*event.Result{}
	skipped := 0
	for _, e := range j.held {
		if r, ok := e.(*event.Result); ok && r.Verdict == event.Skipped {
			skipped++
		} else if ok && r.Comparison != nil && !r.WholeFile {
			byStep[r.Step] = append(byStep[r.Step], r)
		}
	}
	var (
		commands   []*update.Command
		failuresOf [][]*event.Result
		mended     []*event.Result
	)
	for i := range j.steps {
		results := byStep[&j.steps[i]]
		failures := slices.DeleteFunc(slices.Clone(results), func(r *event.Result) bool { return r.Verdict != event.Failed })
		if len(failures) == 0 {
			continue
		}
		runs := make([]*expect.Comparison, len(results))
		for i, r := range results {
			runs[i] = r.Comparison
		}
		if !j.selected(&j.steps[i]) {
			explain(failures, "not updated: the command is outside the selected sections")
		} else {
			commands = append(commands, &update.Command{Runs: runs, Unfinished: len(j.plan.Rows) - skipped - len(runs)})
			failuresOf = append(failuresOf, failures)
		}
	}
	edits, outcomes := update.Edits(j.plan.File, commands)
	for i, outcome := range outcomes {
		if outcome.Refusal != nil {
			explain(failuresOf[i], "not updated: "+outcome.Refusal.Error())
		} else {
			mended = append(mended, failuresOf[i]...)
		}
	}
	if len(edits) == 0 {
		return
	}
	if ctx.Err() != nil {
		explain(mended, "not updated: "+event.Interrupted)
	} else if err := source.Rewrite(j.file.Path, j.plan.Text, edits); err != nil {
		explain(mended, "the file was not updated: "+err.Error())
	} else {
		j.end.Rewritten = true
		for _, r := range mended {
			r.Verdict = event.Updated
		}
	}
}

func explain(results []*event.Result, reason string) {
	for _, r := range results {
		r.Reason = reason
	}
}
