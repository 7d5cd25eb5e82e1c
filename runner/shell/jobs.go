package shell

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"shout/parser/shellscan"
	"shout/runner/proc"
)

// What a job prints belongs to no command, so a job and the shell must not share their streams.
// The job of a final "&" is known before it starts, and gets a pipe of its own. Any other is
// found only afterwards, and then the shell moves to new streams.

// bashTerminal is the descriptor on which bash keeps a copy of its first stderr, for job control.
const bashTerminal = 255

// runWithJobs runs code that ends in "&": first whatever comes before the job, and then the job.
func (s *lockstep) runWithJobs(ctx context.Context, clock timer, t turn) (report, error) {
	flavor := s.spec.Dialect.Flavor
	foreground, jobs := shellscan.SplitJobs(flavor, t.code)
	if shape := shellscan.Inspect(flavor, foreground); !shape.Empty {
		r, err := s.runForeground(ctx, clock, turn{before: t.before, code: foreground, shape: shape, mayFail: t.mayFail})
		if err != nil || s.stopped || !r.finished {
			return r, err
		}
		t.before = ""
	}

	var err error
	t.code = jobs
	t.redirections, err = s.jobRedirections(ctx, clock)
	if err != nil {
		return report{}, err
	}
	r, err := s.runCommand(ctx, clock, t, s.streams)
	s.survivors.addJobs()
	return r, err
}

// jobRedirections returns what gives a job the jobs' pipe in place of the streams.
func (s *lockstep) jobRedirections(ctx context.Context, clock timer) ([]redirection, error) {
	held, err := s.shellDescriptors(ctx, clock)
	if errors.Is(err, errHidden) {
		return nil, nil
	}
	if err == nil && s.jobPipe == nil {
		s.jobPipe, err = s.spec.Pool.takeFIFO()
	}
	if err != nil {
		return nil, err
	}
	files := s.streamFiles()
	var redirections []redirection
	for _, d := range held {
		// While it waits, the shell keeps its standard input above 9. On a terminal, that is one of the streams.
		isSavedInput := d.Number > 9 && d.File == files[0]
		switch {
		case !slices.Contains(files[1:], d.File) || isSavedInput:
		case s.driver.canRedirect(d.Number):
			redirections = append(redirections, redirection{descriptor: d.Number, path: s.jobPipe.path})
		default:
			s.survivors.shareStreams = true
		}
	}
	return redirections, nil
}

// leaveSharedStreams moves the shell to new streams, if a job holds the present ones. The shell
// stays if one of its filters writes to them, since the filter cannot move and its output would be lost.
// The job's output then counts for later commands.
func (s *lockstep) leaveSharedStreams(ctx context.Context, clock timer) error {
	if !s.survivors.shareStreams {
		return nil
	}
	old := s.streamFiles()[1:]
	if s.survivors.filterHolds(old) {
		return nil
	}
	s.survivors.shareStreams = false
	held, err := s.shellDescriptors(ctx, clock)
	if errors.Is(err, errHidden) {
		return nil
	}
	if err != nil {
		return err
	}
	paths, err := s.streams.Renew()
	if err != nil || len(paths) == 0 {
		return err
	}

	var moves []string
	for _, d := range held {
		if i := slices.Index(old, d.File); i >= 0 {
			moves = append(moves, s.driver.move(redirection{descriptor: d.Number, path: paths[i]}))
		}
	}
	if _, err := s.aside(ctx, clock, strings.Join(moves, "\n"), nil); err != nil {
		return err
	}
	held, err = s.shellDescriptors(ctx, clock)
	for _, d := range held {
		if slices.Contains(old, d.File) {
			return fmt.Errorf("cannot keep the shell's descriptor %d apart from a background job's output", d.Number)
		}
	}
	return err
}

// streamFiles returns what the shell's descriptors 0, 1 and 2 are, unless it has redirected them.
func (s *lockstep) streamFiles() []proc.File {
	stdio, _ := s.streams.Files()
	files := make([]proc.File, len(stdio))
	for i, fd := range stdio {
		files[i] = proc.FileOf(fd)
	}
	return files
}

// errHidden is for a shell whose descriptors the system does not show, such as another user's.
var errHidden = errors.New("the shell's descriptors are hidden")

// shellDescriptors returns what the shell has open between commands, less its standard input. The
// system is asked, because the shell could test only some of them, and on macOS not reliably.
func (s *lockstep) shellDescriptors(ctx context.Context, clock timer) ([]proc.Descriptor, error) {
	if !s.survivors.knowsShell {
		return nil, errHidden
	}
	shell := s.survivors.shell
	orders := proc.FileOf(s.channel.orders)
	for pause := shortestPause; ; pause = min(2*pause, longestPause) {
		// Just after a report, the driver's own redirections are still in place.
		stdin, isShown := proc.Describe(shell, 0)
		atRest := stdin.File == orders || !s.driver.waitsOnStdin()
		// Until then, a list is needed only to tell a hidden shell from one without a standard input.
		if atRest || !isShown {
			held, err := proc.Descriptors(shell)
			if err != nil || len(held) == 0 {
				return nil, errHidden
			}
			if atRest {
				return slices.DeleteFunc(held, func(d proc.Descriptor) bool { return d.Number == 0 || d.Number == bashTerminal }), nil
			}
		}
		if _, err := s.wait(ctx, clock, pause, nil); err != nil {
			return nil, err
		}
	}
}

// The system does not announce what a process does, so shout looks again after pauses that grow.
const (
	shortestPause = 50 * time.Microsecond
	longestPause  = 10 * time.Millisecond
)
