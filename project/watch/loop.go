package watch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"shout/project/discover"
	"shout/project/plan"
	"shout/project/source"
)

// ErrClosed is what Wait returns once the loop is closed.
var ErrClosed = errors.New("watching has stopped")

// Options say what a loop watches.
type Options struct {
	// Trees are the project's folders. What git ignores in them is passed over.
	Trees []string
	// Find returns the tests, without setup files. It is called at the start and when they may have changed.
	Find func(context.Context) ([]discover.Target, error)
}

// Rerun is what some changes call for.
type Rerun struct {
	// Targets may be empty, if there is only something to tell.
	Targets []discover.Target
	// Everything is set if the program under test may have changed, so that "before" must run too.
	Everything bool
	Changed    []string
	// Deleted are tests that are gone.
	Deleted []string
	// Ignored are files that from now on count as the runs' own output.
	Ignored []string
}

// Loop turns changes into runs. Wait is for one goroutine, and the other methods for any.
type Loop struct {
	watcher *Watcher
	// ended gives a value when the last of the runs in progress has ended.
	ended chan struct{}
	find  func(context.Context) ([]discover.Target, error)
	// cacheDir may lie within a tree, as when a project is the user's home.
	cacheDir  string
	aftermath time.Duration

	mu      sync.Mutex
	tests   *tests
	outputs outputs
	running int
	lastEnd time.Time
	// pending holds the changes that no run has been started for.
	pending map[string]Kind
	// isStuck is set if the tests could not be found, and nothing has changed since.
	isStuck bool
	ignored []string
	err     error
}

// NewLoop starts to watch, and finds the tests.
func NewLoop(ctx context.Context, options Options) (*Loop, error) {
	git := &gitIgnored{}
	for _, dir := range options.Trees {
		git.trees = append(git.trees, source.Real(dir))
	}
	watcher, err := newWatcher(git)
	if err != nil {
		return nil, err
	}
	l := &Loop{watcher: watcher, ended: make(chan struct{}, 1), find: options.Find, tests: &tests{}, pending: map[string]Kind{}}
	l.aftermath = aftermath
	if dir, err := os.UserCacheDir(); err == nil {
		l.cacheDir = source.Real(filepath.Join(dir, "shout"))
	}
	l.outputs = outputs{
		records:  map[string]*record{},
		isSource: func(path string) bool { return len(l.tests.usersOf(path)) > 0 || git.tracks(path) },
		isTest:   func(path string) bool { return l.tests.has(path) || plan.FormatOf(path).FoundByDefault },
	}
	if err := l.start(ctx, git.trees); err != nil {
		watcher.Close()
		return nil, err
	}
	return l, nil
}

func (l *Loop) start(ctx context.Context, trees []string) error {
	for _, dir := range trees {
		if err := l.watcher.AddTree(dir); err != nil {
			return err
		}
	}
	targets, err := l.find(ctx)
	if err != nil {
		return err
	}
	l.tests = l.tests.with(targets, nil)
	return l.watcher.SetExtra(l.tests.files())
}

// Close stops watching.
func (l *Loop) Close() { l.watcher.Close() }

// Targets returns every test, as last found.
func (l *Loop) Targets() []discover.Target {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.tests.targets)
}

// Begin tells that a run starts, whatever its cause, and whether it is of every test.
// Call the result once all its processes have ended.
func (l *Loop) Begin(everything bool) (end func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.running == 0 {
		l.collect()
		l.outputs.run++
	}
	l.running++
	return sync.OnceFunc(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.running--
		l.lastEnd = time.Now()
		// The run had the tests as they were last found, so its verdict must not be the last word.
		l.isStuck = false
		if everything {
			l.outputs.lastFullRun = l.outputs.run
		}
		select {
		case l.ended <- struct{}{}:
		default:
		}
	})
}

// Wrote tells that shout has just rewritten a transcript, which is no reason to run it again.
func (l *Loop) Wrote(path string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.outputs.wrote(source.Real(path))
}

// Wait returns once no run is in progress and something has changed. No change is lost if ctx
// is cancelled, or to any other error but ErrClosed; those are for the user, and watching goes on.
func (l *Loop) Wait(ctx context.Context) (Rerun, error) {
	for {
		rerun, err := l.next(ctx)
		if err != nil || len(rerun.Targets)+len(rerun.Deleted)+len(rerun.Ignored) > 0 {
			return rerun, err
		}
		select {
		case <-ctx.Done():
			return Rerun{}, ctx.Err()
		case <-l.ended:
		case _, open := <-l.watcher.Ready():
			if !open {
				return Rerun{}, ErrClosed
			}
		}
	}
}

// next returns what there is to do now, which may be nothing.
func (l *Loop) next(ctx context.Context) (Rerun, error) {
	changes, before, err := l.takePending()
	if err != nil {
		return Rerun{}, err
	}
	var rerun Rerun
	now := before
	if len(changes) > 0 {
		now, err = before.after(ctx, changes, l.find)
		if err != nil {
			l.putBack(changes, ctx.Err() == nil)
			return Rerun{}, err
		}
		rerun = now.rerun(before, slices.Sorted(maps.Keys(changes)))
	}
	if now != before {
		err = l.watcher.SetExtra(now.files())
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tests = now
	l.err = cmp.Or(l.err, err)
	rerun.Ignored = l.ignored
	l.ignored = nil
	return rerun, nil
}

// takePending returns nothing during a run, so that a file which the run makes and removes is never seen.
func (l *Loop) takePending() (map[string]Kind, *tests, error) {
	l.mu.Lock()
	// The last events of a run may not have settled yet.
	rest := time.Until(l.lastEnd.Add(2 * settleTime))
	l.mu.Unlock()
	time.Sleep(rest)

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.running > 0 {
		return nil, l.tests, nil
	}
	l.collect()
	if err := l.err; err != nil || l.isStuck {
		l.err = nil
		return nil, l.tests, err
	}
	changes := l.pending
	l.pending = map[string]Kind{}
	return changes, l.tests, nil
}

func (l *Loop) putBack(changes map[string]Kind, isStuck bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	isStuck = isStuck && len(l.pending) == 0
	for path, kind := range changes {
		l.addPending(Change{path, kind})
	}
	l.isStuck = isStuck
}

// addPending keeps it known that a file came or went, since the tests must then be found again.
func (l *Loop) addPending(c Change) {
	l.isStuck = false
	if _, isPending := l.pending[c.Path]; !isPending || c.Kind != Modified {
		l.pending[c.Path] = c.Kind
	}
}

// collect moves the watcher's changes to pending, less those that are a run's own output.
func (l *Loop) collect() {
	changes, err := l.watcher.Take()
	l.err = cmp.Or(l.err, err)
	var edits []Change
	for _, c := range changes {
		counts, newlyIgnored := true, false
		switch sinceRun := happenedAt(c.Path).Sub(l.lastEnd); {
		case l.outputs.isOwnWrite(c.Path), isShoutsOwn(c.Path, l.cacheDir):
			continue
		case sinceRun <= 0:
			counts, newlyIgnored = l.outputs.judge(c)
		case sinceRun < l.aftermath && !l.outputs.isSource(c.Path):
			counts, newlyIgnored = l.outputs.judgeLate(c)
		default:
			edits = append(edits, c)
		}
		if counts {
			l.addPending(c)
		} else if newlyIgnored {
			l.ignored = append(l.ignored, c.Path)
		}
	}
	if len(edits) > 0 {
		l.outputs.edited(edits)
	}
}

// happenedAt returns the time of a file's last change. For one that is gone, the folder above tells.
func happenedAt(path string) time.Time {
	for path := range upward(path) {
		if at := changeTime(path); !at.IsZero() {
			return at
		}
	}
	return time.Time{}
}
