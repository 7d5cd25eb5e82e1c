package runs

import (
	"context"
	"slices"
	"sync"

	"shout/lsp/store"
	"shout/project/discover"
	"shout/project/source"
	"shout/runner"
	"shout/runner/event"
	"shout/runner/history"
)

// Run is one run of one document, or of several files.
type Run struct {
	manager *Manager
	request Request
	id      int
	ctx     context.Context
	cancel  context.CancelFunc
	done    chan struct{}
	// awaited has a channel for each run or file that must end before this run starts.
	awaited []chan struct{}
	// frozen is the open documents as they were at the request, and files all that the runner reads.
	frozen *store.Frozen
	files  *source.Files
	// readsDisk is set if files leaves the open documents out.
	readsDisk bool
	// chosen is what to run. It is nil until a run of the workspace has searched it.
	chosen []discover.Target
	// isEverything is set if those are all the tests.
	isEverything bool
	// named holds the documents that the request names, by their paths, which may be made up.
	named   map[string]namedDocument
	history *history.History
	// active holds the files that are running.
	active map[*event.File]*File

	// The rest belongs to whoever consumes events.
	observer Observer
	targets  map[string]discover.Target
	// ended holds the paths of the files whose runs have ended.
	ended   map[string]bool
	outcome Outcome
}

// Outcome is what a run came to.
type Outcome struct {
	Counts   [event.Verdicts]int
	Failures []Failure
}

// Failure is the first line of a failure's message, and where it stood as its file ran.
type Failure struct {
	File     *File
	Line     int
	Headline string
}

func (m *Manager) newRun(request Request) *Run {
	frozen := m.store.Freeze(request.ids()...)
	return &Run{
		manager: m,
		request: request,
		done:    make(chan struct{}),
		frozen:  frozen,
		files:   remembering(frozen.Files),
		active:  map[*event.File]*File{},
		targets: map[string]discover.Target{},
		ended:   map[string]bool{},
		history: history.New(),
		named:   map[string]namedDocument{},
	}
}

// remembering returns files that give the same text at every reading, so that the
// results are attached to the very text that the runner read.
func remembering(files *source.Files) *source.Files {
	var texts sync.Map
	return &source.Files{Buffer: func(path string) (string, bool) {
		if text, ok := texts.Load(path); ok {
			return text.(string), true
		}
		text, err := files.Read(path)
		if err != nil {
			return "", false // the caller reads the disk, and meets the error itself
		}
		first, _ := texts.LoadOrStore(path, text.Body)
		return first.(string), true
	}}
}

// Name is that of the one document that runs, as reports show it, or else "". It must not be called during Execute.
func (r *Run) Name() string {
	if len(r.named) != 1 {
		return ""
	}
	return r.chosen[0].Name
}

// ID is greater for a later run. The IDs of the run's results have it.
func (r *Run) ID() int { return r.id }

// Stop stops the run, and does not wait.
func (r *Run) Stop() { r.cancel() }

// Execute runs, and returns when the teardowns have ended. The error is context.Canceled if the
// run was stopped, and the outcome is then what it had come to.
func (r *Run) Execute(observer Observer) (Outcome, error) {
	defer r.manager.remove(r)
	r.observer = observer
	awaitAll(r.awaited)
	if err := r.findTests(); err != nil {
		return Outcome{}, err
	}
	for _, target := range r.chosen {
		r.targets[target.Path] = target
	}
	r.history.Begin(slices.DeleteFunc(slices.Clone(r.chosen), func(t discover.Target) bool { return r.named[t.Path].isMadeUp }))
	defer r.history.Save()
	// A watch must know what any run writes from what the user does.
	if loop := r.manager.loop(); loop != nil {
		end := loop.Begin(r.isEverything)
		defer end()
	}
	for _, project := range projectsOf(r.chosen) {
		if r.ctx.Err() != nil {
			break
		}
		options := runner.Options{
			Settings:   project.Settings,
			Files:      r.files,
			Mismatches: true,
			Record:     r.request.ForUpdate,
			AnyOrder:   true,
			AllowEmpty: true,
			Expected:   r.history.Expected,
		}
		_ = runner.Run(r.ctx, project.Tests, options, r.consume) // with AllowEmpty it has no error
	}
	return r.outcome, r.ctx.Err()
}
