package runs

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"shout/project/config"
	"shout/project/discover"
	"shout/project/source"
	"shout/project/watch"
)

// Watch is the user's standing request to run tests whenever something changes on disk.
type Watch struct {
	manager *Manager
	ctx     context.Context
	stop    context.CancelFunc
	// roots are the files and folders whose tests run, and folders the workspace's.
	roots, folders []string
	// loop is nil until watching has begun. The manager's lock guards it.
	loop *watch.Loop
}

// StartWatching replaces any watch with one of the tests under some paths, or else of the
// whole workspace. It does not wait. The caller must call Execute.
func (m *Manager) StartWatching(ctx context.Context, roots []string) (*Watch, error) {
	frozen := m.store.Freeze()
	if len(roots) == 0 {
		roots = frozen.Roots()
	}
	if len(roots) == 0 {
		return nil, errors.New("there is nothing to watch; open a folder or a saved transcript")
	}
	w := &Watch{manager: m, roots: roots, folders: frozen.Folders}
	w.ctx, w.stop = context.WithCancel(ctx)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.watch != nil {
		m.watch.stop()
	}
	m.watch = w
	return w, nil
}

// StopWatching ends any watch, and its run.
func (m *Manager) StopWatching() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.watch != nil {
		m.watch.stop()
		m.watch = nil
	}
}

// Watches reports whether a watch runs the test at a path.
func (m *Manager) Watches(path string) bool {
	loop := m.loop()
	return loop != nil && slices.ContainsFunc(loop.Targets(), func(t discover.Target) bool { return t.Path == path })
}

func (m *Manager) loop() *watch.Loop {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.watch == nil {
		return nil
	}
	return m.watch.loop
}

// Execute runs the tests, and again after each change, until the watch is stopped. It gives each
// run to execute, and tell what the user should know. The error is for a watch that could not begin.
func (w *Watch) Execute(execute func(*Run), tell func(message string)) error {
	defer w.end()
	loop, err := watch.NewLoop(w.ctx, watch.Options{Trees: w.trees(), Find: w.find})
	if err != nil {
		return err
	}
	defer loop.Close()
	w.manager.mu.Lock()
	w.loop = loop
	w.manager.mu.Unlock()

	builds := watch.Builds{}
	rerun := watch.Rerun{Targets: loop.Targets(), Everything: true}
	for w.ctx.Err() == nil {
		if err != nil {
			tell(err.Error())
		}
		for _, path := range rerun.Ignored {
			tell("not rerunning for " + path + ", which changes during every run")
		}
		if rerun.Everything {
			builds.Forget()
		}
		if len(rerun.Targets) > 0 {
			r := w.start(builds.WithoutCurrent(rerun.Targets), rerun.Everything)
			execute(r)
			builds.Record(rerun.Targets, r.ended)
		}
		rerun, err = loop.Wait(w.ctx)
	}
	return nil
}

func (w *Watch) end() {
	w.stop()
	w.manager.mu.Lock()
	defer w.manager.mu.Unlock()
	if w.manager.watch == w {
		w.manager.watch = nil
	}
}

// trees returns the folders in which the programs under test may change.
func (w *Watch) trees() []string {
	var trees []string
	for _, root := range w.roots {
		if info, err := os.Stat(root); err == nil && info.IsDir() {
			root = filepath.Join(root, config.FileName)
		}
		trees = append(trees, discover.ProjectDir(root, w.folders))
		// A shout.toml among the tests does not move the program's source.
		for _, folder := range w.folders {
			if config.Within(folder, root) {
				trees = append(trees, folder)
			}
		}
	}
	slices.Sort(trees)
	return slices.Compact(trees)
}

func (w *Watch) find(ctx context.Context) ([]discover.Target, error) {
	projects, err := discover.Projects(ctx, w.roots, w.folders, &source.Files{})
	return targetsOf(projects), err
}

// start makes a run that stops no other, and waits for those under way.
func (w *Watch) start(targets []discover.Target, everything bool) *Run {
	m := w.manager
	r := m.newRun(Request{})
	// Nobody has asked for this run just now, so it must not run a command that is half typed.
	r.files = remembering(&source.Files{})
	r.readsDisk = true
	r.chosen = r.history.FailuresFirst(targets)
	r.isEverything = everything
	m.mu.Lock()
	defer m.mu.Unlock()
	for other := range m.running {
		r.awaited = append(r.awaited, other.done)
	}
	m.add(w.ctx, r)
	return r
}
