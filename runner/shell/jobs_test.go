package shell_test

import (
	"errors"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"shout/internal/testenv"
	"shout/runner/shell"
)

// lateJob prints on both streams once releaseJob lets it, and that waits until it has.
const (
	lateJob    = "(until test -e go; do sleep 0.01; done; echo late; echo later >&2; : >done) &"
	releaseJob = ": >go; until test -e done; do sleep 0.01; done"
)

func TestAScriptsFiltersCount(t *testing.T) {
	inEach(t, []string{"sh"}, false, func(_ *testing.T, s *session) {
		for _, script := range []string{
			"bash -c 'exec > >(tee log) 2>&1; echo ERROR'",
			"zsh -c 'exec > >(tee log) 2>&1; echo ERROR'",
			"bash -c 'exec > >(sort | tr a-z A-Z | cat); echo error'",
			"bash -c 'echo error > >(sleep 0.02; tr a-z A-Z)'",
			"bash -c 'exec > >(tee log); sleep 30 & echo ERROR'",
			"sh -c 'rm -f p; mkfifo p; tr a-z A-Z <p & exec >p; echo error'",
		} {
			for range 10 {
				s.want(script, "ERROR\n")
			}
		}
		s.want("bash -c 'echo slow > >(read l; sleep 1.3; echo $l)'", "slow\n")
		s.want("zsh -c 'exec > >(read l; sleep 1.3; echo $l); echo slow'", "slow\n")
		s.want("bash -c 'exec > >(sort -r); yes | head -n 300000'", strings.Repeat("y\n", 300000))
		s.want(`perl -MPOSIX -e 'setsid; exec @ARGV' bash -c 'exec > >(sleep 0.1; cat); echo apart'`, "apart\n")
		s.want("exec bash -c 'exec > >(sleep 0.1; cat); echo last'", "last\n")
	})
}

func TestTheShellsOwnFiltersCount(t *testing.T) {
	inEach(t, bashAndZsh, false, func(_ *testing.T, s *session) {
		s.want("exec 3>&1 > >(tee log | cat); echo first", "first\n")
		for range 20 {
			s.want("echo again", "again\n")
		}
		s.want("sleep 30 &", "")
		s.want("echo after a job", "after a job\n")
		s.want("sh -c 'sleep 30 &'", "")
		s.want("echo after another", "after another\n")
		s.want("yes | head -n 300000", strings.Repeat("y\n", 300000))
		s.want(`exec > >(while read l; do sleep 0.1; echo "<$l>"; done >&3)`, "")
		s.want("echo a; echo b", "<a>\n<b>\n")
		s.want("exec > >(sort >&3); echo b; echo a", "")
		s.want("exec >&3", "a\nb\n")
	})
}

func TestAFilterOfStderrLeavesAJobApart(t *testing.T) {
	inEach(t, bashAndZsh, false, func(_ *testing.T, s *session) {
		s.want("exec 2> >(grep --line-buffered -v later)", "")
		s.want(lateJob, "")
		s.want(releaseJob+"; echo mine >&2", "mine\n")
	})
}

func TestAFilterThatNeverEndsTimesOut(t *testing.T) {
	inEach(t, []string{"bash"}, false, func(t *testing.T, s *session) {
		got := s.try(shell.Request{Code: "echo > >(sleep 60; cat)", Timeout: 2 * time.Second})
		if _, ok := errors.AsType[shell.TimeoutError](got.Err); !ok || !strings.Contains(got.Err.Error(), "outlived the command") {
			t.Errorf("got %+v", got)
		}
	})
}

// A job that was waited for would outlast the timeout.
func TestJobsThatReadPipesAreNotWaitedFor(t *testing.T) {
	inEach(t, posixShells, false, func(_ *testing.T, s *session) {
		s.want("echo config | sleep 300 &", "")
		s.want("sleep 300 | cat & echo started", "started\n")
		s.want("f() { echo config | sleep 300 & }; f", "")
		s.want("f() { while :; do :; done & }; f; echo started", "started\n")
		s.run(shell.Request{Code: "kill $!; wait $!"})
		s.want("f() { (until test -e go; do sleep 0.01; done; echo late) | (cat; : >done) & }; f", "")
		s.want(releaseJob+"; echo mine", "mine\n")
	})
}

func TestOnlyWhatTheFinalAmpersandStartsIsTheJob(t *testing.T) {
	inEach(t, posixShells, false, func(t *testing.T, s *session) {
		s.want("cd nope 2>/dev/null || echo ERROR; (echo early; : >1) &", "ERROR\n")
		s.want("false; (echo $? >status; : >2) & (echo second; : >3) &", "")
		s.want("cat <<A; (cat; : >4) <<B &\nmine\nA\nthe job's\nB", "mine\n")
		s.want("for n in 1 2 3 4; do until test -e $n; do sleep 0.01; done; done; cat status", "1\n")
		s.want("echo bye; exit; touch ran &", "bye\n")
		background := s.close()
		for _, want := range []string{"early", "second", "the job's"} {
			if !strings.Contains(background, want) {
				t.Errorf("%q is not in the background's %q", want, background)
			}
		}
	})
}

func TestHighDescriptorsMove(t *testing.T) {
	inEach(t, []string{"bash", "bash --posix", "busybox sh", "zsh"}, false, func(t *testing.T, s *session) {
		if strings.HasSuffix(t.Name(), "zsh") {
			s.want("setopt noclobber; exec {a}>&1 {b}>&1 {c}>&1 {out}>&1; exec {b}>&- {c}>&-", "")
		} else {
			s.want("exec 42>&1; out=42", "")
		}
		s.want("for i in $(seq 300); do env true; done", "")
		s.want("echo one >&$out", "one\n")
		s.want("sh -c '"+lateJob+"'", "")
		s.want(releaseJob+"; echo two >&$out; (exit 3)", "two\n")
		s.want("rm go done; { "+strings.TrimSuffix(lateJob, "&")+"; } >&$out &", "")
		s.want(releaseJob+"; echo three >&$out", "three\n")
	})
}

func TestAFailedMoveIsAnError(t *testing.T) {
	inEach(t, []string{"bash"}, false, func(t *testing.T, s *session) {
		s.want("enable -n exec; sh -c 'sleep 30 &'", "")
		if got := s.try(shell.Request{Code: "echo lost"}); got.Err == nil {
			t.Errorf("got %+v", got)
		}
	})
}

func TestAShellBehindAnotherProgram(t *testing.T) {
	inEach(t, []string{"timeout 300 bash"}, false, func(_ *testing.T, s *session) {
		s.want("sh -c '"+lateJob+"'", "")
		s.want(releaseJob+"; echo mine > >(sleep 0.1; cat)", "mine\n")
	})
}

func TestDaemonsAreJobs(t *testing.T) {
	inEach(t, []string{"sh"}, false, func(_ *testing.T, s *session) {
		s.want("echo '"+strings.TrimSuffix(lateJob, "&")+"' >job", "")
		for range 10 {
			for _, detach := range []string{"setsid", "setsid; fork and exit"} {
				s.want(`rm -f go done; perl -MPOSIX -e 'fork and exit; `+detach+`; exec "sh", "job"'`, "")
				s.want(releaseJob+"; echo mine", "mine\n")
			}
		}
	})
}

func TestAJobOfAStartUpFile(t *testing.T) {
	file := filepath.Join(testenv.Dir(t, map[string]string{"start": lateJob}), "start")
	inEach(t, []string{"env BASH_ENV=" + file + " bash"}, false, func(_ *testing.T, s *session) {
		s.want(releaseJob+"; echo mine", "mine\n")
	})
}

func TestAJobKilledBetweenCommandsIsNotAnnounced(t *testing.T) {
	inEach(t, []string{"bash", bashAsSh(t)}, false, func(t *testing.T, s *session) {
		s.want("sleep 300 &", "")
		job, _ := strconv.Atoi(strings.TrimSpace(s.run(shell.Request{Code: "echo $!"}).Output))
		if job <= 0 || syscall.Kill(job, syscall.SIGKILL) != nil {
			t.Fatalf("cannot kill the job %d", job)
		}
		testenv.Eventually(t, "the shell to reap it", func() bool { return syscall.Kill(job, 0) != nil })
		s.want("echo mine", "mine\n")
	})
}

func TestPowerShellJobs(t *testing.T) {
	inEach(t, []string{"pwsh"}, false, func(_ *testing.T, s *session) {
		s.want("'first'; $job = Start-Job { while ($true) { Start-Sleep -Milliseconds 1 } }", "first\n")
		s.want("Set-Content job '"+strings.TrimSuffix(lateJob, "&")+"'; Start-Process sh job", "")
		s.want("sh -c '"+releaseJob+"; echo native'; 'mine'; [Console]::Error.WriteLine('too')", "native\nmine\ntoo\n")
		s.want("$job = Start-Job { 'ready'; while ($true) { Start-Sleep -Milliseconds 1 } }; while (-not $job.HasMoreData -or -not (Receive-Job $job)) { Start-Sleep -Milliseconds 20 }", "")
		s.want("sh -c 'for n in 3 4 5 6 7 8; do (: >&$n) 2>/dev/null && echo $n leaks; done; :'", "")
	})
}
