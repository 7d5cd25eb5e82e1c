package lsp_test

import (
	"os/exec"
	"testing"
)

func TestShellCheck(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("shellcheck"); err != nil {
		t.Skip(err)
	}
	e := start(t, map[string]string{"b.shout": "@setup s.sh\n$ true\n"}, modern)
	turn := func(on bool) {
		e.Notify("workspace/didChangeConfiguration", object{"settings": object{"shout": object{"shellcheck": on}}})
	}
	e.openAs("s.sh", "sh", "ls $1\n")
	e.open("a.shout", "$ ls $1\n$ rm $2\n")
	turn(true)
	e.awaitCodes("a.shout", "SC2086 SC2086")

	// A keystroke's own diagnostics keep the findings that it has only moved.
	e.replace("a.shout", 5, 7, "a\n\n")
	if err := e.Until(func() bool { return e.versions["a.shout"] == 2 }); err != nil {
		t.Fatal(err)
	}
	if d := e.diagnostics["a.shout"]; len(d) != 1 || d[0].Range.String() != "4:5-4:7" {
		t.Errorf("after an edit: %+v", d)
	}
	turn(false)
	e.awaitCodes("a.shout", "")
	if d := e.diagnostics["s.sh"]; len(d) > 0 {
		t.Errorf("a shell server's document has %+v", d)
	}
}
