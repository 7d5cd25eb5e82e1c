package lsp_test

import (
	"os"
	"strings"
	"testing"

	"shout/internal/testenv"
)

func TestWatching(t *testing.T) {
	t.Parallel()
	log := testenv.Dir(t, nil) + "/log"
	logs := func(word string) string { return "$ echo " + word + " >> " + log + "\n" }
	files := map[string]string{
		"shout.toml": `before = "echo before >> ` + log + `"`, "program": "1",
		"a.shout": logs("a"), "b.shout": logs("b") + "$ false\n",
	}
	e := start(t, files, listening)
	awaitRun := func(want string) {
		t.Helper()
		ended := e.awaitNotice("shout/runEnded", func(notice) bool { return true })
		if got := strings.Join(strings.Fields(testenv.Read(log)), " "); got != want || ended.Trigger != "watch" {
			t.Fatalf("%s ran %q, want %q", ended.Trigger, got, want)
		}
		_ = os.Remove(log)
	}
	var reply struct{ Watching bool }
	e.execute("shout.watch", object{}, &reply)
	if !reply.Watching {
		t.Fatal("it is not watching")
	}
	awaitRun("before a b")

	// What is typed and not saved never runs, and a save runs its file once.
	e.Notify("workspace/didChangeConfiguration", object{"settings": object{"shout": object{"runOnSave": true}}})
	e.open("a.shout", logs("typed"))
	testenv.Write(t, e.path("program"), "2")
	awaitRun("before b a")
	testenv.Write(t, e.path("a.shout"), logs("typed"))
	e.Notify("textDocument/willSave", object{"textDocument": e.document("a.shout"), "reason": 1})
	e.Notify("textDocument/didSave", object{"textDocument": e.document("a.shout")})
	awaitRun("typed")
	if got := e.state("a.shout"); got != "passed" {
		t.Errorf("the saved file has %s", got)
	}

	e.execute("shout.watch", object{}, &reply)
	e.awaitNotice("shout/watching", func(n notice) bool { return !n.Watching })
	e.execute("shout.watch", object{"enable": true, "uris": []string{e.uri("b.shout")}}, nil)
	awaitRun("before b")
}
