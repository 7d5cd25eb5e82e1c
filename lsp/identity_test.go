package lsp_test

import (
	"os"
	"strings"
	"testing"

	"shout/internal/testenv"
)

// These are about which text a run, a result or an edit belongs to.

func (e *editor) passed(command, name string) int {
	e.t.Helper()
	var reply struct{ Passed int }
	if err := e.Finish(e.begin(command, name), &reply); err != nil {
		e.t.Fatal(err)
	}
	return reply.Passed
}

// rewrite sends a whole new text as one change.
func (e *editor) rewrite(name, text string) { e.replace(name, 0, len(e.buffers[name].text), text) }

func TestEachNameRunsItsOwnBuffer(t *testing.T) {
	e := start(t, map[string]string{"a.shout": "$ true\n"}, modern)
	if err := os.Symlink("a.shout", e.path("link.shout")); err != nil {
		t.Fatal(err)
	}
	names := []string{"a.shout", "link.shout", "untitled:/x/a.shout", "untitled:/y/a.shout"}
	for i, name := range names {
		e.open(name, strings.Repeat("$ true\n", i+1))
	}
	for range 5 {
		for i, name := range names {
			if got := e.passed("shout.run", name); got != i+1 {
				t.Fatalf("%s ran %d commands, want %d", name, got, i+1)
			}
		}
	}
}

func TestClosingAtOnceNeverRunsTheDisk(t *testing.T) {
	e := start(t, map[string]string{"a.shout": `$ echo > "$SHOUT_SOURCE_DIR/ran"`}, modern)
	for range 5 {
		e.open("a.shout", "$ true\n")
		request := e.begin("shout.run", "a.shout")
		e.close("a.shout")
		_ = e.Finish(request, nil)
		if testenv.Read(e.path("ran")) != "" {
			t.Fatal("the file on disk ran")
		}
	}
}

func TestStopReachesARunThatIsWaiting(t *testing.T) {
	e := start(t, map[string]string{"shout.toml": `timeout = "0"`}, modern)
	e.open("a.shout", `@teardown cd "$SHOUT_SOURCE_DIR"; until test -e go; do sleep 0.01; done`+"\n"+`$ echo >> "$SHOUT_SOURCE_DIR/runs"; sleep 600`+"\n")
	e.begin("shout.run", "a.shout")
	e.awaitFile("runs")
	second, stop := e.begin("shout.run", "a.shout"), e.begin("shout.stop", "")
	e.settle()
	testenv.Write(t, e.path("go"), "")
	if err := e.Finish(stop, nil); err != nil || code(e.Finish(second, nil)) != -32800 || testenv.Read(e.path("runs")) != "\n" {
		t.Errorf("%v: it ran %d times", err, len(testenv.Read(e.path("runs"))))
	}
}

func TestChangesThatSpanManyBlocks(t *testing.T) {
	e := start(t, nil, modern)
	e.open("a.shout", "# c\n$ X=1\n$ echo $X\n2\n$ true\n")
	e.passed("shout.run", "a.shout")
	for _, text := range []string{"# c\n$ X=2\n$ echo $X\n2\n$ :\n", "# d\n$ X=2\n$ echo $X\n2\n$ :\n\n\n\n"} {
		e.rewrite("a.shout", text)
		e.passed("shout.accept", "a.shout")
		if e.buffers["a.shout"].text != text {
			t.Fatalf("a stale result was accepted: %q", e.buffers["a.shout"].text)
		}
		if all := e.diagnostics["a.shout"]; len(all) != 1 || !strings.HasPrefix(all[0].Message, "(stale)") {
			t.Fatalf("for %q: %+v", text, all)
		}
	}
}

func TestADoubleClickWithoutVersions(t *testing.T) {
	e := start(t, nil, `{"workspace": {"applyEdit": true}}`)
	e.open("a.shout", "$ echo a\nx\ny\n$ echo keep\nkeep\n")
	e.passed("shout.run", "a.shout")
	first, second := e.begin("shout.accept", "a.shout"), e.begin("shout.accept", "a.shout")
	_, _ = e.Finish(first, nil), e.Finish(second, nil)
	if e.buffers["a.shout"].text != "$ echo a\na\n$ echo keep\nkeep\n" {
		t.Errorf("%q", e.buffers["a.shout"].text)
	}
}

func TestACancelledAcceptLetsNoOtherJumpTheQueue(t *testing.T) {
	e := start(t, nil, `{"workspace": {"applyEdit": true}}`)
	e.open("a.shout", "$ echo a\nx\ny\n$ echo keep\nkeep\n")
	e.passed("shout.run", "a.shout")
	var third int
	e.beforeEdit = func() {
		second := e.begin("shout.accept", "a.shout")
		e.Notify("$/cancelRequest", object{"id": second})
		_ = e.Finish(second, nil)
		third = e.begin("shout.accept", "a.shout")
		e.settle()
	}
	_ = e.Finish(e.begin("shout.accept", "a.shout"), nil)
	_ = e.Finish(third, nil)
	if e.buffers["a.shout"].text != "$ echo a\na\n$ echo keep\nkeep\n" {
		t.Errorf("%q", e.buffers["a.shout"].text)
	}
}

func TestNoEditAfterAChangeWasLost(t *testing.T) {
	for _, malformed := range []any{object{}, "everything"} {
		e := start(t, nil, modern)
		e.open("a.shout", "$ echo a\nx\n")
		e.Notify("textDocument/didChange", object{"textDocument": e.document("a.shout"), "contentChanges": []object{{"range": malformed, "text": "# mine\n"}}})
		e.passed("shout.update", "a.shout")
		if e.buffers["a.shout"].version != 1 {
			t.Errorf("it became %q", e.buffers["a.shout"].text)
		}
	}
}

func TestEditingDuringARunOfAll(t *testing.T) {
	files := map[string]string{
		"shout.toml": `timeout = "0"`, "s.sh": "X=1\n", "a.shout": "@setup s.sh\n" + waitForGo + "$ echo $X\n2\n",
		"b.shout": slow, "c.shout": "$ true\n", "d/shout.toml": "bad", "d/d.shout": "$ true\n",
	}
	e := start(t, files, modern)
	e.open("s.sh", files["s.sh"])
	e.open("b.shout", slow)
	all := e.begin("shout.runAll", "")
	e.awaitFile("began")
	e.rewrite("s.sh", "X=2\n")
	e.open("a.shout", files["a.shout"])
	e.open("other.shout", "$ true\n")
	e.passed("shout.run", "other.shout")
	testenv.Write(t, e.path("go"), "")
	e.awaitFile("pid")
	e.begin("shout.run", "b.shout")
	var reply struct{ Summary string }
	if err := e.Finish(all, &reply); err != nil || reply.Summary != "2 passed, 2 failed, 1 not run" || !testenv.Gone(t, testenv.Read(e.path("pid"))) {
		t.Errorf("%v: %s", err, reply.Summary)
	}
	if d := e.diagnostics["a.shout"]; len(d) != 1 || !strings.HasPrefix(d[0].Message, "(stale)") {
		t.Errorf("the file that was opened meanwhile has %+v", d)
	}
}

func TestSavingATranscriptSettlesItsSetupFile(t *testing.T) {
	e := start(t, map[string]string{"a.shout": "@setup lib.shout\n$ true\n", "lib.shout": "$ true\n"}, modern)
	lenses := func() int {
		var list []any
		e.call("textDocument/codeLens", object{"textDocument": e.document("lib.shout")}, &list)
		return len(list)
	}
	e.open("lib.shout", "$ true\n")
	testenv.Eventually(t, "no lenses", func() bool { return lenses() == 0 })
	e.open("a.shout", "$ true\n")
	testenv.Write(t, e.path("a.shout"), "$ true\n")
	e.Notify("textDocument/didSave", object{"textDocument": e.document("a.shout")})
	e.close("a.shout")
	testenv.Eventually(t, "lenses", func() bool { return lenses() > 0 })
}
