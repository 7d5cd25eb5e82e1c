package shell

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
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
	// watched is kept from one wait to the next.
	watched []unix.PollFd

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

// assignError is the Err of a request with a variable that could not be set.
type assignError struct {
	name  string
	cause error
}

func (e assignError) Error() string { return fmt.Sprintf("cannot set %s: %v", e.name, e.cause) }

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

// checkNames keeps anything but a variable's name out of the code that reads or assigns it.
func (s *lockstep) checkNames(request Request) error {
	for _, name := range slices.AppendSeq(slices.Clip(request.Read), maps.Keys(request.Assign)) {
		if !s.driver.isName(name) {
			return assignError{name, errors.New("it is not a variable's name")}
		}
	}
	return nil
}

func (s *lockstep) assign(ctx context.Context, clock timer, values map[string]string) error {
	for name, value := range values {
		code, err := s.driver.assign(name, value)
		if err != nil {
			return assignError{name, err}
		}
		r, err := s.aside(ctx, clock, code, nil)
		if err != nil {
			return err
		}
		if r.state.status != 0 {
			return assignError{name, errors.New("the variable is read-only")}
		}
	}
	return nil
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

// runForeground runs a turn, and waits for the filters that it leaves.
func (s *lockstep) runForeground(ctx context.Context, clock timer, t turn) (report, error) {
	r, err := s.runCommand(ctx, clock, t, s.streams)
	if err != nil && !errors.Is(err, ErrCutShort) {
		return r, err
	}
	if err := s.awaitFilters(ctx, clock); err != nil {
		return r, err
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
			if hasReport, err = s.wait(ctx, clock, 0, pumper); err != nil {
				return report{}, err
			}
		}
		if hasReport {
			if text, whole := s.channel.receive(); whole {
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
	fds := s.watched[:0]
	fds = append(fds, readable(s.channel.reports))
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
	s.watched = slices.Grow(fds, 1) // with room for the process's own
	if err := s.process.wait(ctx, clock, s.watched, within); err != nil {
		return false, err
	}
	if s.jobPipe != nil && s.watched[1].Revents != 0 {
		s.background.readFrom(s.jobPipe.reader)
	}
	return s.watched[0].Revents != 0, nil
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
	if s.process.hasExited() && !s.survivors.everLeft() {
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
	if !s.ready || s.stopped || s.channel.order(orderExit) != nil {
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
