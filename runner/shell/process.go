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

	"shout/runner/proc"
)

const (
	// exitGrace is how long a shell that was asked to exit may spend in its EXIT trap.
	exitGrace = time.Second
	// closed, in a list of descriptors for a new process, leaves that one closed.
	closed = ^uintptr(0)
)

// process is a shell that leads a session of its own. That takes away the user's
// terminal, and marks all its descendants, whatever process groups they join.
type process struct {
	pid    int
	pool   *Pool
	exited chan struct{}
	status int // valid once exited is closed

	// quickWaits is how many waits in a row have been short.
	quickWaits int

	// The alarm is a pipe that ends a wait when the shell exits or the caller gives up.
	alarmMu                  sync.Mutex
	alarmReader, alarmWriter int
}

// startProcess starts the shell with more arguments. If controlling is set, the first of files becomes its terminal.
func startProcess(spec Spec, args []string, files []uintptr, controlling bool) (*process, error) {
	reader, writer, err := newPipe()
	if err != nil {
		return nil, err
	}
	if err := unix.SetNonblock(reader, true); err != nil {
		closeAll(reader, writer)
		return nil, err
	}
	p := &process{pool: spec.Pool, exited: make(chan struct{}), alarmReader: reader, alarmWriter: writer}
	// os/exec takes only *os.File, and these descriptors must stay out of Go's poller.
	p.pid, err = syscall.ForkExec(spec.Program, slices.Concat(spec.Args, args), &syscall.ProcAttr{
		Dir:   spec.Dir,
		Env:   spec.Env,
		Files: files,
		Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: controlling},
	})
	if err != nil {
		closeAll(reader, writer)
		return nil, fmt.Errorf("%s: %w", spec.Program, err)
	}
	go func() {
		p.status = reap(p.pid)
		close(p.exited)
		p.wake()
	}()
	if err := p.pool.Watch(p.pid); err != nil {
		p.endAll(func() {})
		p.release()
		return nil, err
	}
	return p, nil
}

// reap waits for a child to end, and returns its status as a shell would give it.
func reap(pid int) int {
	var status unix.WaitStatus
	for {
		_, err := unix.Wait4(pid, &status, 0, nil)
		if !errors.Is(err, unix.EINTR) {
			break
		}
	}
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// wake ends a wait. Any goroutine may call it.
func (p *process) wake() {
	p.alarmMu.Lock()
	defer p.alarmMu.Unlock()
	if p.alarmWriter >= 0 {
		_, _ = unix.Write(p.alarmWriter, []byte{0}) // it fails only once nobody waits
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

// timer is the time that a command has. A limit of 0 is none.
type timer struct {
	start time.Time
	limit time.Duration
}

func startTimer(limit time.Duration) timer { return timer{time.Now(), limit} }

// wait sleeps until one of fds is ready, the shell exits, or within has passed, unless that is 0.
// It returns an error when ctx is done or the time is up, and may also wake for no reason.
func (p *process) wait(ctx context.Context, clock timer, fds []unix.PollFd, within time.Duration) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	longest := time.Hour
	if within > 0 {
		longest = within
	}
	if clock.limit > 0 {
		left := clock.limit - time.Since(clock.start)
		if left <= 0 {
			return TimeoutError(clock.limit)
		}
		longest = min(longest, left)
	}
	all := append(fds, readable(p.alarmReader)) //nolint:gocritic // the caller's slice must not grow
	if err := p.poll(all, longest); err != nil && !errors.Is(err, unix.EINTR) {
		return err
	}
	copy(fds, all)
	if all[len(fds)].Revents != 0 {
		_, _ = unix.Read(p.alarmReader, make([]byte, 16))
	}
	return nil
}

// poll stays awake while the shell keeps answering at once, as it does for builtins. That takes a quarter off 10,000 of them.
func (p *process) poll(fds []unix.PollFd, longest time.Duration) error {
	const quick, streak = 100 * time.Microsecond, 8
	start := time.Now()
	var err error
	if p.quickWaits < streak || !spin(fds, min(quick, longest)) {
		err = poll(fds, longest)
	}
	p.quickWaits++
	if time.Since(start) > 2*quick {
		p.quickWaits = 0
	}
	return err
}

// endAll ends every process of the session. It calls drain meanwhile, so that none is stuck on a full pipe.
func (p *process) endAll(drain func()) {
	// Once the shell is reaped, a process with its id leads someone else's session.
	if p.hasExited() && !errors.Is(unix.Kill(p.pid, 0), unix.ESRCH) {
		return
	}
	allEnded := proc.End(p.pid, drain)
	if allEnded {
		<-p.exited
	}
}

// release frees what the process took, and returns the shell's status.
func (p *process) release() int {
	p.pool.Unwatch(p.pid)
	p.alarmMu.Lock()
	defer p.alarmMu.Unlock()
	closeAll(p.alarmReader, p.alarmWriter)
	p.alarmWriter = -1
	if !p.hasExited() {
		return -1
	}
	return p.status
}
