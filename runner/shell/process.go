package shell

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// exitGrace is how long a shell that was asked to exit may spend in its EXIT trap.
	exitGrace = time.Second
	// termGrace is how long processes get between TERM and KILL.
	termGrace = 500 * time.Millisecond
	// closed, in a list of descriptors for a new process, leaves that one closed.
	closed = ^uintptr(0)
)

// process is a shell that leads a session of its own. That takes away the
// terminal, and marks all its descendants, whatever process groups they join.
type process struct {
	pid    int
	exited chan struct{}
	status int // valid once exited is closed

	// The alarm is a pipe that ends a poll when the shell exits or the caller gives up.
	alarm    int
	alarmMu  sync.Mutex
	alarmEnd int
}

func startProcess(spec Spec, args []string, files []uintptr) (*process, error) {
	r, w, err := newPipe()
	if err != nil {
		return nil, err
	}
	p := &process{exited: make(chan struct{}), alarm: r, alarmEnd: w}
	// os/exec would add a goroutine, a pidfd and a trial fork, and none is needed.
	p.pid, err = syscall.ForkExec(spec.Program, slices.Concat(spec.Args, args),
		&syscall.ProcAttr{Dir: spec.Dir, Env: spec.Env, Files: files, Sys: &syscall.SysProcAttr{Setsid: true}})
	if err != nil {
		closeAll(r, w)
		return nil, fmt.Errorf("%s: %w", spec.Program, err)
	}
	go p.reap()
	return p, nil
}

func (p *process) reap() {
	var status unix.WaitStatus
	for {
		if _, err := unix.Wait4(p.pid, &status, 0, nil); !errors.Is(err, unix.EINTR) {
			break
		}
	}
	if p.status = status.ExitStatus(); status.Signaled() {
		p.status = 128 + int(status.Signal())
	}
	close(p.exited)
	p.ring()
}

func (p *process) ring() {
	p.alarmMu.Lock()
	defer p.alarmMu.Unlock()
	if p.alarmEnd >= 0 {
		_, _ = unix.Write(p.alarmEnd, []byte{0}) // a full pipe is ringing already
	}
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// wait sleeps until one of fds is readable or the shell exits. It returns an
// error when ctx is done or the time is up, and may also wake for no reason.
func (p *process) wait(ctx context.Context, clock timer, fds []unix.PollFd) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	milliseconds := -1
	if clock.limit > 0 {
		left := clock.limit - time.Since(clock.start)
		if left <= 0 {
			return TimeoutError(clock.limit)
		}
		milliseconds = int(min(left, time.Hour)/time.Millisecond) + 1
	}
	all := append(fds, unix.PollFd{Fd: int32(p.alarm), Events: unix.POLLIN}) //nolint:gocritic // the caller's slice must not grow
	if _, err := unix.Poll(all, milliseconds); err != nil && !errors.Is(err, unix.EINTR) {
		return err
	}
	copy(fds, all)
	if all[len(fds)].Revents != 0 {
		_, _ = unix.Read(p.alarm, make([]byte, 16))
	}
	return nil
}

type timer struct {
	start time.Time
	limit time.Duration
}

func startTimer(limit time.Duration) timer { return timer{time.Now(), limit} }

// members returns the live processes of the shell's session.
func (p *process) members() []int {
	// Once the shell is reaped, a process with its id leads someone else's session.
	if p.hasExited() && !errors.Is(unix.Kill(p.pid, 0), unix.ESRCH) {
		return nil
	}
	return slices.DeleteFunc(allProcesses(), func(pid int) bool {
		session, err := unix.Getsid(pid)
		return err != nil || session != p.pid || isZombie(pid)
	})
}

// endAll sends TERM to every process of the session, and KILL to those that
// linger. It calls drain meanwhile, so that none is stuck on a full pipe.
func (p *process) endAll(drain func()) {
	signal := func(members []int, signal unix.Signal) {
		// The shell's group at one stroke, so that it cannot go on to its next command.
		_ = unix.Kill(-p.pid, signal)
		for _, pid := range members {
			if group, err := unix.Getpgid(pid); err == nil && group != p.pid {
				_ = unix.Kill(pid, signal)
			}
		}
	}
	start, pause := time.Now(), 100*time.Microsecond
	members := p.members()
	if len(members) > 0 {
		signal(members, unix.SIGTERM)
		signal(members, unix.SIGCONT)
	}
	// A process of another user's, or one stuck in the kernel, cannot be ended.
	for ; len(members) > 0 && time.Since(start) < 4*termGrace; members = p.members() {
		if time.Since(start) > termGrace {
			signal(members, unix.SIGKILL)
		}
		drain()
		time.Sleep(pause)
		pause = min(2*pause, 20*time.Millisecond)
	}
	if len(members) == 0 {
		<-p.exited
	}
}

// release frees the process's descriptors, and returns the shell's status.
func (p *process) release() int {
	p.alarmMu.Lock()
	defer p.alarmMu.Unlock()
	closeAll(p.alarm, p.alarmEnd)
	p.alarmEnd = -1
	if !p.hasExited() {
		return -1
	}
	return p.status
}

func closeAll(fds ...int) {
	for _, fd := range fds {
		if fd >= 0 {
			_ = unix.Close(fd) // none holds data that is still wanted
		}
	}
}
