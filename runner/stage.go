package runner

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"shout/expect"
	"shout/parser"
	"shout/project/dialect"
	"shout/project/environ"
	"shout/project/plan"
	"shout/runner/helpers"
	"shout/runner/sandbox"
	"shout/runner/shell"
)

// stage is the directory, environment and shell in which one row of a file plays.
type stage struct {
	*job
	row      plan.Row
	box      *sandbox.Box
	spec     shell.Spec
	kit      *helpers.Kit
	notation expect.Notation
	// sessions holds the first shell, then any that teardowns needed.
	sessions []shell.Session
	// err is why the row cannot play. missingShell is such an error too, unless a @require skips the file first.
	err, missingShell error
	failed            bool
}

// startsQuietly reports whether the shell can start before the file's turn
// without running anything of the user's.
func (j *job) startsQuietly() bool {
	isStartupFile := func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return value != "" && slices.Contains([]string{"BASH_ENV", "ENV", "ZDOTDIR", "HOME", "PATH"}, name)
	}
	dir, name := filepath.Split(j.plan.Shell.Args[0])
	isSystemShell := name == j.plan.Shell.Dialect.Name && (dir == "" || name == "sh" && dir == "/bin/")
	return isSystemShell && os.Getenv("BASH_ENV")+os.Getenv("ENV") == "" &&
		!slices.ContainsFunc(j.plan.Env, isStartupFile) && !slices.ContainsFunc(j.plan.Rows[0].Variables, isStartupFile)
}

func (j *job) newStage(row plan.Row) *stage {
	st := &stage{job: j, row: row}
	box, err := j.plan.Layout(j.area, j.port.Number)
	if st.err = err; err == nil {
		st.box = box
		st.err = st.furnish()
	}
	if st.err == nil {
		st.err = st.startShell()
	}
	return st
}

func (st *stage) furnish() (err error) {
	port := strconv.Itoa(st.port.Number)
	env := environ.Inherit(st.CleanEnv, st.box.Hidden)
	env.Set(st.box.Env...)
	env.Set("PWD=" + st.box.Dir)
	env.Set(st.plan.Env...)
	env.Set(st.row.Variables...)
	env.PrependPath(st.Path)

	values := map[string]string{}
	for _, variable := range slices.Concat(parser.Placeholders, st.row.Variables) {
		name, _, _ := strings.Cut(variable, "=")
		values[name] = env.Get(name)
	}
	if values["PORT"] != port {
		port = ""
	}
	st.notation = st.plan.Notation(values, port)

	// A file may narrow its own PATH without losing its shell.
	path := env.Get("PATH") + ":" + os.Getenv("PATH")
	st.spec = shell.Spec{Command: st.plan.Shell, Dir: st.box.Dir, Pool: &st.pool}
	if st.spec.Program, st.missingShell = st.findShell(st.spec.Command, path); st.missingShell != nil {
		// "@require command -v zsh" has to be able to skip a file whose shell is zsh.
		st.spec.Command = plan.DefaultShell
		if st.spec.Program, err = st.spec.Find(path); err != nil || len(st.plan.Requires) == 0 {
			return st.missingShell
		}
	}
	if st.plan.UsesHelpers || len(st.plan.Mocks) > 0 {
		scratch, err := st.area.NewScratch()
		if err != nil {
			return err
		}
		if st.kit, err = helpers.Install(scratch, st.spec, st.plan.Mocks, st.plan.UsesHelpers); err != nil {
			return err
		}
		env.PrependPath(st.kit.Path)
		st.spec.BeforeEach, st.spec.Prelude = st.kit.BeforeEach, st.kit.Prelude
	}
	st.spec.Env = env
	st.spec.Script = func(yield func(string) bool) {
		for i := range st.steps {
			if !yield(st.steps[i].Run) {
				return
			}
		}
	}
	return nil
}

// findShell remembers what it finds: PATH is long, and seldom differs between files.
func (s *suite) findShell(command dialect.Command, path string) (string, error) {
	key := command.Args[0] + ":" + path
	if program, known := s.shells.Load(key); known {
		return program.(string), nil
	}
	program, err := command.Find(path)
	if err == nil {
		s.shells.Store(key, program)
	}
	return program, err
}

func (st *stage) startShell() error {
	session, err := st.plan.Start(st.spec)
	if err == nil {
		st.sessions = append(st.sessions, session)
	}
	return err
}

func (st *stage) session() shell.Session { return st.sessions[len(st.sessions)-1] }

// closeShells ends every process of the row. The status is the first shell's.
func (st *stage) closeShells() shell.Remains {
	var all shell.Remains
	for _, session := range slices.Backward(st.sessions) {
		remains := session.Close()
		all.Background, all.Status = remains.Background+all.Background, remains.Status
	}
	return all
}

func (st *stage) removeBox() {
	if st.box != nil && !st.box.Shared {
		st.removeLater(st.box.Dir)
	}
	if st.kit != nil {
		st.removeLater(st.kit.Dir)
	}
}
