package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"shout/expect"
	"shout/parser"
	"shout/project/plan"
	"shout/runner/event"
	"shout/runner/shell"
)

// play runs the row from its requirements to its teardowns, and ends its processes.
func (st *stage) play(ctx context.Context) {
	held := len(st.held)
	if st.err == nil && st.meetsRequirements(ctx) {
		complete := st.setUp(ctx) && st.runSteps(ctx) && len(st.steps) == len(st.plan.Steps)
		st.tearDown(ctx, complete)
	}
	remains := st.closeShells()
	switch {
	case st.err != nil:
		problem := cannotRun(st.err)
		if errors.Is(st.err, st.missingShell) {
			problem.Code, problem.Range = "missing-shell", st.plan.ShellRange
		}
		st.judge(&event.Result{Verdict: event.Failed, WholeFile: true, Problems: []parser.Problem{problem}})
	case remains.Skip != "":
		st.held = st.held[:held]
		st.skip(&event.Result{}, remains.Skip)
	case st.failed && remains.Background != "":
		st.report(&event.Background{File: st.file, Row: st.row.Text, Output: remains.Background})
	}
}

// judge reports a result.
func (st *stage) judge(r *event.Result) {
	r.File, r.Row = st.file, st.row.Text
	st.failed = st.failed || r.Verdict.Fails()
	st.report(r)
}

func (st *stage) skip(r *event.Result, reason string) {
	r.Verdict, r.WholeFile, r.Reason, r.Comparison = event.Skipped, true, reason, nil
	if st.NoSkip {
		r.Verdict, r.Reason = event.Failed, "skipping is not allowed: "+reason
	}
	st.judge(r)
}

// runStep runs one command, and returns a result that is yet to be reported.
func (st *stage) runStep(ctx context.Context, step *plan.Step, code string) *event.Result {
	st.emit(&event.CommandStart{File: st.file, Row: st.row.Text, Step: step})
	outcome := st.session().Run(ctx, shell.Request{Code: code, Timeout: st.plan.Timeout})
	r := &event.Result{Verdict: event.Failed, Step: step, Output: outcome.Output, Duration: outcome.Duration}
	switch {
	case errors.Is(outcome.Err, context.Canceled):
		r.Verdict, r.Reason = event.NotRun, event.Interrupted
	case outcome.Err != nil:
		r.Reason = outcome.Err.Error()
		if _, timedOut := errors.AsType[shell.TimeoutError](outcome.Err); timedOut && st.kit != nil {
			r.Output += st.kit.LastAttempt()
		}
	default:
		if step.AnyOutput {
			outcome.Output = ""
		}
		if r.Comparison = expect.Compare(&step.Case, st.notation, expect.Actual{Output: outcome.Output, Status: outcome.Status}); r.Comparison.OK() {
			r.Verdict = event.Passed
		}
	}
	return r
}

func (st *stage) meetsRequirements(ctx context.Context) bool {
	for i := range st.plan.Requires {
		step := &st.plan.Requires[i]
		switch r := st.runStep(ctx, step, step.Run); {
		case r.Comparison == nil:
			r.WholeFile = true
			st.judge(r)
			return false
		case r.Verdict != event.Passed:
			st.skip(r, "@require "+step.Code)
			return false
		}
	}
	st.err = st.missingShell
	return st.err == nil
}

// setUp reports whether the test's commands may follow.
func (st *stage) setUp(ctx context.Context) bool {
	for i := range st.plan.Setup {
		step := &st.plan.Setup[i]
		r := st.runStep(ctx, step, step.Run)
		if r.Verdict == event.Passed && !st.session().Alive() {
			r.Verdict, r.Reason = event.Failed, "the command ended the shell"
		}
		if r.Verdict != event.Passed {
			r.WholeFile = true
			st.judge(r)
			return false
		}
	}
	return true
}

// runSteps reports whether every command ran to its end.
func (st *stage) runSteps(ctx context.Context) bool {
	reason := ""
	for i := range st.steps {
		step := &st.steps[i]
		if reason == "" && ctx.Err() != nil {
			reason = event.Interrupted
		}
		r := &event.Result{Verdict: event.NotRun, Step: step, Reason: reason}
		if reason == "" {
			r = st.runStep(ctx, step, step.Run)
			switch {
			case r.Verdict == event.NotRun:
				reason = r.Reason
			case r.Comparison == nil:
				reason = fmt.Sprintf("the command on line %d was stopped", step.Line+1)
			case !st.session().Alive():
				reason = fmt.Sprintf("the shell ended on line %d", step.Line+1)
			}
		}
		if r.Verdict == event.Failed || st.selected(step) {
			st.judge(r)
		}
	}
	return reason == ""
}

// tearDown runs every teardown. Unless the file ran to its end in this shell,
// they may lack the directory and the variables that they count on, so they are guarded.
func (st *stage) tearDown(ctx context.Context, complete bool) {
	for i := range st.plan.Teardowns {
		step := &st.plan.Teardowns[i]
		warning := &event.Warning{File: st.file, Row: st.row.Text, Step: step}
		if !st.session().Alive() {
			complete = false
			_ = os.MkdirAll(st.box.Dir, 0o700) // the test may have removed it; a failure shows next
			if err := st.startShell(); err != nil {
				warning.Message = "teardown did not run: " + err.Error()
				st.report(warning)
				continue
			}
		}
		code := step.Run
		if !complete {
			code = shell.Guard(st.spec.Dialect, code, st.box.Dir, st.plan.Code())
		}
		r := st.runTeardown(ctx, step, code)
		if r.Verdict == event.Passed {
			continue
		}
		warning.Message, warning.Output = "teardown failed: "+r.Reason, r.Output
		if r.Comparison != nil {
			warning.Message = fmt.Sprintf("teardown failed with status %d", r.Comparison.Status)
		}
		st.report(warning)
	}
}

// runTeardown outlasts an interrupt. Where there is no timeout to end it, the interrupt starts one.
func (st *stage) runTeardown(ctx context.Context, step *plan.Step, code string) *event.Result {
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	if st.plan.Timeout == 0 {
		defer context.AfterFunc(ctx, func() { time.AfterFunc(plan.DefaultTimeout, cancel) })()
	}
	return st.runStep(lasting, step, code)
}
