package runner

import (
	"context"
	"errors"
	"fmt"

	"shout/project/discover"
	"shout/project/plan"
	"shout/runner/event"
	"shout/runner/prompt"
)

// Stop says where a file was stopped for the user to look around.
type Stop struct {
	// Step is the command that is next, or that has failed. It is nil at the file's end.
	Step *plan.Step
	// Failure is set if the file stopped at a failure.
	Failure *event.Result
	// Row and Case say which run of the file it is.
	Row, Case string
	// NewShell is set if the file's own shell had ended, so that only its directory is as it was.
	NewShell bool
}

// errNotReached is the error for a file whose report says why there is no prompt.
var errNotReached = errors.New("the file could not run, so there is no shell to look around in")

// inspection is one call of Inspect.
type inspection struct {
	file *fileRun
	// line is where the command to stop before starts, or -1 to stop at the first failure.
	line  int
	ready func(Stop)
}

// Inspect runs a file up to just before the command at the target's line, or else up to its first
// failure or its end. It calls ready, gives the user a prompt in that very shell, and then runs
// the teardowns. The events are those of Run, without a Summary.
func Inspect(ctx context.Context, target discover.Target, options Options, consume func(event.Event), ready func(Stop)) error {
	if !target.Format.Directives {
		return fmt.Errorf("%s: only a transcript can be stopped for a prompt", target.Name)
	}
	if err := prompt.CheckTerminal(); err != nil {
		return err
	}
	s := newSuite(options, consume)
	err := errNotReached
	s.withHooks(ctx, []discover.Target{target}, func() { err = s.inspect(ctx, target, ready) })
	s.close()
	return err
}

func (s *suite) inspect(ctx context.Context, target discover.Target, ready func(Stop)) error {
	f := s.newFileRun(ctx, 0, target)
	i := &inspection{file: f, line: -1, ready: ready}
	if f.plan != nil && len(target.Lines) > 0 {
		i.line, _, _ = f.plan.File.Target(target.Lines[0])
	}
	f.begin(ctx)
	err := errNotReached
	stopped := false
	for t := range f.tasks(false) {
		if !stopped && t.sequence != nil && f.ctx.Err() == nil {
			stopped, err = i.runTask(f.ctx, t)
		}
		t.release()
	}
	return err
}

// runTask reports whether the inspection is over. If not, the task has run to its end and passed.
func (i *inspection) runTask(ctx context.Context, t *task) (over bool, err error) {
	in := t.newInstance()
	defer in.removeFiles(false)
	defer in.closeShells()
	if in.problem == nil {
		if err := prompt.Check(in.session()); err != nil {
			return true, err
		}
	}
	result := in.runRequirements(ctx)
	if result != nil {
		result.WholeFile = true
		i.report(in, result)
		return true, errNotReached
	}
	stop, over := i.runToStop(ctx, in)
	if over && ctx.Err() == nil {
		err = i.prompt(ctx, in, stop)
	}
	in.tearDown(ctx, stop.Step == nil && !in.skippedAny, func(step *plan.Step, message, output string) {
		in.suite.emit(&event.Warning{File: i.file.file, Row: in.row.Text, Step: step, Message: message, Output: output})
	})
	return over, errors.Join(err, ctx.Err())
}

func (i *inspection) report(in *instance, result *event.Result) {
	result.File = i.file.file
	result.Row = in.row.Text
	in.suite.emit(result)
}

// runToStop reports whether this is the instance to stop in.
func (i *inspection) runToStop(ctx context.Context, in *instance) (Stop, bool) {
	failure := in.setUp(ctx)
	if failure != nil {
		failure.WholeFile = true
		i.report(in, failure)
		return Stop{Step: failure.Step, Failure: failure}, true
	}
	for index := range in.task.sequence.Indexes() {
		step := &in.plan.Steps[index]
		if i.line >= 0 && step.Line >= i.line && step.Write == nil {
			return Stop{Step: step}, true
		}
		result, skip := in.runStep(ctx, step)
		if skip != "" || step.Write != nil && result.Verdict == event.Passed {
			continue
		}
		i.report(in, result)
		// If a line was asked for, the file goes on past a mismatch, as in any run.
		if result.Verdict.Fails() && (i.line < 0 || in.whyStopped(result) != "") {
			return Stop{Step: step, Failure: result}, true
		}
		if !in.session().Alive() {
			return Stop{Step: step}, true
		}
	}
	t := in.task
	return Stop{}, t.row == len(in.plan.Rows)-1 && t.order == len(i.file.sequences)-1
}

func (i *inspection) prompt(ctx context.Context, in *instance, stop Stop) error {
	stop.Row = in.row.Text
	stop.Case = in.task.sequence.Case
	stop.NewShell = !in.session().Alive()
	if stop.NewShell {
		problem := in.restartShell(ctx)
		if problem != nil {
			return errors.New(problem.Message)
		}
	}
	i.ready(stop)
	options := prompt.Options{Expand: func(line string) string { return in.kit.Code(in.plan.Expand(line)) }}
	if stop.Step != nil && stop.Step.Write == nil {
		options.Recall = stop.Step.Code
	}
	return prompt.Run(ctx, in.session(), options)
}
