package lsp

import (
	"context"
	"errors"
	"fmt"
	"shout/lsp/results"
	"shout/parser"
	"shout/runner"
	"shout/runner/config"
	"shout/runner/discover"
	"shout/runner/event"
	"shout/runner/report"
	"shout/runner/source"

	"go.lsp.dev/protocol"
)

// run is one execution of one document, or of the whole workspace.
type run struct {
	*server
	// only is the document of a run of one.
	only     *document
	onlyURI  string
	cancel   context.CancelFunc
	done     chan struct{}
	progress *progress
	args     arguments
	// attached holds, by real path, where the results of the documents known at the start go.
	attached map[string]attachment

	// The rest belongs to the goroutine that consumes events.
	files map[*event.File]*fileRun
	reply runReply
}

type attachment struct {
	*document
	set *results.Set
}

// fileRun is one file of a run.
type fileRun struct {
	attachment
	// held is the updates for a file that has no document, which gets one if it fails.
	held       []func(*results.Set)
	failed     bool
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

// stopRuns stops some runs and waits for their teardowns.
func (s *server) stopRuns(ctx context.Context, which func(*run) bool) {
	for stopped := true; stopped; {
		var waits []chan struct{}
		for r := range s.runs {
			if which(r) {
				r.cancel()
				waits = append(waits, r.done)
			}
		}
		for _, done := range waits {
			s.unlocked(ctx, func() { <-done })
		}
		stopped = len(waits) > 0
	}
}

// startRun stops the runs that the new one overlaps. The caller must call end.
func (s *server) startRun(ctx context.Context, only *document, args arguments, title string, token protocol.ProgressToken) (*run, context.Context) {
	s.stopRuns(ctx, func(r *run) bool { return only == nil || r.only == nil || r.only.Path == only.Path })
	r := &run{server: s, only: only, args: args, done: make(chan struct{}), attached: map[string]attachment{}, files: map[*event.File]*fileRun{}}
	ctx, r.cancel = context.WithCancel(ctx)
	r.reply.Failures, s.runs[r] = []failure{}, true
	s.runCount++
	r.progress = s.startProgress(title, token)
	return r, ctx
}

func (r *run) end(ctx context.Context) {
	r.cancel()
	delete(r.runs, r)
	close(r.done)
	for _, a := range r.attached {
		if a.set.Running {
			a.set.Running = false
			r.changed(a)
		}
	}
	r.flush()
	r.unlocked(ctx, func() { r.progress.end(r.reply.finish().Summary) })
}

// attach gives a document a new set of results, for this run to fill.
func (r *run) attach(d *document) attachment {
	a := attachment{d, results.New(d.File, len(d.Header.Rows()), d.context())}
	d.results, d.runID = a.set, r.runCount
	r.attached[source.Real(d.Path)] = a
	r.changed(a)
	return a
}

func (r *run) changed(a attachment) {
	if a.results == a.set {
		r.resultsChanged(a.document)
	}
}

// runDocument is the commands shout.run and shout.update.
func (s *server) runDocument(ctx context.Context, d *document, args arguments, token protocol.ProgressToken, update bool) (*runReply, error) {
	s.awaitDecision(ctx, d)
	name := source.Name(d.Settings.Dir, d.Path)
	wasOpen := d.isOpen
	r, running := s.startRun(ctx, d, args, "Running "+report.Visible(name), token)
	defer r.end(ctx)
	r.onlyURI = string(d.uri)
	d.Settings, d.settingsErr = config.Load(s.workspace.projectOf(d.Path))
	s.files.Forget()
	d.follow(d.Refresh())

	from, to, ok := d.lines(args.Line)
	switch {
	case wasOpen && !d.isOpen:
		return nil, context.Canceled
	case d.settingsErr != nil:
		s.publish(d)
		return nil, d.settingsErr
	case d.File.Syntax == parser.Setup:
		return nil, fmt.Errorf("%s is a setup file; run a transcript that uses it", name)
	case !d.runnable():
		return nil, fmt.Errorf("%s has no command", name)
	case !ok:
		return nil, errors.New("there is no command at or above this line")
	}
	target := discover.Target{Path: d.Path, Name: name, Kind: d.kind(), Line: -1}
	if args.Line != nil {
		target.Line = *args.Line
	}
	set, options := r.attach(d).set, runner.Options{Settings: d.Settings, Files: s.snapshot(), AllowEmpty: true}
	s.unlocked(ctx, func() { r.execute(running, []discover.Target{target}, options) })
	if err := running.Err(); err != nil {
		return nil, err
	}
	if update && d.results == set {
		mended := s.acceptAll(running, d, "Update expectations", set.RanWithin(from, to))
		r.reply.counts[event.Updated], r.reply.counts[event.Failed] = mended, r.reply.counts[event.Failed]-mended
	}
	return &r.reply, nil
}

// closedDocument returns a document for a file that is not open, and keeps it to show its failures.
func (s *server) closedDocument(path string) (*document, error) {
	d, err := s.documentAt(path)
	if err == nil && !d.isOpen {
		s.closed[d.real] = d
	}
	return d, err
}

// runAll is the command shout.runAll.
func (s *server) runAll(ctx context.Context, args arguments, token protocol.ProgressToken) (*runReply, error) {
	r, running := s.startRun(ctx, nil, args, "Running all transcripts", token)
	defer r.end(ctx)
	for _, d := range s.closed {
		d.results = nil
		s.retract(d)
	}
	clear(s.closed)

	projects, err := s.projects(running)
	if err != nil {
		return nil, err
	}
	files := s.snapshot()
	for _, p := range projects {
		for _, target := range p.tests {
			if d := s.byPath[target.real]; d != nil {
				r.attach(d)
			}
		}
	}
	s.unlocked(ctx, func() {
		for _, p := range projects {
			r.execute(running, p.targets(), runner.Options{Settings: p.settings, Files: files, AllowEmpty: true})
		}
	})
	if err := running.Err(); err != nil {
		return nil, err
	}
	return &r.reply, nil
}
