package store

import (
	"maps"
	"slices"
	"sync/atomic"

	"shout/lsp/position"
	"shout/lsp/results"
	"shout/project/check"
	"shout/project/plan"
)

// Snapshot is a document at one moment. It may be read from any goroutine until it is released.
//
// Taking one copies nothing. An edit that finds a snapshot still in use copies the document first.
type Snapshot struct {
	ID ID
	// URI is spelled as the client spells it.
	URI string
	// Version is the client's, and means nothing unless IsOpen.
	Version int32
	// Revision differs whenever the text does.
	Revision int
	// IsFile is false for a document that has no path of its own. Its Checker has a made-up one.
	IsFile bool
	IsOpen bool
	// IsForeign is set on an open document of another language, which is only here in case it is a setup file.
	IsForeign bool
	// IsOpaque is set on a script or a settings file that has results. Its Checker holds no text.
	IsOpaque bool
	// UsesBrokenSetup is set once a setup file of the document has been seen to break.
	UsesBrokenSetup bool
	// OutOfStep is set after a change that could not be read, until the whole text comes again.
	OutOfStep bool
	// Undecided is set while the workspace is searched for a transcript that makes this a setup file.
	// The channel is closed when that is known, or has taken too long.
	Undecided chan struct{}

	Checker     *check.Checker
	Mapper      position.Mapper
	SettingsErr error
	// Results is nil if there are none.
	Results *results.Set

	findings []finding
	readers  *atomic.Int32
}

// Release ends the use of a snapshot.
func (d *Snapshot) Release() { d.readers.Add(-1) }

// IsTest reports whether the document has commands to run.
func (d *Snapshot) IsTest() bool {
	file := d.Checker.File
	return !d.IsForeign && !file.IsSetup && file.HasCommand()
}

// IsOrdinary reports whether the document is, like most Markdown files, of a format that must
// ask to be tested, and has neither a line of transcript nor a problem.
func (d *Snapshot) IsOrdinary() bool {
	if !d.Checker.Format.AsksFirst() {
		return false
	}
	for _, b := range d.Checker.File.Blocks(0) {
		if !b.Foreign || len(b.Problems) > 0 {
			return false
		}
	}
	return true
}

// IsEmbedded reports whether the transcript lies within a document that has tools of its own.
func (d *Snapshot) IsEmbedded() bool {
	for _, b := range d.Checker.File.Blocks(0) {
		if b.Foreign {
			return true
		}
	}
	return false
}

// Covers reports whether a line is shout's, and not that of a document around the transcript.
func (d *Snapshot) Covers(line int) bool {
	file := d.Checker.File
	i := file.IndexAt(line)
	return i < 0 || !file.Block(i).Foreign
}

// HasErrors reports whether something in the document would keep it from running.
func (d *Snapshot) HasErrors() bool {
	return d.SettingsErr != nil || len(plan.Errors(d.Checker.Problems(1))) > 0
}

// Snapshot returns a document, brought up to date with the disk, or nil if there is none.
func (s *Store) Snapshot(id ID) *Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d := s.documents[id]; d != nil {
		s.catchUp(d)
	}
	return s.snapshot(s.documents[id])
}

// Read returns a document as a run would find it, with its settings and setup files read afresh.
// It may be a file that the store does not hold.
func (s *Store) Read(id ID) (*Snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forgetFiles()
	if d := s.open[id]; d != nil {
		s.reload(d)
		return s.snapshot(d), nil
	}
	if !id.isPath() {
		return nil, errNotOpen
	}
	d, err := s.load(string(id))
	return s.snapshot(d), err
}

// Peek is Snapshot without a look at the disk.
func (s *Store) Peek(id ID) *Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.snapshot(s.documents[id])
}

// PeekAt returns the open document that holds a file under any name, or nil.
func (s *Store) PeekAt(path string) *Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	d, _ := byName(s.byPath, path)
	return s.snapshot(d)
}

// WithResults lists the documents that have results, in order.
func (s *Store) WithResults() []ID {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.documents)), func(id ID) bool { return s.documents[id].now.Results == nil })
}

// HasFailures reports whether a command of any document has failed.
func (s *Store) HasFailures() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.documents {
		if slices.ContainsFunc(d.now.Results.Noted(), func(e *results.Entry) bool { return e.Failures > 0 }) {
			return true
		}
	}
	return false
}

func (s *Store) snapshot(d *document) *Snapshot {
	if d == nil {
		return nil
	}
	d.now.readers.Add(1)
	snapshot := d.now
	snapshot.Checker = new(*d.now.Checker)
	snapshot.Checker.Files = s.snapshotFiles
	return &snapshot
}

// NextChange returns a channel that is closed once a document's text is no longer that of a revision.
func (s *Store) NextChange(id ID, revision int) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.documents[id]
	if d == nil || d.now.Revision != revision {
		changed := make(chan struct{})
		close(changed)
		return changed
	}
	if d.changed == nil {
		d.changed = make(chan struct{})
	}
	return d.changed
}
