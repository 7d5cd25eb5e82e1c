package shell_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"shout/internal/testenv"
	"shout/project/dialect"
	"shout/runner/shell"
)

var (
	posixShells = []string{"sh", "bash", "bash --posix", "zsh", "busybox sh"}
	bashAndZsh  = []string{"bash", "zsh"}
	allShells   = append([]string{"pwsh"}, posixShells...)
)

// bashAsSh returns a path to bash by the name sh, as macOS and Fedora have it.
func bashAsSh(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "sh")
	if err := os.Symlink(testenv.Need(t, "bash"), path); err != nil {
		t.Fatal(err)
	}
	return path
}

// session is a real shell in a directory of its own.
type session struct {
	shell.Session
	t      *testing.T
	pwsh   bool
	closed bool
}

func start(t *testing.T, line string, splitStderr bool) *session {
	t.Helper()
	command, err := dialect.ParseCommand(line, "/")
	if err != nil {
		t.Fatal(err)
	}
	scratch := t.TempDir()
	var count atomic.Int64
	pool := &shell.Pool{Scratch: func() (string, error) { return filepath.Join(scratch, fmt.Sprint(count.Add(1), ".")), nil }}
	dir := testenv.Dir(t, nil)
	started, err := shell.Start(shell.Spec{
		Command: command, Program: testenv.Need(t, command.Args[0]), Dir: dir, Pool: pool, SplitStderr: splitStderr,
		Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "INHERITED=yes"},
	})
	if err != nil {
		t.Fatal(err)
	}
	s := &session{Session: started, t: t, pwsh: command.Dialect == dialect.PowerShell}
	t.Cleanup(func() {
		s.close()
		pool.Close()
	})
	return s
}

func inEach(t *testing.T, shells []string, splitStderr bool, test func(*testing.T, *session)) {
	t.Parallel()
	for _, line := range shells {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			test(t, start(t, line, splitStderr))
		})
	}
}

func (s *session) close() (background string) {
	if s.closed {
		return ""
	}
	s.closed = true
	return s.Close().Background
}

func (s *session) try(request shell.Request) shell.Outcome {
	if request.Timeout == 0 {
		request.Timeout = 30 * time.Second
	}
	return s.Run(context.Background(), request)
}

func (s *session) run(request shell.Request) shell.Outcome {
	s.t.Helper()
	outcome := s.try(request)
	if outcome.Err != nil {
		s.t.Fatalf("%q: %v\n%s", request.Code, outcome.Err, outcome.Output)
	}
	return outcome
}

// want runs code, and checks its output.
func (s *session) want(code, output string) {
	s.t.Helper()
	if got := s.run(shell.Request{Code: code}).Output; got != output {
		s.t.Errorf("%q printed %.500q, want %.500q", code, got, output)
	}
}

func (s *session) wantVariables(request shell.Request, want map[string]string) shell.Outcome {
	s.t.Helper()
	outcome := s.run(request)
	if outcome.Variables == nil || !maps.Equal(outcome.Variables, want) {
		s.t.Errorf("%q: got %.300q, want %.300q", request.Code, outcome.Variables, want)
	}
	return outcome
}

func TestReadingVariables(t *testing.T) {
	inEach(t, posixShells, false, func(t *testing.T, s *session) {
		names := []string{"A", "EMPTY", "UNSET", "INHERITED"}
		want := map[string]string{"A": "=1\n\xff\x01\x7f %s\"\n", "EMPTY": "", "INHERITED": "yes"}
		s.want("set -eu; IFS==; exec 3>&1 >/dev/null", "")
		outcome := s.wantVariables(shell.Request{Code: "A='" + want["A"] + "'; EMPTY=; false && :", Read: names}, want)
		if outcome.Status != 1 || outcome.Output != "" {
			t.Errorf("got %+v", outcome)
		}
		s.wantVariables(shell.Request{Read: names}, want)
		s.want("echo $? >&3; set +e", "1\n")
		s.wantVariables(shell.Request{Code: "echo )", Read: names}, want)
		s.wantVariables(shell.Request{Code: "EMPTY=full; sleep 30 &", Read: names[1:3]}, map[string]string{"EMPTY": "full"})

		s.want("set -x", "")
		if out := s.run(shell.Request{Read: names, Assign: map[string]string{"B": "b"}}).Output; out != "" {
			t.Errorf("traced %q", out)
		}
		if out := s.run(shell.Request{Code: ": traced", Read: names}).Output; strings.Count(out, "\n") != 1 || !strings.HasSuffix(out, ": traced\n") {
			t.Errorf("traced %q", out)
		}
		if got := s.run(shell.Request{Code: "exit", Read: names}).Variables; got != nil {
			t.Errorf("a shell that has ended gave %q", got)
		}
	})
}

func TestAssignedValuesAreData(t *testing.T) {
	inEach(t, allShells, false, func(t *testing.T, s *session) {
		values := map[string]string{"A": "$(touch ran) `touch ran` ’'' \"\\\r\n\n", "LONG": strings.Repeat("it's long\n", 30000)}
		s.wantVariables(shell.Request{Assign: values, Read: []string{"A", "LONG"}}, values)
		s.want("ls", "")
		if err := s.try(shell.Request{Assign: map[string]string{"A;touch ran": ""}}).Err; err == nil || !s.Alive() {
			t.Errorf("a bad name gave %v", err)
		}
		if s.pwsh {
			s.want("Set-Variable FIXED 1 -Option ReadOnly", "")
		} else {
			s.want("readonly FIXED=1", "")
		}
		if err := s.try(shell.Request{Code: "touch ran", Assign: map[string]string{"FIXED": "2"}}).Err; err == nil {
			t.Error("a read-only variable was assigned")
		}
		s.want("ls", "")
	})
}

func TestAssigningToAnIntegerRunsNothing(t *testing.T) {
	inEach(t, []string{"bash", "zsh", bashAsSh(t)}, false, func(_ *testing.T, s *session) {
		s.want("typeset -i N; export E=", "")
		values := map[string]string{"N": "a[$(touch ran)]", "E": "e"}
		s.wantVariables(shell.Request{Assign: values, Read: []string{"N", "E"}}, values)
		s.want("ls; printenv E", "e\n")
	})
}

func TestANulByte(t *testing.T) {
	t.Parallel()
	values := map[string]string{"A": "a\x00b"}
	start(t, "zsh", false).wantVariables(shell.Request{Assign: values, Read: []string{"A"}}, values)
	s := start(t, "sh", false)
	if err := s.try(shell.Request{Assign: values}).Err; err == nil || !s.Alive() {
		t.Errorf("got %v", err)
	}
}

func TestPowerShellVariables(t *testing.T) {
	t.Parallel()
	s := start(t, "pwsh", false)
	request := shell.Request{
		Code:   "Set-StrictMode -Version Latest; $n = 7; $empty = ''; $both = 'plain'; sh -c 'exit 3'",
		Assign: map[string]string{"env:both": "exported"},
		Read:   []string{"n", "empty", "unset", "both", "env:both", "INHERITED", "variable:INHERITED"},
	}
	s.wantVariables(request, map[string]string{"n": "7", "empty": "", "both": "plain", "env:both": "exported", "INHERITED": "yes"})
	s.wantVariables(shell.Request{Read: []string{"n"}}, map[string]string{"n": "7"})
	if status := s.run(shell.Request{Code: "sh -c 'exit 5'", KeepStatus: true}).Status; status != 5 {
		t.Errorf("status %d", status)
	}
	s.want("$?; $LASTEXITCODE", "False\n3\n")
}

func TestKeepingTheStatus(t *testing.T) {
	inEach(t, posixShells, false, func(t *testing.T, s *session) {
		s.want("set -e; (exit 3) && :", "")
		if got := s.run(shell.Request{Code: "echo $?; (exit 5)", KeepStatus: true}); got.Output != "3\n" || got.Status != 5 {
			t.Errorf("got %+v", got)
		}
		s.want("echo $?", "3\n")
		s.run(shell.Request{Status: new(7)})
		s.want("echo $?; false; echo not reached", "7\n")
	})
}

func TestTheLastArgumentAndPipeline(t *testing.T) {
	t.Parallel()
	for line, array := range map[string]string{"bash": "PIPESTATUS", "zsh": "pipestatus"} {
		s := start(t, line, false)
		if line == "bash" {
			s.want(`test -e "it's not"`, "")
			s.want(`echo "$? $_"`, "1 it's not\n")
		}
		s.want("(exit 2) | (exit 3) | true", "")
		s.want(`echo "$? ${`+array+`[*]}"`, "0 2 3 0\n")
		s.want("set -o pipefail; (exit 2) | true", "")
		s.want(`echo "$? ${`+array+`[*]}"`, "2 2 0\n")
	}
}

func TestEveryDescriptorIsTheTests(t *testing.T) {
	inEach(t, posixShells, false, func(_ *testing.T, s *session) {
		s.want("exec 9>lock 3>x", "")
		s.want("echo kept >&9; (exit 3); cat lock", "kept\n")
	})
}

func TestAnErrorInASubshellEndsOnlyThat(t *testing.T) {
	inEach(t, posixShells, false, func(_ *testing.T, s *session) {
		s.want("(: ${nope?}; echo not reached) 2>/dev/null; echo once", "once\n")
		s.want("echo next", "next\n")
	})
}

func TestAStrayBreakFailsOnlyItsCommand(t *testing.T) {
	inEach(t, allShells, false, func(t *testing.T, s *session) {
		strays := []string{"echo a; continue; false", "echo a; break", "echo a; continue 5"}
		if s.pwsh {
			strays = []string{"'a'; continue; throw", "function f { break }; 'a'; f", "function g { foreach ($i in 1) { break typo } }; 'a'; g"}
		}
		for _, code := range strays {
			if got := s.try(shell.Request{Code: code}); !errors.Is(got.Err, shell.ErrCutShort) || got.Output != "a\n" {
				t.Errorf("%q: got %+v", code, got)
			}
			s.want("echo alive", "alive\n")
		}
		if !s.pwsh {
			s.want("for i in 1 2; do continue; done; while :; do break; done", "")
			if got := s.try(shell.Request{Code: "break 5"}); !errors.Is(got.Err, shell.ErrCutShort) {
				t.Errorf("got %+v", got)
			}
		}
	})
}

func TestStderrApart(t *testing.T) {
	inEach(t, allShells, true, func(t *testing.T, s *session) {
		wantStreams := func(code, stdout, stderr string) {
			t.Helper()
			if got := s.run(shell.Request{Code: code}); got.Output != stdout || got.Stderr != stderr {
				t.Errorf("%q: got %.300q and %.300q", code, got.Output, got.Stderr)
			}
		}
		wantStreams("sh -c 'echo out; echo err >&2'", "out\n", "err\n")
		wantStreams("sh -c 'yes 2>&- | head -n 100000 >&2; echo out'", "out\n", strings.Repeat("y\n", 100000))
		wantStreams("sh -c '"+lateJob+"'", "", "")
		wantStreams("sh -c '"+releaseJob+"; echo out; echo err >&2'", "out\n", "err\n")
		wantStreams("bash -c 'exec 2> >(sleep 0.1; tr a-z A-Z >&2); echo err >&2'", "", "ERR\n")
		if s.pwsh {
			wantStreams("'out'; Write-Error boom; throw 'bad'", "out\n", "Write-Error: boom\nException: bad\n")
		} else {
			wantStreams("exec 3>&1 1>&2 2>&3; rm go done; true; "+lateJob, "", "")
			wantStreams("rm -f x; sh -c 'sleep 30 &'", "", "")
			wantStreams(releaseJob+"; echo one; echo two >&2", "two\n", "one\n")
		}
		if background := s.close(); !strings.Contains(background, "late") || !strings.Contains(background, "later") {
			t.Errorf("the background is %q", background)
		}
	})
}

func TestOutputLargerThanAPipe(t *testing.T) {
	inEach(t, posixShells, false, func(t *testing.T, s *session) {
		big := strings.Repeat("y\n", 300000)
		s.want("yes | head -n 300000 >big; cat big", big)
		for _, guess := range []int{len(big) / 4, len(big), 4 * len(big)} {
			if got := s.run(shell.Request{Code: "cat big", ExpectedSize: guess}).Output; got != big {
				t.Errorf("with a guess of %d, got %d bytes", guess, len(got))
			}
		}
	})
}
