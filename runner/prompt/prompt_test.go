package prompt_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/creack/pty"

	"shout/internal/testenv"
	"shout/project/dialect"
	"shout/runner/prompt"
	"shout/runner/shell"
	"shout/runner/terminal"
)

// With this variable set to a shell, the test binary runs some commands in it, a prompt, and a teardown.
const shellVariable = "PROMPT_TEST_SHELL"

func TestMain(m *testing.M) {
	if line := os.Getenv(shellVariable); line != "" {
		if err := runPrompt(line); err != nil {
			fmt.Println("error:", err)
		}
		return
	}
	m.Run()
}

func runPrompt(line string) error {
	line, onTerminal := strings.CutSuffix(line, " on a terminal")
	dir, _ := os.Getwd()
	command, err := dialect.ParseCommand(line, dir)
	if err != nil {
		return err
	}
	var count atomic.Int64
	pool := &shell.Pool{Scratch: func() (string, error) { return fmt.Sprint(dir, "/.scratch", count.Add(1)), nil }}
	defer pool.Close()
	start := shell.Start
	if onTerminal {
		start = terminal.Options{}.Start
	}
	path := os.Getenv("PATH")
	session, err := start(shell.Spec{
		Command: command, Program: dialect.LookPath(command.Args[0], path), Dir: dir, Pool: pool,
		Env: []string{"PATH=" + path, "HOME=" + dir, "TERM=xterm"},
	})
	if err != nil {
		return err
	}
	defer session.Close()
	if err := prompt.Check(session); err != nil {
		return err
	}

	ctx := context.Background()
	// The server ends on INT, and prints more than a pipe holds.
	session.Run(ctx, shell.Request{Code: `mkdir src; cd src; : >'my notes'; V=kept; greet() { echo "hello $1"; }; set -eu
		perl -e '$SIG{INT} = sub { exit }; select undef, undef, undef, 0.01 until -e "go"; print "x" x 300000; open F, ">printed"; sleep 600' &`})
	err = prompt.Run(ctx, session, prompt.Options{
		Recall: "cat <<E\n\t$V$V\nE",
		Expand: func(command string) string { return strings.Replace(command, "macro", "greet expanded", 1) },
	})
	if session.Alive() {
		fmt.Print(session.Run(ctx, shell.Request{Code: `kill -0 $! && echo "teardown with $V"; false; echo "set -e is lost"`}).Output)
	}
	fmt.Println("done")
	return err
}

// user sits at a terminal on which the prompt runs.
type user struct {
	t      *testing.T
	master *os.File
	mu     sync.Mutex
	unseen string
}

func sitDown(t *testing.T, line string) *user {
	t.Helper()
	testenv.Need(t, strings.Fields(line)[0])
	testenv.Need(t, "perl")
	self, _ := filepath.Abs(os.Args[0])
	cmd := exec.Command(self)
	cmd.Dir = testenv.Dir(t, nil)
	cmd.Env = append(os.Environ(), shellVariable+"="+line)
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 100, Rows: 30})
	if err != nil {
		t.Fatal(err)
	}
	u := &user{t: t, master: master}
	go u.watch()
	t.Cleanup(func() {
		if t.Failed() {
			_ = cmd.Process.Kill()
		}
		_ = cmd.Wait()
		_ = master.Close()
	})
	return u
}

func (u *user) watch() {
	buffer := make([]byte, 4096)
	for {
		n, err := u.master.Read(buffer)
		if err != nil {
			return
		}
		u.mu.Lock()
		u.unseen += strings.ReplaceAll(string(buffer[:n]), "\r", "")
		u.mu.Unlock()
	}
}

// see waits for each text in turn, and returns all that came before the last.
func (u *user) see(texts ...string) (seen string) {
	u.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); len(texts) > 0; time.Sleep(2 * time.Millisecond) {
		u.mu.Lock()
		before, after, found := strings.Cut(u.unseen, texts[0])
		if found {
			seen += before
			u.unseen = after
			texts = texts[1:]
		}
		u.mu.Unlock()
		if !found && time.Now().After(deadline) {
			u.t.Fatalf("%q did not come after:\n%q", texts[0], before)
		}
	}
	return seen
}

const label = "shout ~/src $ "

// enter types keys, and waits for texts and then the prompt.
func (u *user) enter(keys string, texts ...string) string {
	u.t.Helper()
	u.press(keys)
	return u.see(append(slices.Clip(texts), label)...)
}

func (u *user) press(keys string) {
	if _, err := u.master.WriteString(keys); err != nil {
		u.t.Fatal(err)
	}
}

func atEachPrompt(t *testing.T, test func(*testing.T, *user)) {
	t.Parallel()
	for _, line := range []string{"sh", "bash", "zsh", "busybox sh", "sh on a terminal", "bash on a terminal", "zsh on a terminal"} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			u := sitDown(t, line)
			u.see(label)
			test(t, u)
		})
	}
}

func TestTheShellIsTheTests(t *testing.T) {
	atEachPrompt(t, func(t *testing.T, u *user) {
		u.enter("\x1b[A\r", "cat <<E↵␉$V$V↵E", "\n\tkeptkept\n")
		u.enter("macro\r", "hello expanded\n")
		u.enter("greet $UNSET; (exit 3)\r", "hello \n", "[3]\n")
		u.enter("echo was $?\r", "was 3\n")
		u.enter("for i in 1 2\rdo echo n$i\rdone\r", "> ", "> ", "n1\nn2\n")
		u.enter("ls my\t| tr m M\r", `my\ notes `, "My notes\n")
		u.enter("mkdir b; echo 'echo ran-it' | tee b/zq-text >b/zq-tool; chmod +x b/zq-tool; ln -s . b/zq-to-dir; PATH=b:$PATH\r")
		u.enter("zq-t\t\r", "ran-it\n")
		u.enter("dropped\x03", "^C\n")
		u.enter("echo a$V\recho b$V\r", "akept\n", "bkept\n")
		u.enter(": >go; until test -e printed; do sleep 0.01; done\r")
		u.enter("V=changed\r")
		u.press("exit\r")
		u.see("teardown with changed\n")
		if seen := u.see("done\n"); strings.Contains(seen, "lost") {
			t.Error(seen)
		}
	})
}

func TestProgramsHaveTheTerminal(t *testing.T) {
	atEachPrompt(t, func(t *testing.T, u *user) {
		u.enter("stty size </dev/tty\r", "30 100\n")
		if err := pty.Setsize(u.master, &pty.Winsize{Cols: 90, Rows: 20}); err != nil {
			t.Fatal(err)
		}
		u.enter("stty size\r", "20 90\n")
		u.press("stty raw; echo raw$V; dd bs=1 count=1 2>/dev/null | od -An -tx1\r")
		u.see("rawkept")
		u.enter("\x03", "03")
		u.press("echo ask$V; read answer; echo \"<$answer>\"\r")
		u.see("askkept\n")
		u.enter("yex\x7fs\r", "<yes>\n")
		u.press("\x04")
		u.see("teardown with kept\n")
	})
}

func TestCtrlCSparesTheShellAndItsServer(t *testing.T) {
	atEachPrompt(t, func(t *testing.T, u *user) {
		for _, command := range []string{"sh -c 'echo go$0; exec sleep 600' on", "echo go''on; while :; do :; done"} {
			u.press(command + "; echo not$V\r")
			u.see("goon\n")
			if seen := u.enter("\x03", "^C", "[130]\n"); strings.Contains(seen, "notkept") {
				t.Errorf("the command went on: %q", seen)
			}
		}
		u.press("exit 1\r")
		u.see("teardown with kept\n")
	})
}

func TestALineThatWasCutShortDoesNotRun(t *testing.T) {
	t.Parallel()
	u := sitDown(t, "sh")
	u.see(label)
	if seen := u.enter("echo ran$V"+strings.Repeat(" ", 5000)+">/dev/null\r", "\n"); strings.Contains(seen, "rankept") || !strings.Contains(seen, "4096 characters") {
		t.Errorf("got %q", seen)
	}
	u.press("exit\r")
}

func TestTheShellEnds(t *testing.T) {
	t.Parallel()
	u := sitDown(t, "sh")
	u.see(label)
	u.press("true; exit 4\r")
	u.see("[4]\n", "the shell has ended\n")
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	sitDown(t, "pwsh").see("error: a prompt needs sh, bash or zsh, and this file's shell is pwsh")

	self, _ := filepath.Abs(os.Args[0])
	cmd := exec.Command(self)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), shellVariable+"=sh")
	if out, _ := cmd.CombinedOutput(); string(out) != "error: a prompt needs a terminal\n" {
		t.Errorf("got %q", out)
	}
}
