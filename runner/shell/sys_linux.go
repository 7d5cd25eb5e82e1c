package shell

import (
	"bytes"
	"os"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

func newPipe() (r, w int, err error) {
	var fds [2]int
	err = unix.Pipe2(fds[:], unix.O_CLOEXEC)
	return fds[0], fds[1], err
}

func newSocketPair() (a, b int, err error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	return fds[0], fds[1], err
}

// widen lets a pipe hold more, so that a writer of much output stops less often.
func widen(pipe int) {
	_, _ = unix.FcntlInt(uintptr(pipe), unix.F_SETPIPE_SZ, 1<<20) // refused past a quota, at no harm
}

// procDir is opened once, so that processes can be ended even when no descriptor is free.
var (
	procDir = sync.OnceValue(func() int {
		fd, _ := unix.Open("/proc", unix.O_RDONLY|unix.O_CLOEXEC, 0)
		return fd
	})
	procMu sync.Mutex
)

func allProcesses() []int {
	procMu.Lock()
	defer procMu.Unlock()
	var pids []int
	_, _ = unix.Seek(procDir(), 0, 0)
	for buffer := make([]byte, 16<<10); ; {
		n, _ := unix.ReadDirent(procDir(), buffer)
		if n <= 0 {
			return pids
		}
		_, _, names := unix.ParseDirent(buffer[:n], -1, nil)
		for _, name := range names {
			if name[0] <= '9' {
				pid, _ := strconv.Atoi(name)
				pids = append(pids, pid)
			}
		}
	}
}

func isZombie(pid int) bool {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The state follows the name, which may itself hold a parenthesis.
	return bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" Z"))
}
