package runner

import (
	"context"
	"strings"
	"sync"
	"time"

	"shout/parser"
	"shout/project/discover"
	"shout/project/plan"
	"shout/runner/event"
	"shout/runner/sandbox"
)

// job is one file, with all its rows.
type job struct {
	*suite
	plan     *plan.Plan // nil if there are problems
	file     *event.File
	problems []parser.Problem
	port     sandbox.Port
	// steps are the commands to run: those up to the last that is selected.
	steps []plan.Step
	// first is the first row's stage, if it was set up ahead. staging waits for that.
	first   *stage
	staging sync.WaitGroup
	// held are the events that wait for the file's end, where an update or a skip may change them.
	held []event.Event
	end  event.FileEnd
}

// prepare does what can be done before a file's turn, which runs none of its commands.
func (s *suite) prepare(index int, target discover.Target, early bool) *job {
	j := &job{suite: s, file: &event.File{Index: index, Path: target.Path, Name: target.Name}}
	if target.Err != nil {
		j.problems = []parser.Problem{plan.Unreadable(target.Err)}
		return j
	}
	if j.plan, j.problems = target.Format.Read(target.Path, s.Files, s.Settings); j.plan == nil {
		return j
	}
	if j.selectSteps(target.Line); len(j.steps) == 0 {
		return j
	}
	var err error
	if j.port, err = s.ports.Take(); err != nil {
		j.problems = []parser.Problem{cannotRun(err)}
	} else if early && j.startsQuietly() {
		j.staging.Go(func() { j.first = j.newStage(j.plan.Rows[0]) })
	}
	return j
}

// cannotRun is the problem with a file that the machine had no room or means for.
func cannotRun(err error) parser.Problem {
	return parser.Problem{Code: "cannot-run", Message: err.Error()}
}

func (j *job) selectSteps(line int) {
	j.steps = j.plan.Steps
	if line >= 0 && j.plan.File != nil {
		_, to, _ := j.plan.File.Target(line)
		j.steps = j.steps[:len(j.steps)-countLast(j.steps, func(step *plan.Step) bool { return step.Line >= to })]
	}
	j.steps = j.steps[:len(j.steps)-countLast(j.steps, func(step *plan.Step) bool { return !j.selected(step) })]
}

// countLast counts the steps at the end that all satisfy drop.
func countLast(steps []plan.Step, drop func(*plan.Step) bool) int {
	n := 0
	for n < len(steps) && drop(&steps[len(steps)-1-n]) {
		n++
	}
	return n
}

func (j *job) selected(step *plan.Step) bool { return strings.Contains(step.Section, j.Section) }

// begin announces the file, unless the run is stopping.
func (j *job) begin(ctx context.Context, stop func()) bool {
	if j.stopping(ctx) {
		return false
	}
	j.started.Add(1)
	j.emit(&event.FileStart{File: j.file, Stop: stop})
	return true
}

func (j *job) run(ctx context.Context) {
	start := time.Now()
	switch {
	case len(j.problems) > 0:
		j.emit(&event.Result{File: j.file, Verdict: event.Failed, WholeFile: true, Problems: j.problems})
	case len(j.plan.Steps) == 0:
		j.emit(&event.Warning{File: j.file, Message: "the file has no command"})
	case len(j.steps) > 0:
		j.runRows(ctx)
	}
	j.end.File, j.end.Duration = j.file, time.Since(start)
	j.emit(new(j.end))
}

func (j *job) runRows(ctx context.Context) {
	j.staging.Wait()
	for _, row := range j.plan.Rows {
		if ctx.Err() != nil {
			j.report(&event.Result{File: j.file, Row: row.Text, Verdict: event.NotRun, WholeFile: true, Reason: event.Interrupted})
			continue
		}
		st := j.first
		if j.first = nil; st == nil {
			st = j.newStage(row)
		}
		st.play(ctx)
		if j.Keep && st.box != nil {
			j.end.Kept = append(j.end.Kept, st.box.Dir)
		} else {
			st.removeBox()
		}
	}
	if j.updates() {
		j.update(ctx)
	}
	failed := false
	for _, e := range j.held {
		if r, ok := e.(*event.Result); ok && r.Verdict.Fails() {
			failed = true
		}
		// An update may have mended the failures that called for the background's output.
		if _, isBackground := e.(*event.Background); failed || !isBackground {
			j.emit(e)
		}
	}
}

// release gives back what prepare took.
func (j *job) release() {
	if j.staging.Wait(); j.first != nil {
		j.first.closeShells()
		j.first.removeBox()
	}
	j.port.Release()
}

func (j *job) updates() bool { return j.Update && j.plan.File != nil }

// report emits an event, or holds it if the file's end may change it.
func (j *job) report(e event.Event) {
	if j.updates() || j.plan.Session.MaySkip {
		j.held = append(j.held, e)
	} else {
		j.emit(e)
	}
}
