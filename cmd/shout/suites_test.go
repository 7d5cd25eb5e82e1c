package main

import (
	"regexp"
	"strings"
	"syscall"
	"testing"

	"shout/internal/testenv"
)

// logged is a command that notes its name in the project's file "log".
func logged(name string) string { return "$ echo " + name + ` >> "$SHOUT_PROJECT_DIR/log"` + "\n" }

func (p *project) log() string { return strings.Join(strings.Fields(p.read("log")), " ") }

func TestWhichCasesRun(t *testing.T) {
	t.Parallel()
	text := "@isolate\n" + logged("top") + // line 2
		"## A\n" + logged("a1") + logged("a2") + // 3
		"## B\n" + logged("b") + // 6
		"### C\n" + logged("c") + // 8
		"### D\n" + logged("d") + // 10
		"#: skip\n## E\n" + logged("e") // 12
	for args, want := range map[string][2]string{
		"":                     {"top a1 a2 top b c top b d", "6 passed, 1 skipped"},
		"--name C":             {"top b c", "1 passed\n"},
		"--name B":             {"top b c top b d", "3 passed\n"},
		"a.shout:2":            {"top", "1 passed\n"},
		"a.shout:4":            {"top a1", "2 passed\n"},
		"a.shout:6":            {"top b c top b d", "4 passed\n"},
		"a.shout:7":            {"top b", "2 passed\n"},
		"a.shout:7 a.shout:11": {"top b d", "3 passed\n"},
		"a.shout:3 a.shout:9":  {"top a1 a2 top b c", "5 passed\n"},
		"a.shout:13":           {"top", "1 passed, 1 skipped"},
	} {
		p := newProject(t, map[string]string{"a.shout": text})
		out := p.shout(0, append([]string{"test"}, strings.Fields(args)...)...)
		if p.log() != want[0] || !strings.Contains(out, want[1]) {
			t.Errorf("%q ran %q, want %q:\n%s", args, p.log(), want, out)
		}
	}
}

func TestCasesAndRowsOverlapAndAreReportedInOrder(t *testing.T) {
	t.Parallel()
	// Each of the four waits for all to have begun.
	const meet = `$ echo $PORT >> "$SHOUT_PROJECT_DIR/log"; until [ $(sort -u "$SHOUT_PROJECT_DIR/log" | wc -l) -eq 4 ]; do sleep 0.01; done` + "\n"
	p := newProject(t, map[string]string{"a.shout": "@isolate\n@each R=1\n@each R=2\n$ true\n## A\n" + meet + "$ sleep 0.1\n## B\n" + meet})
	out := p.shout(0, "test", "-j", "4", "--format", "tap", "--timeout", "1m")
	var places []string
	for _, m := range regexp.MustCompile(`(?m)^ok \d+ - a.shout:(\d+) .*R=(\d)`).FindAllStringSubmatch(out, -1) {
		places = append(places, m[2]+":"+m[1])
	}
	if got := strings.Join(places, " "); got != "1:4 1:6 1:7 1:9 2:4 2:6 2:7 2:9" {
		t.Errorf("got %s:\n%s", got, out)
	}
}

func TestASharedCommandMustPassInEveryCase(t *testing.T) {
	t.Parallel()
	const text = "@isolate\n" + `$ echo x >> "$SHOUT_PROJECT_DIR/log"; grep -c x "$SHOUT_PROJECT_DIR/log"` + "\n1\n## A\n$ true\n## B\n$ true\n"
	p := newProject(t, map[string]string{"a.shout": text})
	wantIn(t, p.shout(1, "test"), "2 passed, 1 failed")
	wantIn(t, p.shout(1, "test", "-u"), "not updated")
	if p.read("a.shout") != text {
		t.Errorf("the update wrote:\n%s", p.read("a.shout"))
	}
}

func TestNoSkipFailsMarks(t *testing.T) {
	t.Parallel()
	const text = "#: skip later\n$ echo a\nkept\n#: require false\n$ true\n$ true\n"
	p := newProject(t, map[string]string{"a.shout": text})
	wantIn(t, p.shout(0, "test"), "1 passed, 2 skipped")
	wantIn(t, p.shout(1, "test", "--no-skip", "-u"), "skipping is not allowed: later", "1 passed, 2 failed")
	if p.read("a.shout") != text {
		t.Errorf("the update wrote:\n%s", p.read("a.shout"))
	}
}

func TestBeforeAndAfter(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{
		"shout.toml":     "before = 'echo before $CDPATH >> log; echo X=1 > made.sh'\nafter = 'echo after >> log; echo trouble; exit 3'\n",
		"t/a.shout":      "@setup ../made.sh\n" + `$ echo a$X >> "$SHOUT_SOURCE_DIR/../log"` + "\n",
		"t/b.shout":      `$ echo b >> "$SHOUT_SOURCE_DIR/../log"` + "\n",
		"none/no.shout":  "# no command\n",
		"made.sh":        "X=stale\n",
		"t/.placeholder": "",
	})
	p.shout(0, "check", "t")
	p.shout(2, "test", "none")
	cmd := p.command("shout", "test")
	cmd.Dir, cmd.Env = p.path("t"), append(cmd.Env, "CDPATH=mine")
	wantIn(t, p.finish(cmd, 0), "shout.toml:2: after failed with status 3", "trouble", "2 passed")
	if p.log() != "before mine a1 b after" {
		t.Errorf("ran %q", p.log())
	}
}

func TestAFailedBeforeIsInEveryReport(t *testing.T) {
	t.Parallel()
	for _, format := range formatNames() {
		p := newProject(t, map[string]string{
			"shout.toml": "before = 'echo broken | tr a-z A-Z; exit 4'\nafter = 'echo after >> log'\n", "a.shout": logged("test"),
		})
		wantIn(t, p.shout(1, "test", "--format", format), "before failed with status 4", "BROKEN")
		if p.log() != "after" {
			t.Errorf("%s: ran %q", format, p.log())
		}
	}
}

func TestBeforeMayLeaveAServer(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{
		"shout.toml": "before = '(for i in $(seq 600); do test -e go && break; sleep 0.05; done; echo late; touch alive) &'\n", "a.shout": "$ true\n",
	})
	p.shout(0, "test")
	testenv.Write(t, p.path("go"), "")
	testenv.Eventually(t, "the job of before", func() bool { return p.has("alive") })
}

func TestInterruptingBefore(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{
		"shout.toml": "before = 'sleep 60 & echo $! > must-be-gone.pid; wait'\nafter = 'echo after >> log'\n", "a.shout": logged("test"),
	})
	cmd := p.command("shout", "test")
	out := p.start(cmd)
	testenv.Eventually(t, "before", func() bool { return p.read("must-be-gone.pid") != "" })
	_ = cmd.Process.Signal(syscall.SIGINT)
	_ = cmd.Wait()
	testenv.Eventually(t, "its job to end", func() bool { return testenv.Gone(t, p.read("must-be-gone.pid")) })
	if cmd.ProcessState.ExitCode() != 130 || p.log() != "after" {
		t.Errorf("status %d, ran %q:\n%s", cmd.ProcessState.ExitCode(), p.log(), out)
	}
}

func TestTheProjectsSetupFiles(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{
		"shout.toml": "setup = ['all.sh']\n", "all.sh": "@env A=project\n@env B=project\norder=${order}1\n", "own.sh": "order=${order}2\n",
		"a.shout": "@setup own.sh\n@setup all.sh\n@env B=own\n$ echo $A $B $order\nproject own 12\n",
		"b.t":     "  $ echo \"[$A]\"\n  []\n",
	})
	wantIn(t, p.shout(0, "test", "a.shout", "b.t"), "2 passed")
	testenv.Write(t, p.path("shout.toml"), "\nsetup = ['al.sh']\n")
	wantIn(t, p.shout(1, "check", "a.shout"), `shout.toml:2: cannot read the setup file al.sh: no such file or directory; did you mean "all.sh"?`)
}

func TestBeforeEndsWhenShoutIsKilled(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"shout.toml": "before = 'sleep 0.2; sleep 100 & echo $! > pid; wait'\n", "a.shout": "$ true\n"})
	cmd := p.command("shout", "test")
	p.start(cmd)
	testenv.Eventually(t, "before", func() bool { return strings.HasSuffix(p.read("pid"), "\n") })
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	testenv.Eventually(t, "the end of before", func() bool { return testenv.Gone(t, p.read("pid")) })
}

func TestBeforeLosesNothingByOpeningStandardError(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"shout.toml": "before = 'echo first; echo err >/dev/stderr; echo last; false'\n", "a.shout": "$ true\n"})
	wantIn(t, p.shout(1, "test"), "    first\n    err\n    last\n")
}

func TestARequirementThatIsFalse(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "pwsh")
	p := newProject(t, map[string]string{"a.shout": "@shell pwsh\n@require $false\n$ $true\n", "b.shout": "@require echo False\n$ true\n"})
	wantIn(t, p.shout(0, "test"), "SKIP a.shout", "1 passed, 1 skipped")
}

func TestTooManyCommands(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"a.shout": strings.Repeat("$ :\n", 500_001)})
	wantIn(t, p.shout(1, "test"), "more than the limit of 500000 commands")
}

func TestTooManyUnorderedLines(t *testing.T) {
	t.Parallel()
	const text = "#: unordered\n$ seq 2000001\n1\n$ true\n"
	p := newProject(t, map[string]string{"a.shout": text})
	wantIn(t, p.shout(1, "test", "-u"), "a.shout:2", "a limit of 2000000 lines", "1 passed, 1 failed")
	if p.read("a.shout") != text {
		t.Error("the file changed")
	}
}

func TestTooManyPatterns(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"a.shout": "$ :\n" + strings.Repeat("a...\n", 2_000_001)})
	for _, command := range []string{"test", "check"} {
		wantIn(t, p.shout(1, command), "more than the limit of 2000000 expected lines")
	}
}

func TestAnUpdateStaysWithinTheLimits(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"a.shout": "$ yes a... | head -n 2000001\n",
		"b.md":    "<!-- shout -->\n```console\n$ yes '* a' | head -n 500001\n```\n",
	}
	p := newProject(t, files)
	out := p.shout(1, "test", "-u", "--timeout", "0", "a.shout", "b.md")
	wantIn(t, out, "not updated: it would no longer open", "limit of 2000000 expected lines", "500000 markers")
	for name, text := range files {
		if p.read(name) != text {
			t.Errorf("%s has changed", name)
		}
	}
}

func TestRepeatSaysHowOftenACommandDidNotRun(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"a.shout": "$ mkdir \"$SHOUT_SOURCE_DIR/once\" 2>/dev/null && exit; true\n$ true\n"})
	wantIn(t, p.shout(1, "test", "--repeat", "3"), "not run in 1 of 3 runs")
}
