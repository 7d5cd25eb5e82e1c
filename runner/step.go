package runner

import (
	"context"
	"errors"
	"time"

	"shout/expect"
	"shout/project/plan"
	"shout/runner/event"
	"shout/runner/sandbox"
	"shout/runner/shell"
)

// The pause between the attempts of "#: eventually" doubles from the first to the longest.
const (
	firstPause   = 5 * time.Millisecond
	longestPause = 100 * time.Millisecond
)

// statusNotFound is a shell's status for a command that it could not find.
const statusNotFound = 127

// conditionResult is what became of a "#: require".
type conditionResult struct {
	met bool
	// failure is set if the command did not run to a status, or ended the shell.
	failure *event.Result
}

// runStep runs a step by its rules. It returns a result, or else why the step is skipped.
func (in *instance) runStep(ctx context.Context, step *plan.Step) (result *event.Result, skip string) {
	if step.Rules.Skip != "" {
		in.skippedAny = true
		return nil, step.Rules.Skip
	}
	for _, condition := range step.Rules.Conditions {
		known := in.checkCondition(ctx, condition)
		if failure := known.failure; failure != nil {
			reason := "#: require " + condition.Code + ": " + failure.Reason
			if failure.Verdict == event.NotRun {
				reason = failure.Reason
			}
			return &event.Result{Verdict: failure.Verdict, Step: step, Reason: reason, Output: failure.Output}, ""
		}
		if !known.met {
			in.skippedAny = true
			return nil, "#: require " + condition.Code
		}
	}
	switch {
	case step.Write != nil:
		return in.writeFile(step), ""
	case step.Rules.Eventually:
		return in.runUntilPassed(ctx, step), ""
	}
	return in.runCommand(ctx, step), ""
}

// checkCondition runs a condition the first time that a step needs it.
func (in *instance) checkCondition(ctx context.Context, condition *plan.Step) conditionResult {
	if known, ok := in.conditions[condition]; ok {
		return known
	}
	request := in.begin(condition)
	request.KeepStatus = true
	result := in.send(ctx, condition, request)
	known := conditionResult{met: in.isMet(result)}
	if result.Comparison == nil {
		known.failure = result
	} else if !in.session().Alive() {
		known.failure = &event.Result{Verdict: event.Failed, Reason: "it ended the shell", Output: result.Output}
	}
	if in.conditions == nil {
		in.conditions = map[*plan.Step]conditionResult{}
	}
	in.conditions[condition] = known
	return known
}

// isMet reports whether the result of a requirement says that it holds.
func (in *instance) isMet(result *event.Result) bool {
	printedFalse := result.Output != "" && result.Output == in.spec.Dialect.False
	return result.Verdict == event.Passed && !printedFalse
}

func (in *instance) writeFile(step *plan.Step) *event.Result {
	if err := sandbox.WriteFile(in.box.Dir, step.Write.Path, step.Write.Text); err != nil {
		return &event.Result{Verdict: event.Failed, Step: step, Reason: err.Error()}
	}
	return &event.Result{Verdict: event.Passed, Step: step}
}

func ranToStatus(result *event.Result) bool {
	return result.Comparison != nil && !result.Comparison.CutShort
}

// runCommand runs a step's command once.
func (in *instance) runCommand(ctx context.Context, step *plan.Step) *event.Result {
	result := in.send(ctx, step, in.begin(step))
	in.capture(ctx, result)
	return result
}

// runUntilPassed begins no attempt after the timeout. Each attempt has the whole
// timeout for itself, so that the last is not cut short and the file can go on.
func (in *instance) runUntilPassed(ctx context.Context, step *plan.Step) *event.Result {
	start := time.Now()
	request := in.begin(step)
	request.KeepStatus = true
	var result *event.Result
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		result = in.send(ctx, step, request)
		timeIsUp := request.Timeout > 0 && time.Since(start) >= request.Timeout
		if result.Verdict == event.Passed || !ranToStatus(result) || timeIsUp || !in.session().Alive() {
			break
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
	if ranToStatus(result) && in.session().Alive() {
		// If this fails, so does the next command, and says why.
		in.session().Run(ctx, shell.Request{Status: &result.Comparison.Status})
	}
	result.Duration = time.Since(start)
	in.capture(ctx, result)
	return result
}

// begin tells that a step's command starts, and returns the request for it.
func (in *instance) begin(step *plan.Step) shell.Request {
	in.suite.emit(&event.CommandStart{File: in.task.file.file, Row: in.row.Text, Step: step})
	request := shell.Request{Code: step.Run, Timeout: in.plan.TimeoutOf(step), Read: in.plan.VarNames()}
	for _, run := range step.Expected {
		request.ExpectedSize += len(run.Text)
	}
	if in.plan.Session.Kind == plan.OnTerminal {
		request.Dialogue = expect.Dialogue(&step.Case, in.notation, in.variables)
		if in.records(step) {
			request.Dialogue.Expects = nil
		}
	}
	return request
}

// records reports whether a step's expectation is about to be rewritten. Any other step's still says what may be answered.
func (in *instance) records(step *plan.Step) bool {
	return in.suite.options.Record && step.Via == plan.OwnFile && in.task.file.selection.Has(step)
}

// send runs a step's request, and returns a result that is yet to be recorded.
func (in *instance) send(ctx context.Context, step *plan.Step, request shell.Request) *event.Result {
	request.Code = in.kit.Code(request.Code)
	outcome := in.session().Run(ctx, request)
	in.guard.Ran(ctx, in.session(), step.Run, outcome)
	return in.judge(step, outcome)
}

func (in *instance) judge(step *plan.Step, outcome shell.Outcome) *event.Result {
	result := &event.Result{Verdict: event.Failed, Step: step, Output: outcome.Output + outcome.Stderr, Duration: outcome.Duration}
	if errors.Is(outcome.Err, context.Canceled) {
		result.Verdict = event.NotRun
		result.Reason = event.Interrupted
		return result
	}
	if outcome.Err != nil {
		result.Reason = outcome.Err.Error()
		if _, timedOut := errors.AsType[shell.TimeoutError](outcome.Err); timedOut && in.kit != nil {
			result.Output += in.kit.LastAttempt()
		}
		// The frames of a dialogue that was cut short are still compared, to show where it went astray.
		if len(outcome.Frames) == 0 || step.AnyOutput {
			return result
		}
	}
	if err := expect.CheckSize(&step.Case, result.Output); err != nil {
		result.Reason = err.Error()
		return result
	}
	earlier := in.variables
	// A shell that has ended gives no variables, and they are taken to be as they were.
	if outcome.Variables != nil {
		in.variables = outcome.Variables
	}
	actual := expect.Actual{Status: outcome.Status, Variables: in.variables, Earlier: earlier, CutShort: outcome.Err != nil}
	if !step.AnyOutput {
		actual.Output = outcome.Output
		actual.Stderr = outcome.Stderr
		actual.Frames = outcome.Frames
	}
	result.Comparison = expect.Compare(&step.Case, in.notation, actual)
	if result.Comparison.OK() {
		result.Verdict = event.Passed
	} else if outcome.Status == statusNotFound && !result.Comparison.StatusOK {
		result.Suggestion = in.task.file.suggester.Suggest(step, result.Output, in.spec.Env.Get("PATH"))
	}
	return result
}
