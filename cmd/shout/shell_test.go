package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"shout/internal/testenv"
)

// On macOS and Fedora, sh is bash. On Alpine, it is busybox.
func TestOtherShellsAsSh(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"bash", "busybox"} {
		t.Run(program, func(t *testing.T) { runAsSh(t, program) })
	}
}

func runAsSh(t *testing.T, program string) {
	sh := filepath.Join(t.TempDir(), "sh")
	if err := os.Symlink(testenv.Need(t, program), sh); err != nil {
		t.Fatal(err)
	}
	archive, err := txtar.ParseFile(filepath.Join(testenv.Root(), "testdata/spec/shell.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	p := newProject(t, nil)
	for _, file := range archive.Files {
		testenv.Write(t, p.path(file.Name), string(file.Data))
	}
	p.shout(0, "test", "pass", "--shell", sh, "--parallel", "--timeout", "1m")
}

func TestNothingOutlivesAKilledRun(t *testing.T) {
	t.Parallel()
	const note = ` >> "$SHOUT_PROJECT_DIR/pids"`
	p := newProject(t, map[string]string{
		"until.shout":    "$ sleep 600 & echo $!" + note + "\n$ echo $$" + note + "; shout_until false\n",
		"stubborn.shout": "@shell bash\n$ set -m; trap '' TERM; sleep 600 & echo $!" + note + "\n$ echo $$" + note + "; sleep 600\n",
		"cram.t":         `  $ sleep 600 & echo $! $$ >> "$TESTDIR/pids"; wait` + "\n",
	})
	cmd := p.command("shout", "test", "-j", "3", "--timeout", "0", "until.shout", "stubborn.shout", "cram.t")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "the commands", func() bool { return len(strings.Fields(p.read("pids"))) == 6 })
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	for id := range strings.FieldsSeq(p.read("pids")) {
		testenv.Eventually(t, "the end of process "+id, func() bool { return testenv.Gone(t, id) })
	}
}
