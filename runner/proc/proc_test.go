package proc_test

import (
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"

	"shout/internal/testenv"
	"shout/runner/proc"
)

// startSession runs a script in a session of its own, with a pipe as its input.
func startSession(t *testing.T, script string) (session int, input *os.File) {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("sh", "-c", script)
	cmd.Stdin = reader
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_ = reader.Close()
	t.Cleanup(func() {
		_ = writer.Close()
		if !proc.End(cmd.Process.Pid, func() {}) {
			t.Error("the session did not end")
		}
		_ = cmd.Wait()
	})
	return cmd.Process.Pid, writer
}

func TestASessionsProcesses(t *testing.T) {
	watch := proc.NewWatch()
	session, input := startSession(t, "trap '' TERM; sleep 600 & cat; :")
	byName := map[string]int{}
	infos := map[string]proc.Info{}
	testenv.Eventually(t, "the processes", func() bool {
		for _, pid := range proc.Members(session) {
			info, _ := proc.Inspect(pid)
			byName[info.Name] = pid
			infos[info.Name] = info
		}
		return byName["sleep"] != 0 && byName["cat"] != 0 && !infos["sleep"].Running && !infos["cat"].Running
	})
	if job := infos["sleep"]; job.Parent != session || !job.Sleeping || !job.IgnoresKeyboard || job.Forked {
		t.Errorf("the job is %+v", job)
	}
	if cat := infos["cat"]; cat.Sleeping || cat.IgnoresKeyboard {
		t.Errorf("cat is %+v", cat)
	}
	if members, _ := watch.New(session); !slices.Contains(members, byName["sleep"]) || !slices.Contains(members, byName["cat"]) {
		t.Errorf("the new members are %v of %v", members, byName)
	}

	ours, _ := proc.Describe(os.Getpid(), int(input.Fd()))
	theirs, _ := proc.Describe(byName["cat"], 0)
	if ours.File != theirs.File || !ours.Pipe || !ours.Writes || ours.Reads || !theirs.Reads || theirs.Writes {
		t.Errorf("the pipe's ends are %+v and %+v", ours, theirs)
	}
	_, _ = input.WriteString("wake up\n")
	testenv.Eventually(t, "cat to have run", func() bool {
		info, _ := proc.Inspect(byName["cat"])
		return info.Switches > infos["cat"].Switches
	})
}

func TestAFileIsTheSameByEitherCall(t *testing.T) {
	file, err := os.Create(t.TempDir() + "/file")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close() //nolint:errcheck // nothing was written
	if d, ok := proc.Describe(os.Getpid(), int(file.Fd())); !ok || d.Pipe || d.File != proc.FileOf(int(file.Fd())) {
		t.Errorf("got %+v", d)
	}
}
