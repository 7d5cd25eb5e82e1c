package runner

import (
	"cmp"
	"context"
	"fmt"

	"shout/parser"
	"shout/project/plan"
	"shout/runner/event"
)

// run runs the instance from its requirements to its teardowns, and ends its processes.
func (in *instance) run(ctx context.Context, r *recorder) {
	stop := in.runRequirements(ctx)
	if stop != nil {
		r.wholeFile(stop)
	} else {
		complete := in.runCommands(ctx, r)
		in.tearDown(ctx, complete, r.warning)
	}
	remains := in.closeShells()
	if remains.Skip != "" {
		r.forgetSteps()
		r.wholeFile(in.suite.skipped(nil, remains.Skip))
	}
	r.background(remains.Background)
}

// runCommands runs the setup and then the sequence. It reports whether every command of the file or case ran to its end.
func (in *instance) runCommands(ctx context.Context, r *recorder) (complete bool) {
	failure := in.setUp(ctx)
	if failure != nil {
		r.wholeFile(failure)
		return false
	}
	lasted := in.runSequence(ctx, r)
	return lasted && !in.task.sequence.Partial && !in.skippedAny
}

// skipped returns the result of something that is skipped, which is a failure if skipping is not allowed.
func (s *suite) skipped(step *plan.Step, reason string) *event.Result {
	if s.options.NoSkip {
		return &event.Result{Verdict: event.Failed, Step: step, Reason: "skipping is not allowed: " + reason}
	}
	return &event.Result{Verdict: event.Skipped, Step: step, Reason: reason}
}

// runRequirements returns the verdict on the file if nothing more is to run, not even a teardown.
func (in *instance) runRequirements(ctx context.Context) *event.Result {
	if in.problem == nil {
		in.problem = in.checkMocks(ctx)
	}
	for i := 0; i < len(in.plan.Requires) && in.problem == nil; i++ {
		step := &in.plan.Requires[i]
		ran := in.runCommand(ctx, step)
		if ran.Comparison == nil {
			return ran
		}
		if !in.isMet(ran) {
			result := in.suite.skipped(step, "@require "+step.Code)
			result.Output = ran.Output
			result.Duration = ran.Duration
			return result
		}
	}
	if problem := cmp.Or(in.problem, in.missingShell); problem != nil {
		return &event.Result{Verdict: event.Failed, Problems: []parser.Problem{*problem}}
	}
	return nil
}

// setUp runs the setup files' commands, and returns the result of one that keeps the test's from following.
func (in *instance) setUp(ctx context.Context) *event.Result {
	for i := range in.plan.Setup {
		result, skip := in.runStep(ctx, &in.plan.Setup[i])
		if skip != "" {
			continue
		}
		if result.Verdict == event.Passed && !in.session().Alive() {
			result.Verdict = event.Failed
			result.Reason = "the command ended the shell"
		}
		if result.Verdict != event.Passed {
			return result
		}
	}
	return nil
}

// runSequence reports whether the shell lasted through every step.
func (in *instance) runSequence(ctx context.Context, r *recorder) bool {
	stopped := "" // why no more commands can run
	for index := range in.task.sequence.Indexes() {
		step := &in.plan.Steps[index]
		if stopped == "" && ctx.Err() != nil {
			stopped = event.Interrupted
		}
		var result *event.Result
		skip := step.Rules.Skip
		if stopped == "" {
			result, skip = in.runStep(ctx, step)
			stopped = in.whyStopped(result)
		} else {
			result = &event.Result{Verdict: event.NotRun, Step: step, Reason: stopped}
		}
		if skip != "" {
			result = in.suite.skipped(step, skip)
		}
		// A file to write is no test, so it is reported only if it could not be written.
		if step.Write == nil || skip == "" && result.Verdict == event.Failed {
			r.step(index, result)
		}
	}
	return stopped == ""
}

// whyStopped returns why no command can follow one with a result, or "" if one can.
func (in *instance) whyStopped(result *event.Result) string {
	switch {
	case result == nil:
		return ""
	case result.Verdict == event.NotRun:
		return result.Reason
	case in.session().Alive():
		return ""
	case !ranToStatus(result):
		return fmt.Sprintf("the command on line %d was stopped", result.Step.Line+1)
	}
	return fmt.Sprintf("the shell ended on line %d", result.Step.Line+1)
}
