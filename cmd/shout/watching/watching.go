// Package watching is the screen of "shout test --watch". What to rerun for a change is decided in project/watch.
package watching

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"shout/cmd/shout/review"
	"shout/cmd/shout/screen"
	"shout/project/discover"
	"shout/project/source"
	"shout/project/watch"
	"shout/runner/event"
	"shout/runner/history"
	"shout/runner/report"
)

// Options are what watching works with.
type Options struct {
	Loop *watch.Loop
	// History is the one that Run keeps.
	History *history.History
	// Terminal is nil if there is none, and then there are no keys.
	Terminal *screen.Terminal
	// Output takes what is said between the reports.
	Output report.Output
	// First are the tests of the first run.
	First []discover.Target
	// Run runs some tests, starting them in order if asked, and writes their report.
	// It gives consume each event, with mismatches.
	Run func(ctx context.Context, targets []discover.Target, inOrder bool, consume func(event.Event)) error
}

// session is one call of Run.
type session struct {
	options  Options
	failures review.Failures
	builds   watch.Builds
	// unstarted has the files that their last run left out, after a failed build or under --fail-fast.
	unstarted map[string]bool
	// key was pressed during a run, and waits for its end. It is 0 if there is none.
	key byte
	// unfinished is set if the last run was stopped, or could not run its tests.
	unfinished bool
}

// keys are those that mean something.
const keys = "afrq"

var menu = []screen.Choice{{Key: 'a', Label: "all"}, {Key: 'f', Label: "failures"}, {Key: 'r', Label: "review"}, {Key: 'q', Label: "quit"}}

// Run runs the tests, and runs them again on each change, until ctx ends or the user quits.
// It reports whether all was well by then.
func Run(ctx context.Context, options Options) (passed bool) {
	s := &session{options: options, builds: watch.Builds{}, unstarted: map[string]bool{}}
	s.run(ctx, options.First, func() {})
	for ctx.Err() == nil && s.key != 'q' {
		key := s.key
		s.key = 0
		switch key {
		case 'a':
			s.builds.Forget()
			s.run(ctx, options.Loop.Targets(), func() { s.showHeading("running everything") })
		case 'f':
			s.runFailures(ctx)
		case 'r':
			s.review(ctx)
		default:
			s.awaitChange(ctx)
		}
	}
	return !s.unfinished && len(s.failures.Files())+len(s.unstarted) == 0
}

// withKeys does some work while it listens for keys. Those in stopping end the work's context.
func (s *session) withKeys(ctx context.Context, stopping string, work func(context.Context)) {
	if s.options.Terminal == nil {
		work(ctx)
		return
	}
	ctx, stop := context.WithCancel(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for {
			key, err := s.options.Terminal.Key(ctx)
			if err != nil && ctx.Err() != nil {
				return
			} else if err != nil {
				key = 'q'
			}
			if strings.IndexByte(keys, key) >= 0 {
				s.key = key
			}
			if strings.IndexByte(stopping, key) >= 0 {
				stop()
				return
			}
		}
	})
	work(ctx)
	stop()
	listening.Wait()
}

// awaitChange returns when a key is pressed, or once it has dealt with a change.
func (s *session) awaitChange(ctx context.Context) {
	removeMenu := func() {}
	if s.options.Terminal != nil {
		removeMenu = s.options.Terminal.ShowMenu(s.options.Output, menu)
	}
	var rerun watch.Rerun
	var err error
	s.withKeys(ctx, keys, func(ctx context.Context) { rerun, err = s.options.Loop.Wait(ctx) })
	removeMenu()
	switch {
	case ctx.Err() != nil || errors.Is(err, context.Canceled):
	case err != nil:
		s.unfinished = true
		s.showError(err)
	default:
		s.follow(ctx, rerun)
	}
}

func (s *session) follow(ctx context.Context, rerun watch.Rerun) {
	for _, path := range rerun.Deleted {
		s.failures.Forget(path)
		delete(s.unstarted, path)
	}
	if rerun.Everything {
		s.builds.Forget()
	}
	if len(rerun.Targets) == 0 {
		s.showNews(rerun)
		return
	}
	s.run(ctx, rerun.Targets, func() {
		s.showHeading("changed: " + s.names(rerun.Changed))
		s.showNews(rerun)
	})
}

func (s *session) runFailures(ctx context.Context) {
	s.builds.Forget()
	all := s.options.Loop.Targets()
	// The history knows the cases that failed, but may not have been writable.
	remembered := map[string]discover.Target{}
	for _, target := range s.options.History.Failed(all, &source.Files{}) {
		remembered[target.Path] = target
	}
	var targets []discover.Target
	for _, target := range all {
		if narrowed, ok := remembered[target.Path]; ok {
			targets = append(targets, narrowed)
		} else if s.failures.Has(target.Path) || s.unstarted[target.Path] {
			targets = append(targets, target)
		}
	}
	if len(targets) == 0 {
		s.run(ctx, all, func() { s.showHeading("no test has failed, so running everything") })
		return
	}
	s.run(ctx, targets, func() { s.showHeading("running the failures") })
}

// run runs some tests, earlier failures first.
func (s *session) run(ctx context.Context, targets []discover.Target, introduce func()) {
	if s.key == 'q' {
		return
	}
	end := s.options.Loop.Begin(len(targets) == len(s.options.Loop.Targets()))
	defer end()
	introduce()

	targets = s.failuresFirst(targets)
	for _, target := range targets {
		s.unstarted[target.Path] = true
	}
	ran := map[string]bool{}
	s.unfinished = true
	consume := func(e event.Event) {
		s.failures.Event(e)
		switch e := e.(type) {
		case *event.FileEnd:
			ran[e.File.Path] = true
			delete(s.unstarted, e.File.Path)
			if e.Rewritten {
				s.options.Loop.Wrote(e.File.Path)
			}
		case *event.Summary:
			s.unfinished = e.Interrupted
			// This comes before the verdict is printed, so that a save which follows it counts as the user's.
			end()
		}
	}
	var err error
	s.withKeys(ctx, "q", func(ctx context.Context) {
		err = s.options.Run(ctx, s.builds.WithoutCurrent(targets), len(s.failures.Files()) > 0, consume)
	})
	s.builds.Record(targets, ran)
	if err != nil {
		s.showError(err)
	}
	if ctx.Err() == nil && s.key != 'q' {
		s.showState(ran)
	}
}

func (s *session) failuresFirst(targets []discover.Target) []discover.Target {
	var failed, others []discover.Target
	for _, target := range s.options.History.FailuresFirst(targets) {
		if s.failures.Has(target.Path) {
			failed = append(failed, target)
		} else {
			others = append(others, target)
		}
	}
	return slices.Concat(failed, others)
}

// review goes through the failures of the latest runs. They are current, since every change reruns its tests.
func (s *session) review(ctx context.Context) {
	if len(s.failures.Files()) == 0 {
		s.say("there is no failure to review")
		return
	}
	s.showHeading("reviewing the failures")
	review.Run(ctx, &s.failures, review.Options{Terminal: s.options.Terminal, Output: s.options.Output, Saved: s.options.Loop.Wrote})
	if ctx.Err() == nil {
		s.showState(nil)
	}
}
