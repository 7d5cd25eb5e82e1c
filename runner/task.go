package runner

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"shout/project/plan"
	"shout/runner/sandbox"
)

// task is one sequence of a file's steps, for one row. Tasks may run at the same
// time. A task's repeats never do, since a test need not be safe beside itself.
type task struct {
	file *fileRun
	// row is an index into the plan's rows, and order one into the file's sequences.
	row, order int
	// sequence is nil if the file has nothing to run.
	sequence *plan.Sequence

	port     sandbox.Port
	portErr  error
	ownsPort bool

	// early is the first instance, if it was started before the task's turn. starting waits for that.
	early    *instance
	starting sync.WaitGroup
}

// startEarly starts the task's shell in the background, if that runs nothing of the user's.
func (t *task) startEarly() {
	if t.sequence != nil && t.file.ctx.Err() == nil && t.file.plan.NeedsShell(t.sequence) && t.startsQuietly() {
		t.starting.Go(func() { t.early = t.newInstance() })
	}
}

// startupVariables can make a shell read a file of the user's as it starts.
var startupVariables = []string{"BASH_ENV", "ENV", "ZDOTDIR", "HOME", "PATH"}

func (t *task) startsQuietly() bool {
	p := t.file.plan
	leadsToStartupFile := func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return value != "" && slices.Contains(startupVariables, name)
	}
	dir, name := filepath.Split(p.Shell.Args[0])
	isSystemShell := name == p.Shell.Dialect.Name && (dir == "" || name == "sh" && dir == "/bin/")
	// A fixture may hold such a file, and must be copied as the files before this one leave it.
	return isSystemShell && len(p.Copies) == 0 &&
		!slices.ContainsFunc(p.Env, leadsToStartupFile) && !slices.ContainsFunc(p.Rows[t.row].Variables, leadsToStartupFile)
}

func (t *task) run() {
	if t.sequence == nil {
		return
	}
	t.starting.Wait()
	for range t.file.suite.options.Repeat {
		r := t.file.results.newRecorder(t)
		switch {
		case t.file.ctx.Err() != nil:
			r.interrupted()
		case !t.file.plan.NeedsShell(t.sequence):
			t.skipAll(r)
		default:
			t.runInstance(r)
		}
		r.end()
	}
}

func (t *task) skipAll(r *recorder) {
	for index := range t.sequence.Indexes() {
		if step := &t.file.plan.Steps[index]; step.Write == nil {
			r.step(index, t.file.suite.skipped(step, step.Rules.Skip))
		}
	}
}

func (t *task) runInstance(r *recorder) {
	in := t.early
	t.early = nil
	if in == nil {
		in = t.newInstance()
	}
	in.run(t.file.ctx, r)
	keep := t.file.suite.options.Keep && in.box != nil
	if keep {
		t.file.keep(in.box.Dir)
	}
	in.removeFiles(keep)
}

// release gives back what the task took, whether or not it ran.
func (t *task) release() {
	t.starting.Wait()
	if t.early != nil {
		t.early.closeShells()
		t.early.removeFiles(false)
	}
	if t.ownsPort {
		t.port.Release()
	}
	t.file.taskEnded()
}
