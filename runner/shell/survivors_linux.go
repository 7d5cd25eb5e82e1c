package shell

import (
	"bytes"
	"os"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// mostForks is how many new process ids are worth looking at one by one.
const mostForks = 256

// forkWatch tells whether a command may have left a process behind. Most leave
// none, and so spare the shell a new output pipe and shout a search of all processes.
type forkWatch struct {
	shell int
	seen  int // ids up to this one are accounted for
}

// survivors reports whether a process that began since the last call may be the
// shell's and is still there. Where it cannot tell, it says yes.
func (w *forkWatch) survivors(pipe int) bool {
	oldest := w.seen
	// A process may fork and exit while it is looked for, so go on until no id is new.
	for range 8 {
		from, last := w.seen, lastPid()
		if last == from {
			return false
		}
		if w.seen = max(last, 1); last < from || last-from > mostForks {
			return true
		}
		for pid := from + 1; pid <= last; pid++ {
			if w.mayBeOurs(pid, oldest, pipe) {
				return true
			}
		}
	}
	return true
}

func (w *forkWatch) mayBeOurs(pid, oldest, pipe int) bool {
	session, err := unix.Getsid(pid)
	if err != nil || session == w.shell {
		return err == nil
	}
	// A process can leave its session only for a new one, and shout's own children are other shells.
	var info unix.Siginfo
	return session > oldest && unix.Waitid(unix.P_PID, session, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil) != nil && holds(pid, pipe)
}

// holds reports whether a process, perhaps a daemon of the test's, has the pipe open.
func holds(pid, pipe int) bool {
	dir := "/proc/" + strconv.Itoa(pid) + "/fd/"
	entries, err := os.ReadDir(dir)
	if err != nil {
		return !os.IsNotExist(err)
	}
	var ours, theirs unix.Stat_t
	_ = unix.Fstat(pipe, &ours)
	for _, entry := range entries {
		if unix.Stat(dir+entry.Name(), &theirs) == nil && theirs.Ino == ours.Ino && theirs.Dev == ours.Dev {
			return true
		}
	}
	return false
}

var lastPidFile = sync.OnceValue(func() int {
	procDir()
	fd, _ := unix.Open("/proc/sys/kernel/ns_last_pid", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	return fd
})

// lastPid returns the id that the kernel gave out last, or 0 if it does not say.
func lastPid() int {
	var buffer [16]byte
	n, _ := unix.Pread(lastPidFile(), buffer[:], 0)
	pid, _ := strconv.Atoi(string(bytes.TrimSpace(buffer[:max(n, 0)])))
	return pid
}
