package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"shout/internal/testenv"
)

var refresh = flag.Bool("update", false, "rewrite the golden sections of test data")

func TestMain(m *testing.M) { testenv.Main(m) }

// project is a directory in which the real binary runs, with a temporary directory of its own.
type project struct {
	t        *testing.T
	dir, tmp string
}

func newProject(t *testing.T, files map[string]string) *project {
	t.Helper()
	return &project{t, testenv.Dir(t, files), testenv.Dir(t, nil)}
}

func (p *project) path(name string) string { return filepath.Join(p.dir, name) }

func (p *project) read(name string) string { return testenv.Read(p.path(name)) }

func (p *project) has(name string) bool {
	_, err := os.Lstat(p.path(name))
	return err == nil
}

func (p *project) command(program string, args ...string) *exec.Cmd {
	if program == "shout" {
		program = testenv.Binary(p.t)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = p.dir, append(testenv.Env(p.t), "TMPDIR="+p.tmp)
	return cmd
}

var timing = regexp.MustCompile(`(?m) in \S+s$`)

// finish runs a command and checks its status, and that it left nothing behind. It returns the output, less the time.
func (p *project) finish(cmd *exec.Cmd, status int) string {
	p.t.Helper()
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != status {
		p.t.Fatalf("%q: %v, want status %d\n%.4000s", cmd.Args[1:], err, status, out)
	}
	p.checkClean()
	return timing.ReplaceAllString(string(out), "")
}

func (p *project) shout(status int, args ...string) string {
	p.t.Helper()
	out := p.finish(p.command("shout", args...), status)
	// A run that did nothing has the status 0 too.
	if isTest := len(args) > 0 && args[0] == "test"; isTest && status == 0 && !slices.ContainsFunc(args, changesReport) && !somePassed.MatchString(out) {
		p.t.Fatalf("%q: nothing passed\n%.4000s", args, out)
	}
	return out
}

var somePassed = regexp.MustCompile(`(?m)^([1-9]\d* passed|0 passed, \d+ updated)`)

func changesReport(arg string) bool { return strings.HasPrefix(arg, "--format") || arg == "--list" }

// checkClean looks for leftovers, and for the two kinds of file by which a transcript reports to its test.
func (p *project) checkClean() {
	p.t.Helper()
	if left, _ := os.ReadDir(p.tmp); len(left) > 0 {
		p.t.Errorf("%s was left in the temporary directory", left[0].Name())
	}
	if made, _ := filepath.Glob(p.path("must-not-exist*")); len(made) > 0 {
		p.t.Errorf("something ran that must not have, and made %s", made[0])
	}
	for id := range strings.FieldsSeq(p.read("must-be-gone.pid")) {
		if !testenv.Gone(p.t, id) {
			p.t.Errorf("process %s was left running", id)
		}
	}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.4000s", part, text)
		}
	}
}
