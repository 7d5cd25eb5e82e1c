package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"shout/internal/testenv"
)

var inputAtEnd = regexp.MustCompile(`\((type|press) .*\)$`)

// Each transcript passes, and so does what an update makes of its commands and inputs alone.
func TestRealProgramsOnATerminal(t *testing.T) {
	t.Parallel()
	neovim := "nvim-0.12"
	if _, err := exec.LookPath(neovim); err != nil {
		neovim = "nvim"
	}
	for name, program := range map[string]string{
		"password": "python3", "python": "python3", "menu": "python3", "less": "less", "neovim": neovim, "git": "git", "progress": "sh",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, program)
			dir := filepath.Join(testenv.Root(), "testdata/terminal")
			text := strings.ReplaceAll(testenv.Read(filepath.Join(dir, name+".shout")), "$ nvim ", "$ "+neovim+" ")
			p := newProject(t, map[string]string{"a.shout": text, "b.shout": inputsAlone(text), "menu.py": testenv.Read(filepath.Join(dir, "menu.py"))})
			p.shout(0, "test", "--timeout", "1m", "a.shout")
			p.shout(0, "test", "--timeout", "1m", "-u", "b.shout")
			p.shout(0, "test", "--timeout", "1m", "b.shout")
			// An update writes no wildcard, and leaves an input on the line where it was.
			if got, want := strings.Fields(p.read("b.shout")), strings.Fields(text); !strings.Contains(text, "...") && strings.Join(got, " ") != strings.Join(want, " ") {
				t.Errorf("the update wrote:\n%s", p.read("b.shout"))
			}
		})
	}
}

func inputsAlone(transcript string) string {
	var kept []string
	for line := range strings.SplitSeq(transcript, "\n") {
		if input := inputAtEnd.FindString(line); input != "" {
			kept = append(kept, input)
		} else if strings.HasPrefix(line, "$ ") || strings.HasPrefix(line, "@") || strings.HasPrefix(line, "# ") {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n") + "\n"
}

func TestManyDialoguesAtOnce(t *testing.T) {
	t.Parallel()
	const dialogue = `@tty
$ ` + notePid + `; sh -c '` + notePid + `; printf "Name: "; read a; printf "Word: "; stty -echo; read b; stty echo; printf "\n$a $b\n"; exec cat'
Name: (type Ada)
Word: (type secret)
Ada secret
(press Ctrl-c)
[130]
`
	files := map[string]string{}
	for i := range 96 {
		files[fmt.Sprint(i, ".shout")] = dialogue
	}
	p := newProject(t, files)
	// So few descriptors run out if a file keeps its terminal.
	p.finish(p.command("sh", "-c", "ulimit -n 512; exec shout test -j 32 --timeout 1m"), 0)
}

func TestInterruptInMidDialogue(t *testing.T) {
	t.Parallel()
	const text = "@tty\n$ printf 'Name: '; read a; sh -c '" + notePid + "; exec sleep 60'\nWho? (type Ada)\nAge: (type 36)\n"
	p := newProject(t, map[string]string{"a.shout": text})
	cmd := p.command("shout", "test", "-u", "--timeout", "0")
	out := p.start(cmd)
	testenv.Eventually(t, "the first answer", func() bool { return p.read("must-be-gone.pid") != "" })
	_ = cmd.Process.Signal(syscall.SIGINT)
	_ = cmd.Wait()
	p.checkClean()
	if cmd.ProcessState.ExitCode() != 130 || p.read("a.shout") != text {
		t.Errorf("status %d, and the file is:\n%s", cmd.ProcessState.ExitCode(), p.read("a.shout"))
	}
	wantIn(t, out.String(), "interrupted")
}

// Linux tells at once that these programs wait. Elsewhere the timeout ends them.
func TestDialoguesThatStopShort(t *testing.T) {
	t.Parallel()
	const answered = `touch "$SHOUT_PROJECT_DIR/must-not-exist"`
	files := map[string]string{
		"other.shout": "@tty\n$ printf 'Delete all? '; read a; " + answered + "\nKeep going? (type y)\n",
		"more.shout":  "@tty\n$ printf 'Name: '; read a; printf 'Age: '; read b; " + answered + "\nWho? (type Ada)\n",
		"fewer.shout": "@tty\n$ printf 'Name: '; read a\nWho? (type Ada)\nAge: (type 36)\n",
	}
	p := newProject(t, files)
	wantIn(t, p.shout(1, "test", "--timeout", "5s", "other.shout"), "what the transcript expects", "- Keep going?", "+ Delete all?")
	wantIn(t, p.shout(1, "test", "--timeout", "5s", "-u", "more.shout"), "add (type …)", "+ Age:")
	wantIn(t, p.shout(1, "test", "-u", "fewer.shout"), "ended before the input on line 4")
	for name, text := range files {
		if p.read(name) != text {
			t.Errorf("%s became:\n%s", name, p.read(name))
		}
	}
}
