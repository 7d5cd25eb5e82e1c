package plan

import (
	"os"
	"path/filepath"
	"slices"

	"shout/expect"
	"shout/parser"
	"shout/project/dialect"
	"shout/runner/sandbox"
	"shout/runner/shell"
)

// cramShell is the shell of a cram file when none is chosen.
var cramShell = dialect.Command{Args: []string{"/bin/sh"}, Dialect: dialect.Sh}

func readCram(p *Plan, r request) []parser.Problem {
	var err error
	if p.Text, err = r.files.Read(r.path); err != nil {
		return []parser.Problem{Unreadable(err)}
	}
	p.File = parser.Parse(p.Text.Body, parser.Options{Syntax: parser.Cram})
	problems := Errors(p.File.Problems())
	// cram runs a file that has an indented line above its first command, and may yet skip it.
	fatal := slices.ContainsFunc(problems, func(problem parser.Problem) bool {
		return problem.Code != "stray-output" || p.File.CommandAt(p.File.IndexAt(problem.Range.Start.Line)) >= 0
	})
	if fatal || len(problems) > 0 && p.File.CommandAt(p.File.Len()-1) < 0 {
		return problems
	}
	p.Flaws = problems
	p.Steps = steps(r.path, p.File, -1, func(code string) string { return code })
	p.Notation = func(map[string]string, string) expect.Notation { return expect.Cram{} }
	p.SkipStatus = 80
	if r.settings.Timeout == nil {
		p.Timeout = 0
	}
	p.Shell = cramShell
	if r.settings.Shell != nil {
		// cram starts the shell by its full path, which shows in the shell's messages.
		p.Shell = *r.settings.Shell
		if program, err := p.Shell.Find(os.Getenv("PATH")); err == nil {
			p.Shell.Args = append([]string{program}, p.Shell.Args[1:]...)
		}
	}

	// When the shell exits early, cram misses nothing only if the next command is the file's last line.
	ending := shell.Ending{Optional: -1}
	last := p.File.CommandAt(p.File.Len() - 1)
	if last == p.File.Len()-1 {
		ending.Optional = len(p.Steps) - 1
	}
	for _, b := range p.File.Blocks(last + 1) {
		ending.Prose = ending.Prose || b.Kind == parser.Text
	}
	p.Start = shell.Stream(ending)
	p.Layout = cramLayout(r.path, p.Shell.Args[0])
	return nil
}

// cramLayout names a directory for the file, within one that all of the run's cram files share.
func cramLayout(path, program string) sandbox.Layout {
	return func(area *sandbox.Area, _ int) (*sandbox.Box, error) {
		root, err := area.Shared()
		dir, tmp := filepath.Join(root, filepath.Base(path)), filepath.Join(root, "tmp")
		if err == nil {
			err = os.MkdirAll(tmp, 0o700)
		}
		if err == nil {
			if err = os.Mkdir(dir, 0o700); os.IsExist(err) {
				dir, err = os.MkdirTemp(root, filepath.Base(path)+"-")
			}
		}
		return &sandbox.Box{Dir: dir, Shared: true, Env: []string{
			"TESTDIR=" + filepath.Dir(path), "TESTFILE=" + filepath.Base(path), "TESTSHELL=" + program,
			"CRAMTMP=" + root, "TMPDIR=" + tmp, "TEMP=" + tmp, "TMP=" + tmp,
			"LANG=C", "LC_ALL=C", "LANGUAGE=C", "TZ=GMT", "CDPATH=", "COLUMNS=80", "GREP_OPTIONS=",
		}}, err
	}
}
