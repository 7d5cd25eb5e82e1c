//go:build !portable && (amd64 || arm64)

package terminal

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"shout/runner/proc"
)

const (
	// shortTimerLimit is the longest timer that is waited out while the terminal is being read.
	shortTimerLimit = 2 * time.Second
	// shortTimeoutLimit is the same for a timeout on the reading itself. A short one is how a script
	// discards input or tells Esc from an arrow, and a longer one is the time to answer in.
	shortTimeoutLimit = 900 * time.Millisecond
	// idleTimer is the least for which a runtime's idle thread sleeps. Go's wakes once a minute.
	idleTimer = 30 * time.Second
	// mostWatched bounds the descriptors of one call that are looked at.
	mostWatched = 1024
)

// call is a system call in which a thread sleeps.
type call struct {
	thread    proc.Thread
	number    uint64
	arguments [6]uint64
}

// waitOf returns what a thread waits for.
func (o *procObserver) waitOf(t proc.Thread, state proc.ThreadState) activity {
	switch {
	case state.Running() || state.Letter == "":
		return activity{running: true}
	case state.Letter != "S":
		// A stopped process may be continued, and an ended one waits for nothing.
		return activity{wakeable: state.Letter != "Z"}
	}
	text, err := t.Read("syscall")
	fields := strings.Fields(text)
	if err != nil || len(fields) == 0 {
		return activity{hidden: true}
	}
	c := call{thread: t}
	if len(fields) <= len(c.arguments) { // it says "running"
		return activity{running: true}
	}
	c.number, _ = strconv.ParseUint(fields[0], 10, 64)
	for i := range c.arguments {
		c.arguments[i], _ = strconv.ParseUint(fields[1+i], 0, 64)
	}
	return o.waitIn(&c)
}

func (o *procObserver) waitIn(c *call) activity {
	a := c.arguments
	switch c.number {
	case unix.SYS_READ, unix.SYS_READV, unix.SYS_PREADV2, unix.SYS_SPLICE:
		return o.waitOn(c, []int{int(a[0])}, 0, 0)
	case unix.SYS_SENDFILE:
		return o.waitOn(c, []int{int(a[1])}, 0, 0)
	case sysSelect:
		return o.waitOn(c, c.selected(), c.duration(a[4], time.Microsecond), shortTimeoutLimit)
	case unix.SYS_PSELECT6:
		return o.waitOn(c, c.selected(), c.duration(a[4], time.Nanosecond), shortTimeoutLimit)
	case sysPoll:
		return o.waitOn(c, c.polled(), milliseconds(a[2]), shortTimeoutLimit)
	case unix.SYS_PPOLL:
		return o.waitOn(c, c.polled(), c.duration(a[2], time.Nanosecond), shortTimeoutLimit)
	case sysEpollWait, unix.SYS_EPOLL_PWAIT:
		return o.waitOn(c, c.registered(), milliseconds(a[3]), shortTimerLimit)
	case unix.SYS_EPOLL_PWAIT2:
		return o.waitOn(c, c.registered(), c.duration(a[3], time.Nanosecond), shortTimerLimit)
	case unix.SYS_NANOSLEEP:
		return sleeping(c.duration(a[0], time.Nanosecond), shortTimerLimit)
	case unix.SYS_CLOCK_NANOSLEEP:
		if a[1]&unix.TIMER_ABSTIME != 0 {
			return sleeping(c.until(a[2], int32(a[0])), shortTimerLimit)
		}
		return sleeping(c.duration(a[2], time.Nanosecond), shortTimerLimit)
	case unix.SYS_RT_SIGTIMEDWAIT:
		return sleeping(c.duration(a[2], time.Nanosecond), shortTimerLimit)
	case unix.SYS_FUTEX:
		if timer := c.futexTimer(); timer < idleTimer {
			return sleeping(timer, shortTimerLimit)
		}
		return activity{}
	case unix.SYS_RT_SIGSUSPEND:
		// This is how timeout(1) waits.
		alarms, _ := c.thread.Read("../../timers")
		return activity{wakeable: len(alarms) > 0}
	case unix.SYS_WAIT4, unix.SYS_WAITID:
		return activity{}
	}
	return activity{wakeable: true}
}

// waitOn describes a wait for input on descriptors.
func (o *procObserver) waitOn(c *call, fds []int, timeout, limit time.Duration) activity {
	var wait activity
	for _, fd := range fds[:min(len(fds), mostWatched)] {
		switch info := c.thread.Stat(fd); info.Mode & unix.S_IFMT {
		case unix.S_IFCHR:
			wait.reading = wait.reading || info.Rdev == o.terminal || info.Rdev == ownTerminal
		case unix.S_IFSOCK:
			wait.wakeable = true
		}
	}
	if !wait.reading {
		limit = shortTimerLimit
	}
	wait.add(sleeping(timeout, limit))
	return wait
}

func sleeping(timer, limit time.Duration) activity {
	if timer > limit {
		return activity{timer: timer}
	}
	return activity{timer: timer, shortTimer: timer}
}

func milliseconds(argument uint64) time.Duration {
	return time.Duration(max(0, int32(argument))) * time.Millisecond
}

// memory returns bytes of the thread's, or zeros if it has ended.
func (c *call) memory(address uint64, size int) []byte {
	bytes := make([]byte, size)
	if file, err := os.Open(c.thread.Path("mem")); err == nil {
		_, _ = file.ReadAt(bytes, int64(address))
		_ = file.Close()
	}
	return bytes
}

// duration reads seconds and a fraction of the given unit. It returns 0 only for a null address.
func (c *call) duration(address uint64, unit time.Duration) time.Duration {
	if address == 0 {
		return 0
	}
	const mostSeconds = math.MaxInt64/uint64(time.Second) - 1
	bytes := c.memory(address, 16)
	seconds, fraction := min(binary.NativeEndian.Uint64(bytes), mostSeconds), binary.NativeEndian.Uint64(bytes[8:])
	return max(1, time.Duration(seconds)*time.Second+time.Duration(fraction)*unit)
}

// until is duration for a time on a clock.
func (c *call) until(address uint64, clock int32) time.Duration {
	if address == 0 {
		return 0
	}
	var now unix.Timespec
	_ = unix.ClockGettime(clock, &now) // with an unknown clock, the time counts as far off
	return max(1, c.duration(address, time.Nanosecond)-time.Duration(now.Nano()))
}

func (c *call) futexTimer() time.Duration {
	const command, wait, realtime = 0x7f, 0, 0x100 // from linux/futex.h
	operation, address := c.arguments[1], c.arguments[3]
	switch {
	case operation&command == wait:
		return c.duration(address, time.Nanosecond)
	case operation&realtime != 0:
		return c.until(address, unix.CLOCK_REALTIME)
	}
	return c.until(address, unix.CLOCK_MONOTONIC)
}

// selected returns the descriptors that a select waits to read.
func (c *call) selected() []int {
	count := int(min(c.arguments[0], mostWatched))
	set := c.memory(c.arguments[1], (count+7)/8)
	var fds []int
	for fd := range count {
		if set[fd/8]&(1<<(fd%8)) != 0 {
			fds = append(fds, fd)
		}
	}
	return fds
}

// polled is selected for a poll.
func (c *call) polled() []int {
	entries := make([]unix.PollFd, min(c.arguments[1], mostWatched))
	_, _ = binary.Decode(c.memory(c.arguments[0], binary.Size(entries)), binary.NativeEndian, entries) // the size is right
	var fds []int
	for _, entry := range entries {
		if entry.Events&unix.POLLIN != 0 {
			fds = append(fds, int(entry.Fd))
		}
	}
	return fds
}

// registered is selected for an epoll_wait.
func (c *call) registered() []int {
	text, _ := c.thread.Read("fdinfo/" + strconv.Itoa(int(c.arguments[0])))
	var fds []int
	for line := range strings.Lines(text) {
		var fd, events int
		if n, _ := fmt.Sscanf(line, "tfd: %d events: %x", &fd, &events); n == 2 && events&unix.EPOLLIN != 0 {
			fds = append(fds, fd)
		}
	}
	return fds
}
