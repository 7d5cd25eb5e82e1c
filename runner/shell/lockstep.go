package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"shout/parser/shellscan"
)

// startupLimit is how long a shell may take to become ready. It is apart from
// the commands' timeout, which may be shorter than PowerShell's start.
const startupLimit = 30 * time.Second

// lockstep is a session in which the shell gets each command only after the one
// before it is judged. Statuses have a channel of their own, so output needs no markers.
type lockstep struct {
	Spec
	*process
	*conduit
	control int // our end of the shell's descriptor 9

	output, reports buffer
	background      background
	forks           forkWatch

	ready, stopped bool
	// pipeShared is set while a process that outlived its command may hold the pipe.
	pipeShared, everShared bool
	lastStatus             int
	flags                  string
}

// Start is the Starter for transcripts.
func Start(spec Spec) (Session, error) {
	c, err := spec.Pool.take()
	if err != nil {
		return nil, err
	}
	s := &lockstep{Spec: spec, conduit: c, control: -1}
	if err := s.start(); err != nil {
		closeAll(s.control)
		c.remove()
		return nil, fmt.Errorf("cannot start the shell: %w", err)
	}
	return s, nil
}

func (s *lockstep) start() error {
	null, err := unix.Open(os.DevNull, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer closeAll(null)
	ours, theirs, err := newSocketPair()
	if err != nil {
		return err
	}
	defer closeAll(theirs)
	s.control = ours
	if _, err := unix.FcntlInt(uintptr(ours), unix.F_SETFL, unix.O_NONBLOCK); err != nil {
		return err
	}
	spec := s.Spec
	args := drivers[s.Dialect].launch(s.scriptPath(), &spec.Env)
	out := uintptr(s.pipe.w)
	s.process, err = startProcess(spec, args, []uintptr{uintptr(null), out, out, closed, closed, closed, closed, closed, closed, uintptr(theirs)})
	if err == nil {
		s.forks = forkWatch{shell: s.pid, seen: s.pid}
	}
	return err
}

func (s *lockstep) Alive() bool { return !s.stopped && !s.hasExited() }

func (s *lockstep) Run(ctx context.Context, request Request) Outcome {
	code := request.Code
	defer context.AfterFunc(ctx, s.ring)()
	if err := s.becomeReady(ctx); err != nil {
		return s.stop(err)
	}
	clock := startTimer(request.Timeout)
	t := turn{code: code, before: s.BeforeEach, shape: shellscan.Inspect(s.Dialect.Flavor, code), status: s.lastStatus, flags: s.flags}
	if s.pipeShared && drivers[s.Dialect].movesOutput {
		pipe, err := s.newPipe()
		if err != nil {
			return s.stop(err)
		}
		old := s.pipe
		s.pipe, s.background.pipes, t.oldPipe, t.newPipe = pipe, append(s.background.pipes, old), old.path, pipe.path
		defer s.background.drain()
		defer old.letGo()
	}
	var outcome Outcome
	if err := s.send(ctx, t); err != nil {
		outcome = s.stop(err)
	} else if outcome = s.await(ctx, clock); t.shape.Background && outcome.Err == nil {
		s.background.add(outcome.Output)
		outcome.Output = ""
	}
	outcome.Duration = time.Since(clock.start)
	return outcome
}

// becomeReady waits for the driver's first report.
func (s *lockstep) becomeReady(ctx context.Context) error {
	if s.ready {
		return nil
	}
	s.ready = true
	first := s.await(ctx, startTimer(startupLimit))
	switch {
	case first.Err != nil:
		return fmt.Errorf("the shell %s did not start: %w", s.Args[0], first.Err)
	case s.stopped:
		message, _, _ := strings.Cut(strings.TrimSpace(first.Output), "\n")
		return fmt.Errorf("the shell %s exited with status %d as it started: %.200s", s.Args[0], first.Status, message)
	}
	if s.background.add(first.Output); s.Prelude == "" {
		return nil
	}
	prelude := s.Run(ctx, Request{Code: s.Prelude, Timeout: startupLimit})
	if prelude.Err == nil && prelude.Status != 0 {
		return fmt.Errorf("the shell %s could not load shout's helpers: %.200s", s.Args[0], prelude.Output)
	}
	return prelude.Err
}

func (s *lockstep) send(ctx context.Context, t turn) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.hasExited() {
		return fmt.Errorf("the shell ended with status %d before this command", s.status)
	}
	err := s.write(drivers[s.Dialect].wrap(t))
	if err == nil {
		_, err = unix.Write(s.control, []byte{'\n'})
	}
	if err != nil {
		return fmt.Errorf("cannot pass the command to the shell: %w", err)
	}
	return nil
}

// await collects output until the driver reports or the shell exits.
func (s *lockstep) await(ctx context.Context, clock timer) Outcome {
	control := int32(s.control)
	for fds := make([]unix.PollFd, 0, 3+len(s.background.pipes)); ; {
		fds = append(fds[:0], unix.PollFd{Fd: control, Events: unix.POLLIN}, unix.PollFd{Fd: int32(s.pipe.r), Events: unix.POLLIN})
		for _, f := range s.background.pipes {
			fds = append(fds, unix.PollFd{Fd: int32(f.r), Events: unix.POLLIN})
		}
		exited := s.hasExited()
		if !exited {
			if err := s.wait(ctx, clock, fds); err != nil {
				return s.stop(err)
			}
		}
		if (exited || fds[0].Revents != 0) && s.reports.readFrom(s.control) {
			control = -1 // "exec" closed it, and the program runs on
		}
		reported, err := s.readReport()
		if err != nil {
			return s.stop(err)
		}
		if !reported && exited {
			s.lastStatus, s.stopped = s.status, true
		}
		if reported || exited {
			// Before the last read: a process that is gone by now has written all it will.
			s.pipeShared = s.forks.survivors(s.pipe.r)
			s.everShared = s.everShared || s.pipeShared
		}
		if reported || exited || fds[1].Revents != 0 {
			s.output.readFrom(s.pipe.r)
		}
		switch {
		case len(s.output.bytes) > MaxOutput:
			return s.stop(ErrOverflow)
		case reported || exited:
			return Outcome{Output: s.output.take(), Status: s.lastStatus}
		case slices.ContainsFunc(fds[2:], func(fd unix.PollFd) bool { return fd.Revents != 0 }):
			s.background.drain()
		}
	}
}

// readReport takes the driver's report, if a whole one has come.
func (s *lockstep) readReport() (reported bool, err error) {
	pending := bytes.TrimLeft(s.reports.bytes, "\n")
	if !bytes.HasSuffix(pending, []byte{'\n'}) {
		return false, nil
	}
	saved, rest, _ := strings.Cut(strings.TrimSpace(s.reports.take()), " ")
	plain, flags, _ := strings.Cut(rest, " ")
	if saved == "-" {
		// A syntax error may have come before "set -x" was restored.
		if saved = plain; plain != "0" && strings.Contains(s.flags, "x") {
			flags += "x"
		}
	}
	s.flags = flags
	if s.lastStatus, err = strconv.Atoi(saved); err != nil {
		return false, errors.New("the shell did not report a status; descriptor 9 and the variable __shout are reserved")
	}
	s.lastStatus &= 0xff // a function can return more
	return true, nil
}

// stop ends the shell and its processes, and returns the output so far.
func (s *lockstep) stop(cause error) Outcome {
	s.output.readFrom(s.pipe.r)
	outcome := Outcome{Output: s.output.take(), Err: cause}
	s.stopped, s.everShared = true, true
	_ = unix.Shutdown(s.control, unix.SHUT_RDWR) // a shell that outlives TERM then takes no more commands
	s.endAll(s.drain)
	return outcome
}

func (s *lockstep) drain() {
	s.background.readFrom(s.pipe.r)
	s.background.trim()
	s.background.drain()
}

func (s *lockstep) Close() Remains {
	// Asked to exit, the shell runs its EXIT trap, which TERM would skip.
	if s.ready && !s.stopped && s.send(context.Background(), turn{code: drivers[s.Dialect].exit, shape: shellscan.Shape{Open: true}}) == nil {
		s.background.add(s.await(context.Background(), startTimer(exitGrace)).Output)
	}
	if s.hasExited() && s.stopped && !s.everShared {
		s.Pool.give(s.conduit)
	} else {
		s.endAll(s.drain)
		s.drain()
		for _, f := range s.background.pipes {
			f.remove()
		}
		s.remove()
	}
	closeAll(s.control)
	return Remains{Background: s.background.take(), Status: s.release()}
}
