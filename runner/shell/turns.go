package shell

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// runForeground runs a turn, and waits for the filters that it leaves.
func (s *lockstep) runForeground(ctx context.Context, clock timer, t turn) (report, error) {
	r, err := s.runCommand(ctx, clock, t, s.streams)
	if err != nil && !errors.Is(err, ErrCutShort) {
		return r, err
	}
	waitErr := s.awaitFilters(ctx, clock)
	if waitErr != nil {
		return r, waitErr
	}
	return r, err
}

// runCommand runs a turn of the user's code, in the state that the last one left.
func (s *lockstep) runCommand(ctx context.Context, clock timer, t turn, pumper Pumper) (report, error) {
	t.state = s.state
	if err := s.send(ctx, t); err != nil {
		return report{}, err
	}
	r, err := s.await(ctx, clock, t.read, pumper)
	if err != nil || s.stopped {
		return r, err
	}
	// zsh meets a syntax error before it runs the line that turns tracing on again.
	if !r.finished && r.state.status != 0 && strings.Contains(s.state.flags, "x") {
		r.state.flags += "x"
	}
	s.state = r.state
	// A syntax error also keeps code from its end, but its status says so.
	if !r.finished && r.state.status == 0 && !t.shape.Open {
		return r, ErrCutShort
	}
	return r, nil
}

// aside runs a turn of shout's own, which prints nothing and leaves the state alone.
func (s *lockstep) aside(ctx context.Context, clock timer, code string, read []string) (report, error) {
	t := turn{code: code, read: read, mayFail: true}
	if err := s.send(ctx, t); err != nil {
		return report{}, err
	}
	r, err := s.await(ctx, clock, read, nil)
	if err == nil && s.stopped {
		err = s.errEnded()
	}
	return r, err
}

func (s *lockstep) errEnded() error {
	return fmt.Errorf("the shell ended with status %d before this command", s.process.status)
}

func (s *lockstep) send(ctx context.Context, t turn) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.process.hasExited() {
		return s.errEnded()
	}
	if err := s.channel.run(s.driver.wrap(t)); err != nil {
		return fmt.Errorf("cannot pass the command to the shell: %w", err)
	}
	return nil
}

// await waits until the driver reports or the shell exits. pumper may be nil.
func (s *lockstep) await(ctx context.Context, clock timer, read []string, pumper Pumper) (report, error) {
	for {
		exited := s.process.hasExited()
		hasReport := exited
		if !exited {
			var err error
			hasReport, err = s.wait(ctx, clock, 0, pumper)
			if err != nil {
				return report{}, err
			}
		}
		if hasReport {
			text, whole := s.channel.receive()
			if whole {
				r, err := parseReport(text, read)
				s.stopped = s.stopped || err != nil
				return r, err
			}
		}
		if exited {
			s.stopped = true
			return report{state: state{status: s.process.status}}, nil
		}
		if pumper != nil {
			if err := pumper.Pump(); err != nil {
				return report{}, err
			}
		}
	}
}

// wait sleeps until the driver writes, the shell exits, or within has passed, unless that is 0.
// It also wakes for what pumper watches, if that is not nil. It keeps the jobs' pipe from filling.
func (s *lockstep) wait(ctx context.Context, clock timer, within time.Duration, pumper Pumper) (hasReport bool, err error) {
	fds := []unix.PollFd{readable(s.channel.reports)}
	if s.jobPipe != nil {
		fds = append(fds, readable(s.jobPipe.reader))
	}
	if pumper != nil {
		var due time.Duration
		fds, due = pumper.Watch(fds)
		if within == 0 || due > 0 && due < within {
			within = due
		}
	}
	if err := s.process.wait(ctx, clock, fds, within); err != nil {
		return false, err
	}
	if s.jobPipe != nil && fds[1].Revents != 0 {
		s.background.readFrom(s.jobPipe.reader)
	}
	return fds[0].Revents != 0, nil
}

// awaitFilters waits until each filter has ended or is waiting for more input.
func (s *lockstep) awaitFilters(ctx context.Context, clock timer) error {
	s.survivors.watch.Mark()
	s.survivors.findNew()
	if !s.survivors.needsLook() {
		return nil
	}
	streams := s.streamFiles()[1:]
	start := time.Now()
	for pause := shortestPause; ; pause = min(2*pause, longestPause) {
		// A filter that is stuck on a full pipe would seem to be waiting.
		if err := s.streams.Pump(); err != nil {
			return err
		}
		busy := s.survivors.look(streams, time.Since(start))
		if busy == "" {
			return nil
		}
		// Output ends a wait early, and needs no new look.
		for due := time.Now().Add(pause); time.Until(due) > 0; {
			_, err := s.wait(ctx, clock, max(time.Until(due), 1), s.streams)
			if _, timedOut := errors.AsType[TimeoutError](err); timedOut {
				return fmt.Errorf(`%w waiting for %s, which outlived the command and reads a pipe; if it is a job, start it with "</dev/null"`, err, busy)
			}
			if err == nil {
				err = s.streams.Pump()
			}
			if err != nil {
				return err
			}
		}
	}
}
