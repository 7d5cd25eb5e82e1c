package runner

import (
	"slices"
	"strings"

	"shout/expect/update"
	"shout/project/plan"
	"shout/runner/event"
)

// update rewrites the file from its events, and then emits them with the failures
// that it mended turned into updates. It reports whether the file has changed.
func (f *fileRun) update(events []event.Event) (rewritten bool) {
	failures := map[*plan.Step][]*event.Result{}
	var mismatches []*event.Mismatch
	for _, e := range events {
		switch e := e.(type) {
		case *event.Mismatch:
			mismatches = append(mismatches, e)
		case *event.Result:
			if e.Verdict != event.Failed || e.Comparison == nil || e.WholeFile {
				continue
			}
			failures[e.Step] = append(failures[e.Step], e)
			if !f.selection.Has(e.Step) {
				e.Reason = "not updated: the command is outside the selected sections"
			}
		}
	}
	rewritten = f.rewrite(mismatches, failures)

	failed := false
	for _, e := range events {
		switch e := e.(type) {
		case *event.Result:
			failed = failed || e.Verdict.Fails()
		case *event.Mismatch:
			continue
		case *event.Background:
			// The update may have mended the failures that called for it.
			if !failed {
				continue
			}
		}
		f.suite.emit(e)
	}
	return rewritten
}

// rewrite writes the file, and tells each step's failures what became of it.
func (f *fileRun) rewrite(mismatches []*event.Mismatch, failures map[*plan.Step][]*event.Result) bool {
	slices.SortFunc(mismatches, func(a, b *event.Mismatch) int { return a.Step.Line - b.Step.Line })
	commands := make([]*update.Command, len(mismatches))
	for i, m := range mismatches {
		commands[i] = m.Command
	}
	edits, outcomes := update.Edits(f.plan.File, commands)
	unwritten := ""
	switch {
	case len(edits) == 0:
	case f.ctx.Err() != nil:
		unwritten = "not updated: " + event.Interrupted
	default:
		_, err := f.plan.Rewrite(f.plan.Text, edits)
		if err != nil {
			unwritten = "the file was not updated: " + err.Error()
		}
	}
	for i, outcome := range outcomes {
		for _, result := range failures[mismatches[i].Step] {
			switch {
			case outcome.Refusal != nil:
				result.Reason = strings.TrimPrefix(result.Reason+"; not updated: "+outcome.Refusal.Error(), "; ")
			case unwritten != "":
				result.Reason = unwritten
			default:
				result.Verdict = event.Updated
				result.Notes = outcome.Notes
			}
		}
	}
	return len(edits) > 0 && unwritten == ""
}
