package lsp_test

import (
	"os"
	"testing"
	"time"

	"shout/internal/testenv"
)

func TestNothingIsGreenInAFileThatCannotRun(t *testing.T) {
	t.Parallel()
	e := start(t, nil, listening)
	e.open("a.shout", "## One\n$ true\n")
	e.execute("shout.run", e.document("a.shout"), nil)
	e.awaitState("a.shout", "passed")

	e.replace("a.shout", 0, 0, "@evn A=1\n")
	e.awaitState("a.shout", "stale")
	var files []struct{ Sections []struct{ State string } }
	e.call("shout/status", e.document("a.shout"), &files)
	if got := files[0].Sections[0].State; got != "stale" {
		t.Errorf("the section is %s", got)
	}
	e.undo("a.shout")
	e.awaitState("a.shout", "passed")
}

func TestAResultIsStaleInAnotherProject(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"sub/a.shout": "$ true\n"}, listening)
	e.execute("shout.run", e.document("sub/a.shout"), nil)
	e.awaitState("sub/a.shout", "passed")
	testenv.Write(t, e.path("sub/shout.toml"), "")
	e.awaitState("sub/a.shout", "stale")
}

func TestAFixtureIncludesWhatItsLinksLeadTo(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"a.shout": "@copy fixture\n$ test -f data/n\n", "fixture/own": "", "common/n": "1"}, listening)
	for link, target := range map[string]string{"fixture/data": "../common", "common/back": "../fixture"} {
		if err := os.Symlink(target, e.path(link)); err != nil {
			t.Fatal(err)
		}
	}
	e.execute("shout.run", e.document("a.shout"), nil)
	e.awaitState("a.shout", "passed")
	testenv.Write(t, e.path("common/n"), "22")
	e.awaitState("a.shout", "stale")
}

func TestAnOpenSetupFileIsReadUnderAnyName(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"lib/s.shout": "A=1\n"}, modern)
	for link, target := range map[string]string{"folder": "lib", "other.shout": "lib/s.shout"} {
		if err := os.Symlink(target, e.path(link)); err != nil {
			t.Fatal(err)
		}
	}
	e.open("lib/s.shout", "@evn A=1\n")
	for name, setup := range map[string]string{"a.shout": "folder/s.shout", "b.shout": "other.shout"} {
		e.open(name, "@setup "+setup+"\n$ true\n")
		e.awaitCodes(name, "broken-setup")
	}
}

func TestABrokenSetupFileOfTheProjectShowsInItsClosedUsers(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"shout.toml": `setup = ["s.sh"]`, "s.sh": "A=1\n", "tests/a.shout": "$ true\n"}, modern)
	testenv.Write(t, e.path("s.sh"), "@evn A=1\n")
	e.awaitCodes("tests/a.shout", "broken-setup")
	testenv.Write(t, e.path("s.sh"), "A=2\n")
	e.awaitCodes("tests/a.shout", "")
}

func TestTypingInABrokenSetupFileDoesNotRepeatItsUsersDiagnostics(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"a.shout": "@setup s.sh\n$ true\n", "s.sh": "A=1\n"}, modern)
	e.openAs("s.sh", "sh", "A=1\n")
	e.replace("s.sh", 0, 0, "@evn\n")
	e.awaitCodes("a.shout", "broken-setup")
	e.published = nil
	for range 20 {
		e.replace("s.sh", len("@evn\n"), len("@evn\n"), "B")
		e.settle()
	}
	e.replace("s.sh", 0, len("@evn\n"), "")
	e.awaitCodes("a.shout", "")
	count := 0
	for _, name := range e.published {
		if name == "a.shout" {
			count++
		}
	}
	if count != 1 {
		t.Errorf("a.shout got diagnostics %d times, want once", count)
	}
}

func TestCramsOptionsArePartOfAResult(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"a.t": "  $ true\n"}, listening)
	e.execute("shout.run", e.document("a.t"), nil)
	e.awaitState("a.t", "passed")
	testenv.Write(t, e.path(".cramrc"), "[cram]\nshell = /bin/false\n")
	e.awaitState("a.t", "stale")
}

func TestAnOpenCramFileFollowsTheIndentation(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"a.t": ""}, modern)
	e.open("a.t", "  output\n")
	e.awaitCodes("a.t", "stray-output")
	testenv.Write(t, e.path(".cramrc"), "[cram]\nindent = 4\n")
	e.awaitCodes("a.t", "")
}

func TestAFixtureThatKeepsItsSizeAndTimeHasStillChanged(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"a.shout": "@copy n\n$ cat n\n1\n", "n": "1", "other": "2"}, listening)
	for _, name := range []string{"n", "other"} {
		if err := os.Chtimes(e.path(name), time.Unix(1, 0), time.Unix(1, 0)); err != nil {
			t.Fatal(err)
		}
	}
	e.execute("shout.run", e.document("a.shout"), nil)
	e.awaitState("a.shout", "passed")
	if err := os.Rename(e.path("other"), e.path("n")); err != nil {
		t.Fatal(err)
	}
	e.awaitState("a.shout", "stale")
}
