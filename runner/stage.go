package runner

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"shout/expect"
	"shout/project/dialect"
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
	box, err := j.newBox()
	if st.err = err; err == nil {
		st.box = box
		st.err = st.furnish()
	}
	if st.err == nil {
		st.err = st.startShell()
	}
	return st
}

func (j *job) newBox() (*sandbox.Box, error) {
	if prefix := j.plan.SharedPrefix; prefix != "" {
		return j.area.NewSharedBox(prefix, filepath.Base(j.plan.Path))
	}
	return j.area.NewBox()
}

func (st *stage) furnish() (err error) {
	at := plan.Location{
		File: st.plan.Path, Project: st.Dir, Dir: st.box.Dir, Temp: st.box.Temp, Shared: st.box.Shared,
		Shell: st.plan.Shell.Args[0], Port: strconv.Itoa(st.port.Number),
	}
	env := st.plan.Format.Environment(st.Settings, at, slices.Concat(st.plan.Env, st.row.Variables))
	st.notation = st.plan.Notation(st.row, at, env)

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
	start := shell.Starter(shell.Start)
	if s := st.plan.Session; s.Kind == plan.Piped {
		ending := shell.Ending{Optional: -1, Prose: s.RefusesLateOutput}
		if s.LastIsOptional {
			ending.Optional = len(st.plan.Steps) - 1
		}
		start = shell.Stream(ending)
	}
	session, err := start(st.spec)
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
		all.Background, all.Skip = remains.Background+all.Background, remains.Skip
	}
	return all
}

func (st *stage) removeBox() {
	if st.box != nil && st.box.Shared == "" {
		st.removeLater(st.box.Dir)
	}
	if st.kit != nil {
		st.removeLater(st.kit.Dir)
	}
}
