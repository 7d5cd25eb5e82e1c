// Package runner runs files and tells what happens as a stream of events.
//
// It knows nothing of LSP or terminals, nor whether a text came from a disk or a buffer.
package runner

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"shout/project/config"
	"shout/project/discover"
	"shout/project/source"
	"shout/runner/event"
	"shout/runner/sandbox"
	"shout/runner/shell"
)

// lookahead is how many files get their directory and shell before their turn.
// Starting a shell takes longer than most commands.
const lookahead = 3

// Options say how to run.
type Options struct {
	*config.Settings
	Files *source.Files
	// Section, if set, selects the commands whose heading path contains it.
	Section string
	// Update rewrites the files on disk.
	Update   bool
	Keep     bool
	FailFast bool
	NoSkip   bool
	// AllowEmpty makes it no error if no test is selected.
	AllowEmpty bool
}

// suite is one call of Run.
type suite struct {
	Options
	area     *sandbox.Area
	ports    sandbox.Ports
	pool     shell.Pool
	shells   sync.Map
	cleaning sync.WaitGroup
	removing sync.Mutex
	failed   atomic.Bool
	started  atomic.Int64

	mu      sync.Mutex
	consume func(event.Event)
	summary event.Summary
}

// Run runs the targets, and returns once every process and directory is gone.
// It calls consume with one event at a time. The error is for a run with no test in it.
func Run(ctx context.Context, targets []discover.Target, options Options, consume func(event.Event)) (*event.Summary, error) {
	start := time.Now()
	s := &suite{Options: options, area: sandbox.NewArea(), ports: sandbox.Ports{From: options.PortFrom}, consume: consume}
	s.pool.Scratch = s.area.NewScratch
	workers, ahead := fitDescriptors(min(s.Jobs(), len(targets)))

	// Taking a job and announcing it are one step, so files start in order.
	var turn sync.Mutex
	jobs := make(chan *job, ahead)
	var working sync.WaitGroup
	for range workers {
		working.Go(func() {
			for {
				turn.Lock()
				j, ok := <-jobs
				if !ok {
					turn.Unlock()
					return
				}
				fileCtx, stop := context.WithCancel(ctx)
				begun := j.begin(ctx, stop)
				turn.Unlock()
				if begun {
					j.run(fileCtx)
				}
				stop()
				j.release()
			}
		})
	}
	for i, target := range targets {
		if s.stopping(ctx) {
			break
		}
		jobs <- s.prepare(i, target, ahead > 0)
	}
	close(jobs)
	working.Wait()
	s.pool.Close()
	s.cleaning.Wait()
	if err := s.area.Close(s.Keep); err != nil {
		s.emit(&event.Warning{Message: "cannot clean up: " + err.Error()})
	}

	s.summary.Duration, s.summary.Interrupted = time.Since(start), ctx.Err() != nil
	s.summary.Unstarted = len(targets) - int(s.started.Load())
	if s.summary.Counts == (event.Summary{}).Counts && !s.summary.Interrupted && !s.AllowEmpty {
		return nil, errors.New("nothing to run: no command is selected")
	}
	s.emit(&s.summary)
	return &s.summary, nil
}

// fitDescriptors returns how many files can run, and wait their turn, within the limit on open files.
func fitDescriptors(wanted int) (workers, ahead int) {
	const reserved, perFile = 24, 16
	room := wanted + lookahead + 1
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil && limit.Cur < uint64(reserved+room*perFile) {
		return max(1, min(wanted, (int(limit.Cur)-reserved)/perFile)), 0
	}
	return wanted, lookahead
}

func (s *suite) stopping(ctx context.Context) bool {
	return ctx.Err() != nil || s.FailFast && s.failed.Load()
}

func (s *suite) emit(e event.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if result, ok := e.(*event.Result); ok {
		s.summary.Counts[result.Verdict]++
		if result.Verdict.Fails() {
			s.failed.Store(true)
		}
	}
	s.consume(e)
}

// removeLater removes a directory while the next file runs.
func (s *suite) removeLater(dir string) {
	s.cleaning.Go(func() {
		// One at a time: a deep tree takes a descriptor for each level.
		s.removing.Lock()
		defer s.removing.Unlock()
		if err := sandbox.Remove(dir); err != nil {
			s.emit(&event.Warning{Message: "cannot clean up: " + err.Error()})
		}
	})
}
