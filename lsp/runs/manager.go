// Package runs starts and stops an editor's runs, and puts their results in its store.
//
// It knows nothing of LSP: whoever starts a run hears of it through an Observer.
package runs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"shout/lsp/store"
)

// Manager knows the runs that are under way.
type Manager struct {
	store *store.Store

	mu      sync.Mutex // also guards each run's active files
	running map[*Run]bool
	count   int
	last    *Request
	watch   *Watch
}

// Request says what to run. The zero value is every test in the workspace.
type Request struct {
	// Documents, if there are any, are all that runs.
	Documents []Document
	// OnlyFailed leaves out the tests that passed last time.
	OnlyFailed bool
	// ForUpdate types a dialogue's inputs whatever its frames are.
	ForUpdate bool
}

// Document is one that a request names.
type Document struct {
	ID store.ID
	// Lines are the client's lines to run up to. Nil is all of it.
	Lines []int

	// anchors find Lines again after edits.
	anchors []anchor
}

func (r Request) ids() []store.ID {
	var ids []store.ID
	for _, d := range r.Documents {
		ids = append(ids, d.ID)
	}
	return ids
}

// New returns a manager whose runs go to a store.
func New(documents *store.Store) *Manager {
	return &Manager{store: documents, running: map[*Run]bool{}}
}

// Start fixes the texts that a run will see, and stops what it overlaps. It does not wait.
// From then on the run can be stopped in turn. The caller must call Execute.
func (m *Manager) Start(ctx context.Context, request Request) (*Run, error) {
	r := m.newRun(request)
	for i := range request.Documents {
		if err := r.chooseDocument(&request.Documents[i]); err != nil {
			return nil, err
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	r.awaited = m.stop(request.ids())
	m.last = &r.request
	m.add(ctx, r)
	return r, nil
}

func (m *Manager) add(ctx context.Context, r *Run) {
	m.count++
	r.id = m.count
	r.ctx, r.cancel = context.WithCancel(ctx)
	m.running[r] = true
}

func (m *Manager) remove(r *Run) {
	r.cancel()
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.running, r)
	close(r.done)
}

// Last returns the request of the last run that the user asked for, as a plain run of the text as it is now.
func (m *Manager) Last() (Request, error) {
	m.mu.Lock()
	last := m.last
	m.mu.Unlock()
	if last == nil {
		return Request{}, errors.New("nothing has run yet")
	}
	request := Request{OnlyFailed: last.OnlyFailed}
	for _, d := range last.Documents {
		lines, err := m.linesNow(d)
		if err != nil {
			return Request{}, err
		}
		request.Documents = append(request.Documents, Document{ID: d.ID, Lines: lines})
	}
	return request, nil
}

// linesNow returns where the lines of an earlier request have moved to.
func (m *Manager) linesNow(requested Document) ([]int, error) {
	if requested.anchors == nil {
		return nil, nil
	}
	d, err := m.store.Read(requested.ID)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", requested.ID, err)
	}
	defer d.Release()
	lines, err := findAnchors(d.Checker.File, requested.anchors)
	for i, line := range lines {
		lines[i] = d.Mapper.ClientLine(line)
	}
	return lines, err
}

// Activity is what a manager is doing.
type Activity struct {
	IsRunning, IsWatching bool
	// HasRun is set once there is a run to repeat.
	HasRun bool
}

// Activity returns what the manager is doing now.
func (m *Manager) Activity() Activity {
	m.mu.Lock()
	defer m.mu.Unlock()
	return Activity{IsRunning: len(m.running) > 0, IsWatching: m.watch != nil, HasRun: m.last != nil}
}

// Stop stops every run. It returns a function that waits for their teardowns.
func (m *Manager) Stop() (wait func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	awaited := m.stop(nil)
	return func() { awaitAll(awaited) }
}

// stop stops what is running of some documents, or of all for nil. It returns what is closed as each ends.
func (m *Manager) stop(only []store.ID) []chan struct{} {
	var awaited []chan struct{}
	isOther := func(d Document) bool { return !slices.Contains(only, d.ID) }
	for r := range m.running {
		if documents := r.request.Documents; only == nil || len(documents) > 0 && !slices.ContainsFunc(documents, isOther) {
			r.cancel()
			awaited = append(awaited, r.done)
			continue
		}
		for _, f := range r.active {
			if slices.Contains(only, f.ID) {
				f.stop()
				awaited = append(awaited, f.done)
			}
		}
	}
	return awaited
}

func awaitAll(awaited []chan struct{}) {
	for _, done := range awaited {
		<-done
	}
}
