package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"shout/parser"
	"shout/project/plan"
	"shout/runner/event"
	"shout/runner/teardown"
)

// newTeardownRule returns what keeps a plan's teardowns from running with a variable that is missing.
func newTeardownRule(p *plan.Plan) *teardown.Rule {
	if len(p.Teardowns) == 0 {
		return nil
	}
	file := teardown.File{Dialect: p.Shell.Dialect, Commands: p.Code(), Captured: p.VarNames()}
	file.Env = p.Environment(plan.Row{}, plan.Location{File: p.Path, Project: p.Settings.Dir})
	for _, fixture := range p.Copies {
		file.Fixtures = append(file.Fixtures, fixture.Path)
	}
	for _, step := range p.Teardowns {
		file.Teardowns = append(file.Teardowns, step.Run)
	}
	return teardown.NewRule(file)
}

// tearDown runs every teardown. complete is set if every command of the sequence ran to its end.
func (in *instance) tearDown(ctx context.Context, complete bool, warn func(step *plan.Step, message, output string)) {
	for i := range in.plan.Teardowns {
		step := &in.plan.Teardowns[i]
		result, err := in.runTeardown(ctx, step, complete)
		switch {
		case err != nil:
			warn(step, "teardown did not run: "+err.Error(), "")
		case result.Verdict == event.Passed:
		case result.Comparison != nil:
			warn(step, fmt.Sprintf("teardown failed with status %d", result.Comparison.Status), result.Output)
		default:
			warn(step, "teardown failed: "+result.Reason, result.Output)
		}
	}
}

// runTeardown returns an error if it would not be safe, or possible, to run the teardown.
func (in *instance) runTeardown(ctx context.Context, step *plan.Step, complete bool) (*event.Result, error) {
	ctx, cancel := outlastInterrupt(ctx, in.plan.TimeoutOf(step))
	defer cancel()
	if !in.session().Alive() {
		problem := in.restartShell(ctx)
		if problem != nil {
			return nil, errors.New(problem.Message)
		}
	}
	code, err := in.guard.Prepare(ctx, in.session(), step.Run, complete)
	if err != nil {
		return nil, err
	}
	request := in.begin(step)
	request.Code = code
	return in.send(ctx, step, request), nil
}

// restartShell starts a shell with the first one's environment. If that one is unfit, it is not left alive.
func (in *instance) restartShell(ctx context.Context) *parser.Problem {
	_ = os.MkdirAll(in.box.Dir, 0o700) // the test may have removed it; a failure shows next
	in.guard.NewShell()
	problem := in.startShell()
	if problem != nil {
		return problem
	}
	problem = in.checkMocks(ctx)
	if problem != nil {
		in.session().Close()
		in.sessions = in.sessions[:len(in.sessions)-1]
	}
	return problem
}

// outlastInterrupt returns a context for cleaning up, which goes on after ctx is done.
// Where there is no timeout to end the work, the interrupt starts one.
func outlastInterrupt(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	if timeout > 0 {
		return lasting, cancel
	}
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(plan.DefaultTimeout, cancel) })
	return lasting, func() {
		stop()
		cancel()
	}
}
