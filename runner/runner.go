// Package runner runs files and tells what happens as a stream of events.
//
// A file has a task for each @each row and each case, and a task runs in an
// instance, which is a directory and a shell, once for each repeat.
//
// The package knows nothing of LSP, nor whether a text came from a disk or a
// buffer, nor which format a plan came from.
package runner

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"shout/project/config"
	"shout/project/dialect"
	"shout/project/discover"
	"shout/project/source"
	"shout/runner/event"
	"shout/runner/sandbox"
	"shout/runner/shell"
)

// Options say how to run.
type Options struct {
	// Settings are those of the whole run. Each target has its own besides.
	*config.Settings
	Files *source.Files
	// Section, if set, selects the commands whose heading path contains it.
	Section string
	// Repeat, if more than 1, is how many times each file runs.
	Repeat int
	// Update rewrites the files on disk. It implies Mismatches and Record.
	Update bool
	// Mismatches asks for the event of that name, for a caller that may update.
	Mismatches bool
	// Record types each input of a dialogue when the program waits, whatever it has printed.
	Record bool
	// AnyOrder gives each of a file's results as soon as it is known, and not in the file's order.
	AnyOrder bool
	Keep     bool
	FailFast bool
	NoSkip   bool
	// AllowEmpty makes it no error if no test is selected.
	AllowEmpty bool
	// Expected, if set, returns how long a file is likely to take, or 0 if that is
	// not known. A parallel run starts its longest files first.
	Expected func(path string) time.Duration
}

// suite is one call of Run.
type suite struct {
	options Options
	area    *sandbox.Area
	ports   sandbox.Ports
	pool    shell.Pool
	shells  dialect.Finder

	cleaning sync.WaitGroup
	removing sync.Mutex
	failed   atomic.Bool
	started  atomic.Int64

	mu      sync.Mutex // guards consume and summary
	consume func(event.Event)
	summary event.Summary
}

// Run runs the targets, and returns once every process and directory is gone.
// It calls consume with one event at a time. The error is for a run with no test in it.
func Run(ctx context.Context, targets []discover.Target, options Options, consume func(event.Event)) error {
	start := time.Now()
	s := newSuite(options, consume)
	s.withHooks(ctx, targets, func() { s.runFiles(ctx, targets) })
	s.close()

	s.summary.Duration = time.Since(start)
	s.summary.Interrupted = ctx.Err() != nil
	s.summary.Unstarted = len(targets) - int(s.started.Load())
	if s.summary.Counts == (event.Summary{}).Counts && !s.summary.Interrupted && !options.AllowEmpty {
		return errors.New("nothing to run: no command is selected")
	}
	s.emit(&s.summary)
	return nil
}

func newSuite(options Options, consume func(event.Event)) *suite {
	options.Repeat = max(options.Repeat, 1)
	options.Mismatches = options.Mismatches || options.Update
	options.Record = options.Record || options.Update
	s := &suite{options: options, area: sandbox.Open(options.Keep), consume: consume}
	s.ports.From = options.PortFrom
	s.pool.Scratch = s.area.NewScratch
	s.pool.Prepare()
	return s
}

// close waits for the directories that are being removed, and removes the rest.
func (s *suite) close() {
	s.pool.Close()
	s.cleaning.Wait()
	s.warnOfLeftovers(s.area.Finish())
}

// stopping reports whether no further file is to start.
func (s *suite) stopping(ctx context.Context) bool {
	return ctx.Err() != nil || s.options.FailFast && s.failed.Load()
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

// removeLater removes some directories while the next file runs.
func (s *suite) removeLater(remove func() error) {
	s.cleaning.Go(func() {
		// One at a time: a deep tree takes a descriptor for each level.
		s.removing.Lock()
		defer s.removing.Unlock()
		s.warnOfLeftovers(remove())
	})
}

func (s *suite) warnOfLeftovers(err error) {
	if err != nil {
		s.emit(&event.Warning{Message: "cannot clean up: " + err.Error()})
	}
}
