package runner

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"

	"shout/expect"
	"shout/parser"
	"shout/project/plan"
	"shout/runner/helpers"
	"shout/runner/sandbox"
	"shout/runner/shell"
	"shout/runner/teardown"
)

// instance is the directory, environment and shell of one run of a task.
type instance struct {
	suite *suite
	task  *task
	plan  *plan.Plan
	row   plan.Row

	box      *sandbox.Box
	spec     shell.Spec
	kit      *helpers.Kit
	notation expect.Notation
	// guard is nil if the plan has no teardown.
	guard *teardown.Guard
	// sessions holds the first shell, then any that teardowns needed.
	sessions []shell.Session
	// problem is why the instance cannot run.
	problem *parser.Problem
	// missingShell is such a problem too, unless a @require skips the file first.
	missingShell *parser.Problem

	// variables holds the values of the @var names after the last command.
	variables map[string]string
	// skippedAny is set once a mark has kept a step from running.
	skippedAny bool
	// conditions holds the result of each "#: require" that has run.
	conditions map[*plan.Step]conditionResult
}

// cannotRun is the problem with a file that the machine had no room or means for. It is nil if err is.
func cannotRun(err error) *parser.Problem {
	if err == nil {
		return nil
	}
	return &parser.Problem{Code: "cannot-run", Message: err.Error()}
}

// newInstance makes the directory and starts the shell. If it cannot, the instance has a problem.
func (t *task) newInstance() *instance {
	p := t.file.plan
	in := &instance{suite: t.file.suite, task: t, plan: p, row: p.Rows[t.row], problem: cannotRun(t.portErr)}
	for _, prepare := range []func() *parser.Problem{in.makeBox, in.copyFixtures, in.chooseShell, in.installHelpers, in.startShell} {
		if in.problem == nil {
			in.problem = prepare()
		}
	}
	return in
}

func (in *instance) makeBox() *parser.Problem {
	var (
		box *sandbox.Box
		err error
	)
	if prefix := in.plan.SharedPrefix; prefix != "" {
		box, err = in.suite.area.NewSharedBox(prefix, filepath.Base(in.plan.Path))
	} else {
		box, err = in.suite.area.NewBox()
	}
	if err != nil {
		return cannotRun(err)
	}
	in.box = box
	at := plan.Location{
		File: in.plan.Path, Project: in.plan.Settings.Dir, Dir: box.Dir, Temp: box.Temp, Shared: box.Shared,
		Shell: in.plan.Shell.Args[0], Port: strconv.Itoa(in.task.port.Number),
	}
	in.spec = shell.Spec{
		Command: in.plan.Shell, Dir: box.Dir, Env: in.plan.Environment(in.row, at), Pool: &in.suite.pool,
		SplitStderr: in.plan.Session.SplitsStderr, Script: in.script,
	}
	in.guard = in.task.file.teardownRule.NewGuard(teardown.Instance{
		Env: in.spec.Env, Own: slices.Concat(in.plan.Env, in.row.Variables), Dir: box.Dir, Temp: box.Temp,
	})
	in.variables = startingVariables(in.plan.VarNames(), in.spec.Env)
	in.notation = in.plan.Notation(in.row, at, in.spec.Env)
	return nil
}

// script yields the code of every command to come.
func (in *instance) script(yield func(string) bool) {
	for index := range in.task.sequence.Indexes() {
		if !yield(in.plan.Steps[index].Run) {
			return
		}
	}
}

func (in *instance) copyFixtures() *parser.Problem {
	for _, fixture := range in.plan.Copies {
		if err := sandbox.Copy(fixture.Path, in.box.Dir); err != nil {
			return &parser.Problem{Range: fixture.Range, Code: "cannot-run", Message: "@copy: " + err.Error()}
		}
	}
	return nil
}

func (in *instance) chooseShell() *parser.Problem {
	path := in.spec.Env.Get("PATH")
	var err error
	in.spec.Program, err = in.suite.shells.Find(in.spec.Command, path)
	if err == nil {
		return nil
	}
	in.missingShell = &parser.Problem{Range: in.plan.ShellRange, Code: "missing-shell", Message: err.Error()}
	// "@require command -v zsh" has to be able to skip a file whose shell is zsh.
	in.spec.Command = plan.DefaultShell
	in.spec.Program, err = in.spec.Find(path)
	if err != nil || len(in.plan.Requires) == 0 {
		return in.missingShell
	}
	return nil
}

func (in *instance) installHelpers() *parser.Problem {
	if !in.plan.UsesHelpers && len(in.plan.Mocks) == 0 {
		return nil
	}
	scratch, err := in.suite.area.NewScratch()
	if err != nil {
		return cannotRun(err)
	}
	in.kit, err = helpers.Install(scratch, in.spec, in.plan.Mocks, in.plan.UsesHelpers)
	if err != nil {
		return cannotRun(err)
	}
	in.spec.Env.PrependPath(in.kit.Path)
	in.spec.BeforeEach = in.kit.BeforeEach
	in.spec.Prelude = in.kit.Prelude
	return nil
}

func (in *instance) startShell() *parser.Problem {
	session, err := starter(in.plan)(in.spec)
	if err == nil {
		in.sessions = append(in.sessions, session)
	}
	return cannotRun(err)
}

// checkMocks makes sure that a new shell would run the stand-ins, and not the real programs.
func (in *instance) checkMocks(ctx context.Context) *parser.Problem {
	// An interrupt is reported by the next command, and must not keep a teardown from running.
	return cannotRun(in.kit.CheckMocks(context.WithoutCancel(ctx), in.session()))
}

// session returns the shell that was started last.
func (in *instance) session() shell.Session { return in.sessions[len(in.sessions)-1] }

// closeShells ends every process of the instance.
func (in *instance) closeShells() shell.Remains {
	var all shell.Remains
	for _, session := range slices.Backward(in.sessions) {
		remains := session.Close()
		remains.Background += all.Background
		all = remains
	}
	return all
}

// removeFiles removes shout's own files, and unless keep is set the test's.
func (in *instance) removeFiles(keep bool) {
	if in.box != nil && !keep {
		in.suite.removeLater(in.box.Remove)
	}
	if in.kit != nil {
		in.suite.removeLater(func() error { return sandbox.Remove(in.kit.Dir) })
	}
}
