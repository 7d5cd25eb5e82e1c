package lsp_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shout/internal/testenv"
)

// The client of these tests reports no change on disk, and asks nothing about a document while it waits.

func (e *editor) awaitCodes(name, want string) {
	e.t.Helper()
	e.await(name+" to have the diagnostics "+want, func() bool {
		var codes []string
		for _, d := range e.diagnostics[name] {
			codes = append(codes, d.Code)
		}
		return strings.Join(codes, " ") == want
	})
}

func (e *editor) awaitState(name, want string) {
	e.t.Helper()
	e.awaitNotice("shout/resultsChanged", func(n notice) bool { return e.name(n.URI) == name && n.State == want })
}

func (e *editor) move(from, to string) {
	e.t.Helper()
	if err := os.Rename(e.path(from), e.path(to)); err != nil {
		e.t.Fatal(err)
	}
}

func TestDiagnosticsFollowTheDisk(t *testing.T) {
	t.Parallel()
	const text = "@setup lib/setup.env\n$ true\n"
	e := start(t, map[string]string{"a.shout": text, "closed.shout": text, "excluded.shout": text, "shout.toml": `exclude = ["excluded.shout"]`}, modern)
	e.open("a.shout", text)
	e.awaitCodes("a.shout", "missing-setup")
	for _, step := range []struct {
		change func()
		want   string
	}{
		{func() { testenv.Write(t, e.path("lib/setup.env"), "A=1\n") }, ""},
		{func() { testenv.Write(t, e.path("lib/setup.env"), "@evn A=1\n") }, "broken-setup"},
		{func() { e.move("lib", "moved") }, "missing-setup"},
		{func() { testenv.Write(t, e.path("lib/setup.env"), "A=2\n") }, ""},
	} {
		step.change()
		e.awaitCodes("a.shout", step.want)
		e.awaitCodes("closed.shout", step.want)
		e.awaitCodes("excluded.shout", "")
	}
	testenv.Write(t, e.path("shout.toml"), "bad")
	e.awaitCodes("a.shout", "bad-settings")
}

func TestAnUnsavedSetupFileBreaksItsClosedUsers(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"a.shout": "@setup s.sh\n$ true\n", "s.sh": "A=1\n"}, modern)
	e.openAs("s.sh", "sh", "A=1\n")
	e.replace("s.sh", 0, 0, "@evn\n")
	e.awaitCodes("a.shout", "broken-setup")
	e.close("s.sh")
	e.awaitCodes("a.shout", "")
}

func TestASetupFileOutsideTheWorkspace(t *testing.T) {
	t.Parallel()
	outside := filepath.Join(testenv.Dir(t, nil), "s.sh")
	e := start(t, nil, modern)
	e.open("a.shout", "@setup "+outside+"\n$ true\n")
	e.awaitCodes("a.shout", "missing-setup")
	testenv.Write(t, outside, "A=1\n")
	e.awaitCodes("a.shout", "")
}

func TestAFixtureThatArrives(t *testing.T) {
	t.Parallel()
	e := start(t, nil, modern)
	e.open("a.shout", "@copy data\n$ true\n")
	e.awaitCodes("a.shout", "missing-fixture")
	testenv.Write(t, e.path("data/a.txt"), "a")
	e.awaitCodes("a.shout", "")
}

func TestResultsFollowTheDisk(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"shout.toml": `include = ["*.test"]`, "script.test": "#!/bin/sh\n",
		"s.sh": "A=1\n", "setup.shout": "@setup s.sh\n$ true\n",
		"data/.hidden/x": "1", "fixture.shout": "@copy data\n$ true\n",
		"edited.shout": "$ true\n$ true\n", "dir/failing.shout": "$ false\n", "open.shout": "$ false\n",
	}
	e := start(t, files, listening)
	e.open("open.shout", files["open.shout"])
	e.passed("shout.runAll", "")
	e.awaitCodes("dir/failing.shout", "failed")
	if got := e.state("script.test"); got != "passed" {
		t.Errorf("the script has %s", got)
	}
	for _, step := range []struct{ name, text, affected, want string }{
		{"s.sh", "A=2\n", "setup.shout", "stale"},
		{"s.sh", "A=1\n", "setup.shout", "passed"},
		{"edited.shout", "$ :\n$ true\n", "edited.shout", "stale"},
		{"script.test", "#!/bin/sh\nfalse\n", "script.test", "none"},
		{"data/.hidden/x", "22", "fixture.shout", "stale"},
	} {
		e.heard = nil
		testenv.Write(t, e.path(step.name), step.text)
		e.awaitState(step.affected, step.want)
	}
	e.move("dir", "elsewhere")
	e.awaitCodes("dir/failing.shout", "")
	e.move("open.shout", "renamed.shout")
	e.awaitCodes("open.shout", "")

	// A file that is made again does not get its old results back.
	e.move("edited.shout", "edited.txt")
	e.awaitState("edited.shout", "none")
	testenv.Write(t, e.path("edited.shout"), files["edited.shout"])
	if got := e.state("edited.shout"); got != "none" {
		t.Errorf("it came back as %s", got)
	}
}

func TestTheTestListFollowsTheDisk(t *testing.T) {
	t.Parallel()
	e := start(t, map[string]string{"shout.toml": `include = ["**/*.test"]`}, listening)
	anything := func(notice) bool { return true }
	e.awaitNotice("shout/testsChanged", anything)
	for i, name := range []string{"new/deep/a.shout", "new/b.test"} {
		testenv.Write(t, e.path(name), "$ true\n")
		e.awaitNotice("shout/testsChanged", anything)
		var tests []any
		e.call("shout/tests", object{}, &tests)
		if len(tests) != i+1 {
			t.Errorf("after %s, the tests are %v", name, tests)
		}
	}
}
