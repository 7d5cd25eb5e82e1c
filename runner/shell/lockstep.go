package shell

import (
	"context"
	"errors"
	"fmt"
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
	spec      Spec
	driver    driver
	process   *process
	channel   *channel
	streams   Streams
	survivors survivors

	// jobPipe, once there is one, gets the output of each job that a final "&" starts.
	jobPipe    *fifo
	background Tail

	// afterClose holds what a Loan left to do once the shell has ended.
	afterClose []func()

	state state
	// ready is set once the shell was waited for, and stopped once it can take no more commands.
	ready, stopped bool
}

// Start is the Starter for transcripts.
func Start(spec Spec) (Session, error) {
	streams, err := newPipes(spec.Pool, spec.SplitStderr)
	if err != nil {
		return nil, err
	}
	return StartOn(spec, streams)
}

// StartOn is Start with other streams, such as a terminal. The session closes them, also if it fails to start.
func StartOn(spec Spec, streams Streams) (Session, error) {
	c, err := spec.Pool.takeChannel()
	if err != nil {
		streams.Close()
		return nil, err
	}
	s := &lockstep{spec: spec, driver: drivers[spec.Dialect], channel: c, streams: streams}
	if err := s.start(); err != nil {
		streams.Close()
		c.remove()
		return nil, fmt.Errorf("cannot start the shell: %w", err)
	}
	return s, nil
}

func (s *lockstep) start() error {
	orders, err := openFile(s.channel.ordersPath, unix.O_RDONLY)
	if err != nil {
		return err
	}
	defer closeAll(orders)
	spec := s.spec
	args := s.driver.launch(s.channel, &spec.Env)
	stdio, controlling := s.streams.Files()
	files := []uintptr{uintptr(stdio[0]), uintptr(stdio[1]), uintptr(stdio[2]), closed, closed, closed, closed, closed, closed, uintptr(orders)}
	s.survivors = newSurvivors()
	s.process, err = startProcess(spec, args, files, controlling)
	if err != nil {
		return err
	}
	s.survivors.setShell(s.process.pid, s.process.pid)
	_ = s.channel.order(orderRun) // the pipe is empty, and open at both ends
	return nil
}

func (s *lockstep) Alive() bool { return !s.stopped && !s.process.hasExited() }

func (s *lockstep) Run(ctx context.Context, request Request) Outcome {
	defer context.AfterFunc(ctx, s.process.wake)()
	if err := s.becomeReady(ctx); err != nil {
		s.stop()
		return Outcome{Err: err}
	}
	clock := startTimer(request.Timeout)
	outcome := s.run(ctx, clock, request)
	outcome.Duration = time.Since(clock.start)
	s.stopAfter(outcome.Err)
	return outcome
}

// stopAfter stops the shell after any error that it cannot go on from.
func (s *lockstep) stopAfter(err error) {
	_, isAssign := errors.AsType[assignError](err)
	harmless := isAssign || errors.Is(err, ErrCutShort)
	if err != nil && (s.stopped || !harmless) {
		s.stop()
	}
}

// becomeReady waits for the driver's first report, and runs the prelude.
func (s *lockstep) becomeReady(ctx context.Context) error {
	if s.ready {
		return nil
	}
	s.ready = true
	name := s.spec.Args[0]
	first := s.collect(Request{}, func() (report, error) {
		clock := startTimer(startupLimit)
		r, err := s.await(ctx, clock, versionVariables, s.streams)
		s.driver = s.driver.refine(r.variables)
		s.survivors.setShell(s.process.pid, r.shell)
		if err == nil {
			err = s.awaitFilters(ctx, clock) // a start-up file may have left processes
		}
		return r, err
	})
	switch {
	case first.Err != nil:
		return fmt.Errorf("the shell %s did not start: %w", name, first.Err)
	case s.stopped:
		message, _, _ := strings.Cut(strings.TrimSpace(first.Stderr+first.Output), "\n")
		return fmt.Errorf("the shell %s exited with status %d as it started: %.200s", name, first.Status, message)
	}
	s.background.Add(first.Output + first.Stderr)

	prelude := s.run(ctx, startTimer(startupLimit), Request{Code: s.spec.Prelude})
	if prelude.Err == nil && prelude.Status != 0 {
		return fmt.Errorf("the shell %s could not load shout's helpers: %.200s", name, prelude.Stderr+prelude.Output)
	}
	return prelude.Err
}

func (s *lockstep) run(ctx context.Context, clock timer, request Request) Outcome {
	if err := s.checkNames(request); err != nil {
		return Outcome{Err: err}
	}
	if request.Status != nil {
		s.state.status = *request.Status
	}
	if err := s.assign(ctx, clock, request.Assign); err != nil {
		return Outcome{Err: err}
	}
	var outcome Outcome
	if request.Code != "" {
		outcome = s.runCode(ctx, clock, request)
	}
	// The code's own report has the variables, unless there was no code or it had a syntax error.
	if len(request.Read) > 0 && outcome.Variables == nil && outcome.Err == nil && !s.stopped {
		r, err := s.aside(ctx, clock, "", request.Read)
		outcome.Variables = r.variables
		outcome.Err = err
	}
	if outcome.Err != nil {
		outcome.Variables = nil
	}
	return outcome
}

// runCode runs a request's code, in two turns if it ends in a job.
func (s *lockstep) runCode(ctx context.Context, clock timer, request Request) Outcome {
	if err := s.leaveSharedStreams(ctx, clock); err != nil {
		return Outcome{Err: err}
	}
	before := s.state
	flavor := s.spec.Dialect.Flavor
	t := turn{before: s.spec.BeforeEach, code: request.Code, read: request.Read, mayFail: request.KeepStatus}
	outcome := s.collect(request, func() (report, error) {
		t.shape = shellscan.Inspect(flavor, t.code)
		if t.shape.Background {
			return s.runWithJobs(ctx, clock, t)
		}
		return s.runForeground(ctx, clock, t)
	})
	if request.KeepStatus {
		s.state = before
	}
	return outcome
}

// collect returns the outcome of some turns, with what the streams got meanwhile.
func (s *lockstep) collect(request Request, turns func() (report, error)) Outcome {
	if err := s.streams.Begin(s.survivors.shell, request); err != nil {
		return Outcome{Err: err}
	}
	r, err := turns()
	outcome := Outcome{Status: r.state.status, Variables: r.variables, Err: err}
	s.streams.End(&outcome)
	return outcome
}

// stop ends the shell and its processes.
func (s *lockstep) stop() {
	s.stopped = true
	_ = s.channel.order(orderExit) // for a shell that outlives TERM
	s.process.endAll(s.drain)
	s.survivors.ever = true
}

func (s *lockstep) drain() {
	s.streams.Drain()
	if s.jobPipe != nil {
		s.background.readFrom(s.jobPipe.reader)
	}
}

func (s *lockstep) Close() Remains {
	s.exit()
	s.survivors.findNew()
	if s.process.hasExited() && !s.survivors.ever {
		s.spec.Pool.giveChannel(s.channel)
	} else {
		s.process.endAll(s.drain)
		s.channel.remove()
	}
	s.drain()
	if s.jobPipe != nil {
		s.spec.Pool.giveFIFO(s.jobPipe, &s.background)
	}
	s.background.Add(s.streams.Close())
	for _, cleanUp := range s.afterClose {
		cleanUp()
	}
	return Remains{Background: s.background.String(), Status: s.process.release()}
}

// exit asks the shell to exit, so that it runs its EXIT trap, which TERM would skip.
func (s *lockstep) exit() {
	if !s.ready || s.stopped {
		return
	}
	if err := s.channel.order(orderExit); err != nil {
		return
	}
	clock := startTimer(exitGrace)
	for !s.process.hasExited() {
		if _, err := s.wait(context.Background(), clock, 0, s.streams); err != nil {
			return
		}
		s.streams.Drain()
	}
}
