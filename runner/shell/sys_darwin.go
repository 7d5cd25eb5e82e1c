package shell

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// uninherited makes two descriptors that no new process gets by accident.
// macOS cannot do that in one call, so forks wait meanwhile.
func uninherited(create func() ([2]int, error)) (a, b int, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := create()
	if err != nil {
		return -1, -1, err
	}
	unix.CloseOnExec(fds[0])
	unix.CloseOnExec(fds[1])
	return fds[0], fds[1], nil
}

func newPipe() (r, w int, err error) {
	return uninherited(func() (fds [2]int, err error) {
		err = unix.Pipe(fds[:])
		return fds, err
	})
}

func newSocketPair() (a, b int, err error) {
	return uninherited(func() ([2]int, error) { return unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0) })
}

// widen does nothing: macOS sizes its pipes itself.
func widen(int) {}

func allProcesses() []int {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	pids := make([]int, 0, len(processes))
	for i := range processes {
		// To getsid, 0 would mean the caller.
		if pid := int(processes[i].Proc.P_pid); pid > 0 {
			pids = append(pids, pid)
		}
	}
	return pids
}

func isZombie(pid int) bool {
	const zombie = 5 // SZOMB in sys/proc.h
	process, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && process.Proc.P_stat == zombie
}

// forkWatch cannot tell on macOS whether a command left a process behind, so it says that each may have.
type forkWatch struct{ shell, seen int }

func (*forkWatch) survivors(int) bool { return true }
