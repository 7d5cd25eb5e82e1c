package runner

import (
	"context"
	"maps"

	"shout/expect/update"
	"shout/project/environ"
	"shout/runner/event"
	"shout/runner/shell"
)

// startingVariables returns the values that some @var names have before the first command.
func startingVariables(names []string, env environ.Env) map[string]string {
	values := map[string]string{}
	for _, name := range names {
		values[name] = env.Get(name)
	}
	return values
}

// capture gives the shell what a command's expectation captured. If it cannot, the command fails.
func (in *instance) capture(ctx context.Context, result *event.Result) {
	if !ranToStatus(result) || len(in.plan.Vars) == 0 || !in.session().Alive() {
		return
	}
	captures := result.Comparison.Captures
	if in.records(result.Step) {
		captures = update.Captures(result.Comparison)
	}
	if len(captures) == 0 {
		return
	}
	// A teardown may need the variable, so an interrupt must not come between.
	outcome := in.session().Run(context.WithoutCancel(ctx), shell.Request{Assign: captures, Timeout: in.plan.Timeout})
	if outcome.Err != nil {
		result.Verdict = event.Failed
		result.Reason = outcome.Err.Error()
		result.Comparison = nil
		return
	}
	for name := range captures {
		in.guard.Captured(name)
	}
	// Earlier comparisons hold the old map.
	in.variables = maps.Clone(in.variables)
	maps.Copy(in.variables, captures)
}
