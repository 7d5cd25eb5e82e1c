package terminal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"shout/internal/testenv"
	"shout/parser/keys"
	"shout/project/dialect"
	"shout/runner/shell"
)

var shells = []string{"sh", "bash", "bash --posix", "zsh", "busybox sh"}

type session struct {
	t       testing.TB
	shell   shell.Session
	dir     string
	timeout time.Duration
}

func start(t testing.TB, name string) *session {
	t.Helper()
	command, err := dialect.ParseCommand(name, "")
	if err != nil {
		t.Fatal(err)
	}
	if name == "bash --posix" {
		command.Dialect = dialect.Sh // as where sh is bash
	}
	dir, scratch := t.TempDir(), t.TempDir()
	var count atomic.Int32
	pool := &shell.Pool{Scratch: func() (string, error) { return fmt.Sprint(scratch, "/", count.Add(1), "-"), nil }}
	env := append(os.Environ(), "TERM=xterm-256color", "ZDOTDIR="+dir)
	s, err := Options{}.Start(shell.Spec{Command: command, Program: testenv.Need(t, command.Args[0]), Dir: dir, Env: env, Pool: pool})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		s.Close()
		pool.Close()
	})
	return &session{t, s, dir, 30 * time.Second}
}

func eachShell(t *testing.T, test func(*session)) {
	t.Parallel()
	for _, name := range shells {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(start(t, name))
		})
	}
}

// run takes frames and inputs in turn. An input is "type TEXT" or the arguments of "press". A frame of "*" is any.
func (s *session) run(code string, steps ...string) shell.Outcome {
	dialogue := keys.Dialogue{Expects: func(i int, frame string) bool { return steps[2*i] == "*" || steps[2*i] == frame }}
	for i := 1; i < len(steps); i += 2 {
		input, _ := keys.Press(steps[i])
		if text, found := strings.CutPrefix(steps[i], "type "); found {
			input = keys.Type(text)
		}
		dialogue.Inputs = append(dialogue.Inputs, input)
	}
	return s.shell.Run(context.Background(), shell.Request{Code: code, Timeout: s.timeout, Dialogue: dialogue})
}

// want runs a dialogue whose last step is its last frame.
func (s *session) want(status int, code string, steps ...string) {
	s.t.Helper()
	got := s.run(code, steps...)
	if got.Err != nil || got.Status != status || len(got.Frames) != len(steps)/2+1 || got.Frames[len(got.Frames)-1].Text != steps[len(steps)-1] {
		s.t.Fatalf("%s: status %d, error %v, frames %.300v; want status %d and %.300q", code, got.Status, got.Err, got.Frames, status, steps)
	}
}

func needProc(t *testing.T) {
	d, err := openDevice(2, 2)
	if err != nil {
		t.Fatal(err)
	}
	defer d.close()
	if newObserver(os.Getpid(), d) == (blind{}) {
		t.Skip("this system does not show what processes wait for")
	}
}

func TestEachCommandHasAFreshTerminal(t *testing.T) {
	eachShell(t, func(s *session) {
		s.want(0, "test -t 0 && test -t 1 && test -t 2 && stty size </dev/tty", "24 80\n")
		s.want(0, `usual=$(stty -g); printf 'a\033[?1049h\033(0\033['; stty raw -echo rows 5`, "")
		s.want(0, `test "$(stty -g)" = "$usual" && echo q && stty size`, "q\n24 80\n")
		s.want(0, "echo ready; read x", "ready\n", "Ctrl-s \"a\" Enter", "")
		s.want(0, "stty -icanon; echo ready; dd bs=1 count=1 >/dev/null 2>&1", "ready\n", `"abc"`, "")
		s.want(0, `printf '? '; read x; echo "<$x>"`, "?\n", "type d", "<d>\n")
		s.want(3, "echo last; exit 3", "last\n")
	})
}

func TestCtrlCAbandonsTheCommand(t *testing.T) {
	eachShell(t, func(s *session) {
		s.want(0, "set -u; kept=yes; flags=$-; echo 'cat; echo no' >sourced; f() { cat; echo no; }; g() { read x; }", "")
		for _, code := range []string{
			"cat", "cat; echo no", "cat || echo no", "cat | cat\necho no", "read x; echo no", "x=$(cat); echo no", "(cat; echo no); echo no",
			"while read x; do :; done; echo no", "read x </dev/tty; echo no", "while :; do cat; done", "eval cat; echo no", ". ./sourced; echo no",
			"f; echo no", "g", "cat; (echo no)", "f; echo no | cat", "until g; do :; done", "until false; do cat; done", "for i in 1 2; do g; done", "h() { while :; do f; echo no; done; }; h || echo no",
		} {
			s.want(130, "echo ready; "+code, "ready\n", "Ctrl-c", "")
			s.want(0, `echo $? $kept; test "$-" = "$flags" && test -t 0 && for i in 1; do echo $i; done`, "130 yes\n1\n")
		}
		s.want(131, "ulimit -c 0; echo ready; read x; echo no", "ready\n", `Ctrl-\`, "")
		s.want(0, `echo ready; read x; echo $x`, "ready\n", "type a", "a\n")
	})
}

func TestCtrlCThatAProgramHandles(t *testing.T) {
	eachShell(t, func(s *session) {
		s.want(130, "echo ready; cat", "ready\n", "Ctrl-c", "")
		s.want(0, `sh -c 'trap "exit 3" INT; echo ready; cat'; echo; echo $?`, "ready\n", "Ctrl-c", "0\n")
		s.want(3, `sh -c 'trap "exit 3" INT; echo ready; cat'`, "ready\n", "Ctrl-c", "")
		s.want(0, `sh -c 'trap "" INT QUIT; echo ready; read x'; echo on`, "ready\n", "Ctrl-c Enter", "on\n")
		s.want(130, `sleep 100 & echo ready; wait`, "ready\n", "Ctrl-c", "")
		s.want(0, `trap 'echo mine' INT; echo ready; cat; echo on`, "ready\n", "Ctrl-c", "^Cmine\non\n")
	})
}

func TestCtrlCAfterATrapWasRemoved(t *testing.T) {
	eachShell(t, func(s *session) {
		s.want(0, "set -uC; ulimit -c 0; trap 'echo mine' INT QUIT", "")
		s.want(0, "echo ready; cat; echo on", "ready\n", "Ctrl-c", "^Cmine\non\n")
		s.want(1, "trap - INT QUIT; false", "")
		s.want(130, "echo $?; cat; echo no", "1\n", "Ctrl-c", "")
		s.want(131, "echo ready; read x; echo no", "ready\n", `Ctrl-\`, "")
		s.want(0, "trap '' INT", "")
		s.want(0, "echo ready; read x; echo on", "ready\n", "Ctrl-c Enter", "on\n")
	})
}

func TestASecretThatIsPrintedIsNoEcho(t *testing.T) {
	s := start(t, "sh")
	const ask = "stty -echo; printf 'pw: '; read x; "
	s.want(0, ask+"echo; echo ok", "pw:\n", "type secret", "ok\n")
	s.want(0, ask+"echo $x; echo ok", "pw:\n", "type secret", "pw: secret\nok\n")
}

func TestCtrlCEndsAProgramThatOnlySleeps(t *testing.T) {
	eachShell(t, func(s *session) {
		s.want(130, "echo ready; sleep 100", "ready\n", "Ctrl-c", "")
		s.want(130, `stty -echo; while :; do printf 'tick\r'; sleep 0.05; done`, "tick\n", "Ctrl-c", "")
	})
}

func TestJobs(t *testing.T) {
	testenv.Need(t, "python3")
	eachShell(t, func(s *session) {
		s.want(0, "while :; do echo noise; sleep 0.01; done &", "")
		// Servers in Go and node take back the interrupt that a shell ignores for them, as this one does.
		s.want(0, `python3 -c 'import signal, time; signal.signal(2, signal.SIG_DFL); open("up", "w"); time.sleep(100)' &`, "")
		s.want(0, `until test -e up; do sleep 0.05; done; printf '? '; read x; echo $x`, "?\n", "type a", "a\n")
		s.want(130, "echo ready; cat; echo no", "ready\n", "Ctrl-c", "")
		s.want(130, "echo ready; read x; echo no", "ready\n", "Ctrl-c", "")
		s.want(0, "sleep 0.1; kill -0 $!", "")
		s.want(0, `sleep 100 & printf '? '; read x; echo $x`, "?\n", "type a", "a\n")
	})
}

func TestKeysNeverComeEarly(t *testing.T) {
	t.Parallel()
	needProc(t)
	const python = `import os, select, sys, termios, threading, time; print("?", end=" ", flush=True); %s; termios.tcflush(0, termios.TCIFLUSH); print("<" + input() + ">")`
	for name, pause := range map[string]string{
		"sleep":    "time.sleep(0.4)",
		"busy":     "[0 for i in range(3000000)]",
		"select":   "select.select([], [], [], 0.4)",
		"draining": "select.select([0], [], [], 0.2) and select.select([0], [], [], 0.2)",
		"epoll":    "e = select.epoll(); e.register(0, select.EPOLLIN); e.poll(0.4)",
		"lock":     "threading.Event().wait(0.4)",
		"child":    `os.system("sleep 0.4")`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, "python3")
			start(t, "sh").want(0, "python3 -c '"+fmt.Sprintf(python, pause)+"'", "*", "type a", "<a>\n")
		})
	}
}

func TestWaysOfReading(t *testing.T) {
	t.Parallel()
	const python = `import os, select, threading, time, tty; tty.setcbreak(0); print("?"); %s; print(os.read(0, 9))`
	for name, wait := range map[string]string{
		"poll":        "p = select.poll(); p.register(0, select.POLLIN); p.poll()",
		"a timeout":   "select.select([0], [], [], 50)",
		"ticking":     "any(select.select([0], [], [], 0.05)[0] for i in range(9999))",
		"polling":     "any(time.sleep(0.02) or select.select([0], [], [], 0)[0] for i in range(9999))",
		"a spinner":   "threading.Thread(target=lambda: [time.sleep(0.05) for i in range(9999)], daemon=True).start()",
		"cursor keys": `print("\033[?1h\033[?1l", end="", flush=True)`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, "python3")
			start(t, "sh").want(0, "python3 -c '"+fmt.Sprintf(python, wait)+"'", "?\n", "Up", `b'\x1b[A'`+"\n")
		})
	}
}

func TestKeysComeOneAtATime(t *testing.T) {
	t.Parallel()
	start(t, "sh").want(0, `stty raw -echo; printf '\033[?1h?'; for i in 1 2 3; do dd bs=9 count=1 2>/dev/null | tr '\033' E >>keys; echo >>keys; done; stty sane; echo; cat keys`,
		"?\n", `Up Esc "ab"`, "EOA\nE\nab\n")
}

func TestQueriesAreAnswered(t *testing.T) {
	t.Parallel()
	start(t, "bash").want(0, `printf 'ab\033[6n'; read -s -d R place; echo " ${place#*[}"`, "ab 1;3\n")
}

func TestLongInput(t *testing.T) {
	t.Parallel()
	s := start(t, "sh")
	s.want(0, `echo ready; read x; echo ${#x}`, "ready\n", "type "+strings.Repeat("x", longestLine), fmt.Sprintln(longestLine))
	s.want(0, `stty -icanon -echo; echo ready; head -n 1 | wc -c | tr -d ' '`, "ready\n", "type "+strings.Repeat("x", 300_000), "300001\n")
	half := `"` + strings.Repeat("x", longestLine/2+1) + `"`
	if got := s.run("read x; touch answered", "", half, "*", half+" Enter"); !errors.Is(got.Err, ErrLongLine) {
		t.Errorf("got %v", got.Err)
	}
}

func TestDialoguesThatAreCutShort(t *testing.T) {
	t.Parallel()
	needProc(t)
	for code, want := range map[string]error{
		"echo other; read x; touch answered":         ErrUnexpected,
		"echo ready; read x; read y; touch answered": ErrNoInput,
		"yes": ErrTooManyLines,
		`yes "$(printf '\033]0;%4000s\a' title)"`: shell.ErrOverflow,
	} {
		s := start(t, "sh")
		s.timeout = 2 * time.Minute
		got := s.run(code, "ready\n", "type y")
		if !errors.Is(got.Err, want) || len(got.Frames) == 0 || s.shell.Alive() {
			t.Errorf("%.50s: got %v, want %v", code, got.Err, want)
		}
		if _, err := os.Stat(s.dir + "/answered"); err == nil {
			t.Errorf("%s: the command went on", code)
		}
	}
}

func TestAProgramThatNeverReads(t *testing.T) {
	t.Parallel()
	needProc(t)
	s := start(t, "sh")
	s.timeout = 300 * time.Millisecond
	got := s.run("sleep 100", "", "type y")
	if _, timedOut := errors.AsType[shell.TimeoutError](got.Err); !timedOut || !strings.HasSuffix(got.Err.Error(), "never waited for input 1") {
		t.Errorf("got %v", got.Err)
	}
}

func TestInputThatIsNeverRead(t *testing.T) {
	t.Parallel()
	s := start(t, "sh")
	s.timeout = 5 * time.Second
	got := s.run("mkfifo silent; read x <silent", "", "type y")
	if got.Err == nil || !strings.HasSuffix(got.Err.Error(), "did not read all of input 1") {
		t.Errorf("got %v", got.Err)
	}
}

func TestAProgramThatEndsEarly(t *testing.T) {
	t.Parallel()
	s := start(t, "sh")
	got := s.run("echo a; read x; echo b", "a\n", "type 1", "*", "type 2")
	if want := []keys.Frame{{Text: "a\n"}, {Text: "b\n"}}; got.Err != nil || !slices.Equal(got.Frames, want) || !s.shell.Alive() {
		t.Errorf("got %v and %v", got.Frames, got.Err)
	}
}

func TestNoOutputIsLostAtExit(t *testing.T) {
	t.Parallel()
	var want strings.Builder
	for i := range 20_000 {
		fmt.Fprintln(&want, i+1)
	}
	for _, code := range []string{"seq 20000", "exec seq 20000", "seq 20000; exit"} {
		start(t, "sh").want(0, code, want.String())
	}
}

func BenchmarkDialogue(b *testing.B) {
	s := start(b, "sh")
	for b.Loop() {
		s.want(0, `sh -c 'printf "A? "; read a; printf "B? "; read b; printf "C? "; read c; echo $a$b$c'`,
			"A?\n", "type 1", "B?\n", "type 2", "C?\n", "type 3", "123\n")
	}
}
