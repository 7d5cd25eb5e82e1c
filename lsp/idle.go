package lsp

import (
	"context"
	"errors"
	"log"
	"sync"
	"time"

	"shout/lsp/store"
	"shout/parser"
	"shout/parser/shellscan"
	"shout/project/shellcheck"
)

const (
	// typingPause is how long the documents must rest before the work that is too slow for a keystroke.
	typingPause = 300 * time.Millisecond
	// maxShellCheckLines keeps a huge file from occupying a core for a minute after each edit.
	maxShellCheckLines = 10_000
)

// idleWork is done when typing pauses: it runs ShellCheck, and looks for the scripts that documents source.
type idleWork struct {
	paused *time.Timer

	mu sync.Mutex
	// seen holds each open document as it was last noted, and due those that have changed since they were checked.
	seen map[store.ID]reading
	due  map[store.ID]bool
	// checking is the document that ShellCheck is at, which cancel stops.
	checking store.ID
	cancel   context.CancelFunc
}

// reading is a text, and how it is read.
type reading struct {
	revision int
	flavor   shellscan.Flavor
	isSetup  bool
}

func newIdleWork() *idleWork {
	w := &idleWork{paused: time.NewTimer(time.Hour), seen: map[store.ID]reading{}, due: map[store.ID]bool{}}
	w.paused.Stop()
	return w
}

// note takes the latest snapshot of an open document.
func (w *idleWork) note(d *store.Snapshot) {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := reading{d.Revision, d.Checker.File.Flavor, d.Checker.File.IsSetup}
	if w.seen[d.ID] == now {
		return
	}
	w.seen[d.ID] = now
	w.due[d.ID] = true
	if w.checking == d.ID {
		w.cancel()
	}
	w.paused.Reset(typingPause)
}

// forget drops a document that is no longer open.
func (w *idleWork) forget(id store.ID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.seen, id)
	delete(w.due, id)
	if w.checking == id {
		w.cancel()
	}
}

// redo has every open document checked again, after a change of the settings.
func (w *idleWork) redo() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for id := range w.seen {
		w.due[id] = true
	}
	w.paused.Reset(typingPause)
}

// next returns a document to check, other than one that was just tried, and a context that its next change cancels.
func (w *idleWork) next(ctx context.Context, tried map[store.ID]bool) (store.ID, context.Context) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.checking != "" {
		w.cancel()
		w.checking = ""
	}
	for id := range w.due {
		if !tried[id] {
			delete(w.due, id)
			w.checking = id
			ctx, w.cancel = context.WithCancel(ctx)
			break
		}
	}
	return w.checking, ctx
}

// workWhenIdle does the work after each pause, until the server ends.
func (s *server) workWhenIdle() {
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-s.idle.paused.C:
		}
		s.publisher.publishSetupFiles()
		tried := map[store.ID]bool{}
		for id, ctx := s.idle.next(s.ctx, tried); id != ""; id, ctx = s.idle.next(s.ctx, tried) {
			tried[id] = true
			s.shellCheck(ctx, id)
		}
	}
}

func (s *server) shellCheck(ctx context.Context, id store.ID) {
	d := s.store.Peek(id)
	if d == nil {
		return
	}
	defer d.Release()
	var (
		found []parser.Problem
		err   error
	)
	if s.settings.Load().ShellCheck && !d.IsForeign && !d.IsOrdinary() && d.Checker.File.End().Line <= maxShellCheckLines {
		found, err = shellcheck.Find(ctx, d.Checker.File)
	}
	if ctx.Err() != nil {
		return
	}
	if err != nil && !errors.Is(err, shellcheck.ErrNotInstalled) {
		log.Print(err)
	}
	s.store.SetFindings(id, d.Revision, found)
}
