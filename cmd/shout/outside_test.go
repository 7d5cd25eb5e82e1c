package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"shout/internal/testenv"
)

func TestAKilledRunEndsAndIsClearedAway(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{
		"a.shout": "$ touch mine \"$TMPDIR/scrap\"; " + notePid + "; shout_until false\n",
		"b.shout": "$ true\n",
	})
	cmd := p.command("shout", "test", "a.shout", "--timeout", "0")
	p.start(cmd)
	testenv.Eventually(t, "the command", func() bool { return strings.HasSuffix(p.read("must-be-gone.pid"), "\n") })
	before, _ := os.ReadDir(p.tmp)
	if out, err := p.command("shout", "test", "b.shout").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	if after, _ := os.ReadDir(p.tmp); len(after) != len(before) || len(after) == 0 {
		t.Errorf("a live run had %v, and has %v", before, after)
	}
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	testenv.Eventually(t, "the end of shout_until", func() bool { return testenv.Gone(t, p.read("must-be-gone.pid")) })
	p.shout(0, "test", "b.shout")
}

// withMounts runs a script in a mount namespace of its own, and returns what it printed.
func (p *project) withMounts(script string) string {
	p.t.Helper()
	if exec.Command("unshare", "-rm", "true").Run() != nil {
		p.t.Skip("there are no private mount namespaces here")
	}
	out, _ := p.command("unshare", "-rm", "sh", "-c", script).CombinedOutput()
	return string(out)
}

func TestCleanUpLeavesAMountAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"source/precious": "x", "a.shout": `$ mkdir m; mount --bind "$SHOUT_SOURCE_DIR/source" m` + "\n"})
	wantIn(t, p.withMounts("shout test"), "1 passed", "/m is still mounted")
	if !p.has("source/precious") {
		t.Error("the mount's source was emptied")
	}
}

// realProgram is a project whose mock stands for a program that leaves a mark.
func realProgram(t *testing.T) *project {
	return newProject(t, map[string]string{
		"bin/deploy": "#!/bin/sh\n" + `touch "$SHOUT_PROJECT_DIR/must-not-exist"`,
		"a.shout":    "@mock deploy\n@require deploy\n@teardown deploy\n$ deploy\n",
	})
}

func TestNothingRunsIfMocksCannot(t *testing.T) {
	t.Parallel()
	p := realProgram(t)
	wantIn(t, p.withMounts(`mount -t tmpfs -o noexec none "$TMPDIR" && shout test --path bin`), "the mock deploy cannot run", "1 failed")
	p.checkClean()
}

func TestNothingRunsIfTheShellPassesAMockBy(t *testing.T) {
	t.Parallel()
	p := realProgram(t)
	cmd := p.command("shout", "test", "--path", "bin", "--shell", testenv.Need(t, "bash"))
	cmd.Env = append(cmd.Env, `BASH_FUNC_deploy%%=() { "$SHOUT_PROJECT_DIR/bin/deploy"; }`, `BASH_FUNC_deploy()=() { "$SHOUT_PROJECT_DIR/bin/deploy"; }`,
		`__BASH_FUNC<deploy>()=() { "$SHOUT_PROJECT_DIR/bin/deploy"; }`)
	wantIn(t, p.finish(cmd, 1), "the mock deploy would never run")

	testenv.Write(t, p.path("a.shout"), "@mock sleep\n$ touch \"$SHOUT_PROJECT_DIR/must-not-exist\"\n")
	wantIn(t, p.shout(1, "test", "--shell", testenv.Need(t, "ksh")), "the mock sleep would never run")
}
