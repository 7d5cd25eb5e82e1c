package runner

import (
	"context"
	"iter"
	"sync"
	"time"

	"shout/parser"
	"shout/project/discover"
	"shout/project/plan"
	"shout/runner/event"
	"shout/runner/sandbox"
	"shout/runner/teardown"
)

// fileRun is one file of a run, with all its rows and cases.
type fileRun struct {
	suite *suite
	file  *event.File
	// ctx is done when the run is interrupted, or this file alone.
	ctx  context.Context
	stop context.CancelFunc

	// plan is nil if there are problems.
	plan         *plan.Plan
	problems     []parser.Problem
	selection    plan.Selection
	sequences    []plan.Sequence
	suggester    *plan.Suggester
	teardownRule *teardown.Rule
	// port is the first task's.
	port    sandbox.Port
	results *collector

	// decided and begun are set under the queue's lock, when the first task's turn comes.
	decided, begun bool
	start          time.Time

	mu        sync.Mutex // guards what follows
	tasksLeft int
	kept      []string
}

// newFileRun does what can be done before a file's turn, which runs none of its commands.
func (s *suite) newFileRun(ctx context.Context, index int, target discover.Target) *fileRun {
	f := &fileRun{
		suite: s, file: &event.File{Index: index, Path: target.Path, Name: target.Name},
		selection: plan.Selection{Section: s.options.Section, Lines: target.Lines}, tasksLeft: 1,
	}
	f.ctx, f.stop = context.WithCancel(ctx)
	if target.Err != nil {
		f.problems = []parser.Problem{plan.Unreadable(target.Err)}
		return f
	}
	f.plan, f.problems = target.Format.Read(target.Path, s.options.Files, target.Settings)
	if f.plan == nil {
		return f
	}
	f.sequences = f.plan.Sequences(f.selection)
	if len(f.sequences) > 0 {
		f.tasksLeft = f.taskCount()
		f.results = newCollector(f)
		f.suggester = plan.NewSuggester(f.plan)
		f.teardownRule = newTeardownRule(f.plan)
	}
	return f
}

func (f *fileRun) taskCount() int {
	if f.plan == nil {
		return 0
	}
	return len(f.plan.Rows) * len(f.sequences)
}

// tasks yields the file's tasks in order, each with its port. A file with nothing to run has one that does nothing.
func (f *fileRun) tasks(parallel bool) iter.Seq[*task] {
	return func(yield func(*task) bool) {
		if len(f.sequences) == 0 {
			yield(&task{file: f})
			return
		}
		// Rows that run one after another share the file's port.
		sharePort := !parallel && !f.plan.Isolate
		var portErr error
		if sharePort {
			f.port, portErr = f.suite.ports.Take()
		}
		for row := range f.plan.Rows {
			for i := range f.sequences {
				t := &task{file: f, row: row, order: i, sequence: &f.sequences[i], port: f.port, portErr: portErr}
				if !sharePort && f.ctx.Err() == nil {
					t.port, t.portErr = f.suite.ports.Take()
					t.ownsPort = true
				}
				if !yield(t) {
					return
				}
			}
		}
	}
}

// begin starts the file at its first task, unless the run is stopping. It reports whether the file's tasks are to run.
func (f *fileRun) begin(ctx context.Context) bool {
	if f.decided {
		return f.begun
	}
	f.decided = true
	f.begun = !f.suite.stopping(ctx)
	if f.begun {
		f.start = time.Now()
		f.suite.started.Add(1)
		f.suite.emit(&event.FileStart{File: f.file, Tasks: f.taskCount(), Stop: f.stop})
	}
	return f.begun
}

// keep notes a directory that is not removed, on request.
func (f *fileRun) keep(dir string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.kept = append(f.kept, dir)
}

// taskEnded ends the file after its last task.
func (f *fileRun) taskEnded() {
	f.mu.Lock()
	f.tasksLeft--
	isLast := f.tasksLeft == 0
	f.mu.Unlock()
	if !isLast {
		return
	}
	if f.begun {
		f.end()
	}
	f.stop()
	f.port.Release()
}

func (f *fileRun) end() {
	end := &event.FileEnd{File: f.file, Kept: f.kept}
	switch {
	case len(f.problems) > 0:
		f.suite.emit(&event.Result{File: f.file, Verdict: event.Failed, WholeFile: true, Problems: f.problems})
	case len(f.plan.Steps) == 0:
		f.suite.emit(&event.Warning{File: f.file, Message: "the file has no command"})
	case f.results != nil && f.results.holds:
		end.Rewritten = f.update(f.results.held)
	}
	end.Complete = f.ctx.Err() == nil && (f.results == nil || f.results.coversFile())
	end.Duration = time.Since(f.start)
	f.suite.emit(end)
}
