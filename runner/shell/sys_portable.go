//go:build darwin || portable

package shell

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// newPipe makes a pipe that no new process gets by accident. macOS cannot do that in one call, so forks wait meanwhile.
func newPipe() (reader, writer int, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	var fds [2]int
	if err := unix.Pipe(fds[:]); err != nil {
		return -1, -1, err
	}
	unix.CloseOnExec(fds[0])
	unix.CloseOnExec(fds[1])
	return fds[0], fds[1], nil
}

// widen does nothing: macOS sizes its pipes itself.
func widen(int) {}

// setSize is how many descriptors select can tell apart.
const setSize = 1024

// poll waits for descriptors with select. On macOS, poll does not see a named pipe fill
// until the write has returned, which one of more than 8 KiB does only after it is read.
func poll(fds []unix.PollFd, longest time.Duration) error {
	var reading, writing unix.FdSet
	count := 0
	for _, fd := range fds {
		if fd.Fd >= setSize {
			longest = min(longest, time.Millisecond) // select cannot wait for it, so the caller looks often
			continue
		}
		if fd.Fd >= 0 && fd.Events&unix.POLLIN != 0 {
			reading.Set(int(fd.Fd))
		}
		if fd.Fd >= 0 && fd.Events&unix.POLLOUT != 0 {
			writing.Set(int(fd.Fd))
		}
		count = max(count, int(fd.Fd)+1)
	}
	timeout := unix.NsecToTimeval(longest.Nanoseconds())
	if _, err := unix.Select(count, &reading, &writing, nil, &timeout); err != nil {
		return err
	}
	for i := range fds {
		fd := &fds[i]
		fd.Revents = 0
		if fd.Fd >= setSize {
			fd.Revents = fd.Events
			continue
		}
		if fd.Fd >= 0 && reading.IsSet(int(fd.Fd)) {
			fd.Revents |= unix.POLLIN
		}
		if fd.Fd >= 0 && writing.IsSet(int(fd.Fd)) {
			fd.Revents |= unix.POLLOUT
		}
	}
	return nil
}

// spin leaves every wait to poll, since its gain has been measured only on Linux.
func spin([]unix.PollFd, time.Duration) (ready bool) { return false }
