package runner

import (
	"context"
	"fmt"
	"os"
	"time"

	"shout/project/plan"
	"shout/runner/event"
	"shout/runner/shell"
)

// tearDown runs every teardown. complete is set if the sequence ran to its end.
func (in *instance) tearDown(ctx context.Context, r *recorder, complete bool) {
	for i := range in.plan.Teardowns {
		step := &in.plan.Teardowns[i]
		if !in.session().Alive() {
			complete = false
			_ = os.MkdirAll(in.box.Dir, 0o700) // the test may have removed it; a failure shows next
			if problem := in.startShell(); problem != nil {
				r.warning(step, "teardown did not run: "+problem.Message, "")
				continue
			}
		}
		result := in.runTeardown(ctx, step, complete)
		switch {
		case result.Verdict == event.Passed:
		case result.Comparison != nil:
			r.warning(step, fmt.Sprintf("teardown failed with status %d", result.Comparison.Status), result.Output)
		default:
			r.warning(step, "teardown failed: "+result.Reason, result.Output)
		}
	}
}

func (in *instance) runTeardown(ctx context.Context, step *plan.Step, complete bool) *event.Result {
	request := in.begin(step)
	ctx, cancel := outlastInterrupt(ctx, request.Timeout)
	defer cancel()
	if !complete {
		request.Code = shell.Guard(in.spec.Dialect, request.Code, in.box.Dir, in.plan.Code())
	}
	return in.judge(step, in.session().Run(ctx, request))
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
