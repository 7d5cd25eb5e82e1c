// Package store holds the documents of one editor: those that it has open, and the files
// on disk that have results or that a broken setup file affects.
//
// Each method takes the store's lock and returns without waiting for anything. Readers get
// snapshots, which later edits leave alone. The package knows nothing of LSP's messages, and runs nothing.
package store

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"shout/lsp/position"
	"shout/project/discover"
	"shout/project/source"
)

// ID names a document: by its absolute path, or by its URI if it is not a file.
type ID string

func (id ID) isPath() bool { return filepath.IsAbs(string(id)) }

// Options say how a store meets its client.
type Options struct {
	Encoding position.Encoding
	// URIOf spells the URI of a file that the client has not named.
	URIOf func(path string) string
	// OnChange is called, under the lock, when work in the background has left something for TakeChanges.
	OnChange func()
}

// Store is the documents and the workspace that they lie in.
type Store struct {
	options Options
	ctx     context.Context
	index   discover.Index
	working sync.WaitGroup

	mu sync.Mutex
	// documents holds all, open those that the editor has open, and byPath the open files by path and by real path.
	documents, open map[ID]*document
	byPath          map[string]*document
	// files reads the open documents directly, so it is for use under the lock. snapshotFiles takes the lock itself.
	files, snapshotFiles *source.Files
	folders              []string
	// users lists the transcripts on disk that name a setup file, by its real path.
	users map[string][]discover.User
	// searched is nil until the first search of the workspace is asked for, and closed when that has ended.
	searched chan struct{}
	// next is what the background has yet to begin, and isWorking says whether it is running.
	next      *chore
	isWorking bool
	revisions int
	changes   Changes
}

// Changes is what the client has yet to hear of.
type Changes struct {
	// Documents holds those whose diagnostics may differ.
	Documents map[ID]Change
	// Roles is set if an open document has become, or ceased to be, a setup file.
	Roles bool
	// Dependencies is set if the files that documents use may differ.
	Dependencies bool
}

// Change is one document's part of Changes.
type Change struct {
	// URI is the document's, which may be gone.
	URI string
	// Results is set if its results have come, gone or turned stale.
	Results bool
}

// Mark adds a change of a document.
func (c *Changes) Mark(id ID, change Change) {
	if c.Documents == nil {
		c.Documents = map[ID]Change{}
	}
	change.Results = change.Results || c.Documents[id].Results
	c.Documents[id] = change
}

// New returns an empty store, whose work in the background ends with ctx.
func New(ctx context.Context, options Options) *Store {
	s := &Store{
		options:   options,
		ctx:       ctx,
		documents: map[ID]*document{},
		open:      map[ID]*document{},
		byPath:    map[string]*document{},
	}
	s.files = &source.Files{Buffer: s.buffer}
	s.forgetFiles()
	return s
}

// Wait returns when the work in the background has ended. The store's context must be done.
func (s *Store) Wait() {
	// Whoever holds the lock may have seen the context before it was done, and be about to start work.
	s.mu.Lock()
	isWorking := s.isWorking
	s.mu.Unlock()
	if isWorking {
		s.working.Wait()
	}
}

// TakeChanges returns what has changed since it was last called.
func (s *Store) TakeChanges() Changes {
	s.mu.Lock()
	defer s.mu.Unlock()
	changes := s.changes
	s.changes = Changes{}
	return changes
}

func (s *Store) markChanged(d *document, results bool) {
	s.changes.Mark(d.now.ID, Change{URI: d.now.URI, Results: results})
}

// buffer is how checks see open setup files.
func (s *Store) buffer(path string) (string, bool) {
	if d, ok := byName(s.byPath, path); ok {
		return d.text(), true
	}
	return "", false
}

// forgetFiles drops what is known of files on disk, for a change too quick for a file's time to show.
func (s *Store) forgetFiles() {
	s.files.Forget()
	s.snapshotFiles = &source.Files{Buffer: func(path string) (string, bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.buffer(path)
	}}
}

// indexPaths rebuilds byPath. If a file is open under two names, each name keeps its own document.
func (s *Store) indexPaths() {
	clear(s.byPath)
	for _, id := range slices.Sorted(maps.Keys(s.open)) {
		d := s.open[id]
		if !d.now.IsFile {
			continue
		}
		s.byPath[d.path()] = d
		if s.byPath[d.realPath] == nil {
			s.byPath[d.realPath] = d
		}
	}
}

// byName looks a path up as it is, and then without symlinks.
func byName[V any](values map[string]V, path string) (V, bool) {
	value, ok := values[path]
	if !ok && mayHaveOtherName(values, path) {
		value, ok = values[source.Real(path)]
	}
	return value, ok
}

// mayHaveOtherName reports whether a file may be in values under another path. Unless the file is itself a link,
// that path ends in the same name. Not resolving the paths of other files takes a tenth off a keystroke.
func mayHaveOtherName[V any](values map[string]V, path string) bool {
	name := filepath.Base(path)
	for other := range values {
		if filepath.Base(other) == name {
			return true
		}
	}
	return source.IsLink(path)
}
