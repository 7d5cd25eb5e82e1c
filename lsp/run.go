package lsp

import (
	"context"
	"errors"
	"fmt"

	"go.lsp.dev/protocol"

	"shout/lsp/results"
	"shout/project/config"
	"shout/project/discover"
	"shout/project/plan"
	"shout/project/source"
	"shout/runner/event"
	"shout/runner/report"
)

// run is one execution of one document, or of the whole workspace.
type run struct {
	s  *server
	id int
	// only is the document of a run of one.
	only     *document
	onlyURI  string
	cancel   context.CancelFunc
	done     chan struct{}
	progress *progress
	args     arguments
	// snapshot is the files as they run.
	snapshot *source.Files
	// attached holds, by path, where the results of files that have a document go.
	attached map[string]attachment
	// active holds the files that are running.
	active map[*event.File]*fileRun

	reply runReply // belongs to the goroutine that consumes events
}

type attachment struct {
	*document
	set *results.Set
}

// fileRun is one file of a run.
type fileRun struct {
	attachment
	stop func()
	done chan struct{}
	// held is the updates for a file that has no document, which gets one if it fails.
	held       []func(*results.Set)
	lastFailed bool
}

// runReply is the answer to a command that runs.
type runReply struct {
	Passed   int       `json:"passed"`
	Updated  int       `json:"updated"`
	Failed   int       `json:"failed"`
	NotRun   int       `json:"notRun"`
	Skipped  int       `json:"skipped"`
	Summary  string    `json:"summary"`
	Failures []failure `json:"failures"`

	counts [event.Verdicts]int
}

type failure struct {
	URI     string `json:"uri"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func (r *runReply) finish() *runReply {
	n := r.counts
	r.Passed, r.Updated, r.Failed, r.NotRun, r.Skipped = n[event.Passed], n[event.Updated], n[event.Failed], n[event.NotRun], n[event.Skipped]
	r.Summary = report.Count(n)
	return r
}

// stopRuns stops every run, and waits for their teardowns.
func (s *server) stopRuns(ctx context.Context) { s.awaitAll(ctx, s.cancelRuns(nil)) }

// cancelRuns stops what is running of one document, or of all if only is nil. It returns what is closed as each ends.
func (s *server) cancelRuns(only *document) (waits []chan struct{}) {
	for r := range s.runs {
		if only != nil {
			waits = append(waits, r.stopFile(only)...)
		} else {
			r.cancel()
			waits = append(waits, r.done)
		}
	}
	return waits
}

func (s *server) awaitAll(ctx context.Context, waits []chan struct{}) {
	for _, done := range waits {
		s.unlocked(ctx, func() { <-done })
	}
}

// stopFile stops the run's part for a document, if that is under way. It returns what is closed when it has ended.
func (r *run) stopFile(d *document) []chan struct{} {
	if r.only != nil && (r.only == d || d.real != "" && r.only.Path == d.Path) {
		r.cancel()
		return []chan struct{}{r.done}
	}
	for file, f := range r.active {
		if r.only == nil && file.Path == d.Path {
			f.stop()
			return []chan struct{}{f.done}
		}
	}
	return nil
}

// startRun stops what the new run overlaps. From the start, the new one can be stopped in turn. The caller must call end.
func (s *server) startRun(ctx context.Context, only *document, args arguments, title string, token protocol.ProgressToken) (*run, context.Context) {
	waits := s.cancelRuns(only)
	s.runCount++
	r := &run{s: s, id: s.runCount, only: only, args: args, done: make(chan struct{}), attached: map[string]attachment{}, active: map[*event.File]*fileRun{}}
	running, cancel := context.WithCancel(ctx)
	r.cancel, r.reply.Failures, r.progress, s.runs[r] = cancel, []failure{}, s.startProgress(title, token), true
	s.awaitAll(ctx, waits)
	return r, running
}

func (r *run) end(ctx context.Context) {
	r.cancel()
	delete(r.s.runs, r)
	close(r.done)
	for _, a := range r.attached {
		if a.set.Running && a.results == a.set {
			a.set.Running = false
			r.s.resultsChanged(a.document)
		}
	}
	r.s.flush()
	r.s.unlocked(ctx, func() { r.progress.end(r.reply.finish().Summary) })
}

// attach gives a document a new set of results, for the file at path to fill. basis is that of the file as it runs.
func (r *run) attach(path string, d *document, basis string) attachment {
	a := attachment{d, results.New(d.File, len(d.Header.Rows()), basis)}
	a.set.SetBasis(d.basis())
	d.results, d.runID, r.attached[path] = a.set, r.id, a
	r.s.resultsChanged(d)
	return a
}

// runDocument is the commands shout.run and shout.update.
func (s *server) runDocument(ctx context.Context, d *document, args arguments, token protocol.ProgressToken, update bool) (*runReply, error) {
	name := source.Name(d.Settings.Dir, d.Path)
	r, running := s.startRun(ctx, d, args, "Running "+report.Visible(name), token)
	defer r.end(ctx)
	r.onlyURI = string(d.uri)
	s.awaitDecision(ctx, d)
	d.Settings, d.settingsErr = config.Load(s.workspace.projectOf(d.Path))
	s.files.Forget()
	d.follow(d.Refresh())

	from, to, ok := d.lines(args.Line)
	switch {
	case running.Err() != nil:
		return nil, running.Err()
	case d.settingsErr != nil:
		s.publish(d)
		return nil, d.settingsErr
	case d.File.IsSetup:
		return nil, fmt.Errorf("%s is a setup file; run a transcript that uses it", name)
	case !d.runnable() && len(plan.Errors(d.Problems(1))) == 0:
		return nil, fmt.Errorf("%s has no command", name)
	case !ok:
		return nil, errors.New("there is no command at this line")
	}
	target := discover.Target{Path: d.Path, Name: name, Format: d.Format, Line: -1}
	if args.Line != nil {
		target.Line = *args.Line
	}
	r.snapshot = s.snapshot(d)
	set, settings := r.attach(d.Path, d, d.basis()).set, d.Settings
	s.unlocked(ctx, func() { r.execute(running, []discover.Target{target}, settings) })
	if err := running.Err(); err != nil {
		return nil, err
	}
	if update && d.results == set {
		mended := s.acceptAll(running, d, "Update expectations", set.RanWithin(from, to))
		r.reply.counts[event.Updated], r.reply.counts[event.Failed] = mended, r.reply.counts[event.Failed]-mended
	}
	return &r.reply, nil
}

// runAll is the command shout.runAll.
func (s *server) runAll(ctx context.Context, args arguments, token protocol.ProgressToken) (*runReply, error) {
	r, running := s.startRun(ctx, nil, args, "Running all transcripts", token)
	defer r.end(ctx)
	for path := range s.closed {
		s.retract(s.dropClosed(path))
	}
	projects, err := s.projects(running)
	if err != nil {
		return nil, err
	}
	r.snapshot = s.snapshot(nil)
	for _, p := range projects {
		for _, target := range p.Tests {
			// A link to an open file is a test of its own, in its own directory.
			if d := s.byPath[target.Path]; d != nil && d.Path == target.Path {
				r.attach(target.Path, d, d.basis())
			}
		}
	}
	s.unlocked(ctx, func() {
		for _, p := range projects {
			r.execute(running, p.Tests, p.Settings)
		}
	})
	if err := running.Err(); err != nil {
		return nil, err
	}
	return &r.reply, nil
}
