// Package watch follows the files of a project through the system's notifications,
// and says which tests a change calls for. It runs no test.
package watch

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"shout/project/source"
)

const (
	// settleTime is how long files must rest before they make a batch. One save is several events.
	settleTime = 10 * time.Millisecond
	// settleTimeForNew is longer, since a new file may be one that an editor is about to rename.
	settleTimeForNew = 30 * time.Millisecond
	// longestWait ends a batch although files keep changing.
	longestWait = 300 * time.Millisecond
)

// Kind is what happened to a file.
type Kind uint8

// The kinds of change. A file that is replaced by another is Modified.
const (
	Created Kind = iota
	Modified
	Deleted
)

// Change is one file's change. A folder has none of its own, only those of its files.
type Change struct {
	Path string
	Kind Kind
}

// Watcher reports changes to files. Its methods are safe for several goroutines.
type Watcher struct {
	notify  *fsnotify.Watcher
	ready   chan struct{}
	stopped chan struct{}

	mu    sync.Mutex
	index *index
}

// New returns a watcher that starts no process. In its trees, it passes
// over the folders in which no search finds tests: hidden ones and node_modules.
func New() (*Watcher, error) { return newWatcher(unsearched{}) }

func newWatcher(f filter) (*Watcher, error) {
	// The buffer lets fsnotify go on while a folder is being added, for which it shares a lock.
	notify, err := fsnotify.NewBufferedWatcher(1024)
	if err != nil {
		return nil, explain(err)
	}
	w := &Watcher{notify: notify, ready: make(chan struct{}, 1), stopped: make(chan struct{}), index: newIndex(notify, f)}
	go w.listen()
	return w, nil
}

// AddTree watches the files under an absolute path. It follows no link within it.
// After an error, what could be watched still is.
func (w *Watcher) AddTree(dir string) error {
	if _, err := os.Stat(dir); err != nil {
		return fmt.Errorf("cannot watch %s: %w", dir, source.Cause(err))
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.index.trees.add(dir)
	return w.index.follow([]string{source.Real(dir)})
}

// RemoveTree undoes AddTree.
func (w *Watcher) RemoveTree(dir string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.index.trees.remove(dir)
	w.index.rescan()
}

// SetExtra names files or folders to watch even if they are outside the trees,
// passed over within them, or not there yet. It replaces the last such list.
func (w *Watcher) SetExtra(paths []string) error {
	extras := roots{}
	for _, path := range paths {
		extras.add(path)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.index.setExtras(extras)
	return w.index.follow(slices.Collect(maps.Keys(extras)))
}

// Ready gives a value when there are changes to take. It is closed by Close.
func (w *Watcher) Ready() <-chan struct{} { return w.ready }

// Take returns the changes since its last call, by path. An error tells of
// folders that could not be watched; the changes hold even so, and watching goes on.
func (w *Watcher) Take() ([]Change, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.index.take()
}

// Close stops the watcher.
func (w *Watcher) Close() {
	_ = w.notify.Close() // it holds no data
	<-w.stopped
}

// listen gathers events, and once they have settled looks at the files that they name.
func (w *Watcher) listen() {
	defer close(w.stopped)
	defer close(w.ready)
	timer := time.NewTimer(time.Hour)
	timer.Stop()
	defer timer.Stop()
	var b batch
	for {
		select {
		case event, open := <-w.notify.Events:
			if !open {
				return
			}
			matters := w.note(&b, event)
			if !matters {
				continue
			}
		case err, open := <-w.notify.Errors:
			if !open {
				return
			}
			// Other errors are about a folder that has gone, which its own event tells too.
			if !errors.Is(err, fsnotify.ErrEventOverflow) {
				continue
			}
			b.isIncomplete = true
		case <-timer.C:
			w.settle(b)
			b = batch{}
			continue
		}
		timer.Reset(b.wait())
	}
}

// batch is the events that have yet to settle.
type batch struct {
	start time.Time
	paths map[string]fsnotify.Op
	// newPaths are those that were not known and have not gone again.
	newPaths map[string]bool
	// isIncomplete is set if the system has dropped events.
	isIncomplete bool
}

// wait returns how long to wait for a further event.
func (b *batch) wait() time.Duration {
	if b.start.IsZero() {
		b.start = time.Now()
	}
	rest := settleTime
	if len(b.newPaths) > 0 {
		rest = settleTimeForNew
	}
	return min(rest, longestWait-time.Since(b.start))
}

// note adds an event to a batch, and reports whether it matters.
func (w *Watcher) note(b *batch, event fsnotify.Event) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.index.matters(event) {
		return false
	}
	if b.paths == nil {
		b.paths = map[string]fsnotify.Op{}
		b.newPaths = map[string]bool{}
	}
	b.paths[event.Name] |= event.Op
	if event.Has(fsnotify.Remove | fsnotify.Rename) {
		delete(b.newPaths, event.Name)
	} else if _, isKnown := w.index.lookUp(event.Name); !isKnown {
		b.newPaths[event.Name] = true
	}
	return true
}

func (w *Watcher) settle(b batch) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.index.apply(b)
	if len(w.index.existed) == 0 && w.index.err == nil {
		return
	}
	select {
	case w.ready <- struct{}{}:
	default:
	}
}
