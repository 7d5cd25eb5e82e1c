//go:build !portable

package shell

import (
	"time"

	"golang.org/x/sys/unix"
)

// newPipe makes a pipe that no new process gets by accident.
func newPipe() (reader, writer int, err error) {
	var fds [2]int
	err = unix.Pipe2(fds[:], unix.O_CLOEXEC)
	return fds[0], fds[1], err
}

// widen lets a pipe hold more, so that a writer of much output stops less often.
func widen(pipe int) {
	_, _ = unix.FcntlInt(uintptr(pipe), unix.F_SETPIPE_SZ, mostAtOnce) // refused past a quota, at no harm
}

// spin is poll for a wait that is likely to be shorter than going to sleep and waking.
func spin(fds []unix.PollFd, longest time.Duration) (ready bool) {
	for start := time.Now(); time.Since(start) < longest; {
		if count, _ := unix.Ppoll(fds, &unix.Timespec{}, nil); count > 0 { // poll meets any error again
			return true
		}
		// The shell may be waiting for this very processor.
		_, _, _ = unix.Syscall(unix.SYS_SCHED_YIELD, 0, 0, 0)
	}
	return false
}

// poll waits for descriptors.
func poll(fds []unix.PollFd, longest time.Duration) error {
	timeout := unix.NsecToTimespec(longest.Nanoseconds())
	_, err := unix.Ppoll(fds, &timeout, nil)
	return err
}
