package store

import (
	"slices"

	"shout/lsp/results"
	"shout/parser"
	"shout/project/check"
	"shout/project/plan"
	"shout/project/source"
)

// FileRun is a file whose run is starting.
type FileRun struct {
	ID    ID
	RunID int
	// ForUpdate is set if the run is that of an update.
	ForUpdate bool
	// Checker holds the text that runs, and becomes the store's.
	Checker *check.Checker
	// IsOpaque is set for a script or a settings file, whose Checker holds no text.
	IsOpaque bool
	// Selected are the lines whose commands were asked for. It is nil if all were.
	Selected Lines
}

// Lines is some lines of a file, as ranges [From, To).
type Lines []struct{ From, To int }

// LinesOf returns the lines of the commands and sections that some lines stand for. It returns nil for nil.
func LinesOf(file *parser.File, lines []int) Lines {
	if lines == nil {
		return nil
	}
	all := make(Lines, len(lines))
	for i, line := range lines {
		all[i].From, all[i].To, _ = file.Target(line) // none is an empty range
	}
	return all
}

// Has reports whether a line is among them. Nil has every line.
func (l Lines) Has(line int) bool {
	for _, r := range l {
		if r.From <= line && line < r.To {
			return true
		}
	}
	return l == nil
}

// StartResults gives a document a new set of results, unless a later run has done so.
func (s *Store) StartResults(run FileRun) {
	ran := run.Checker
	text := ran.File.String()
	fixtures := withLinkTargets(ran.Header.Fixtures())
	description := results.Run{
		ID:           run.RunID,
		Basis:        results.Basis{Header: headerBasis(ran), Fixtures: stampOf(fixtures)},
		Rows:         max(len(ran.Header.Rows()), 1),
		Isolated:     ran.Header.Has("isolate"),
		HasVariables: slices.ContainsFunc(ran.Header.Definitions, func(d plan.Definition) bool { return d.Name == "var" }),
		ForUpdate:    run.ForUpdate,
		Notations:    ran.Header.Notations,
	}
	if description.Isolated && run.Selected != nil {
		description.IsSelected = run.Selected.Has
	}
	set := results.New(ran.File, description)

	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.documents[run.ID]
	// A document that is not a file is gone once it is closed.
	if d == nil && run.ID.isPath() {
		ran.Files = s.files
		d = s.newDocument(run.ID, ran, source.Real(ran.Path))
		s.documents[run.ID] = d
		d.now.IsOpaque = run.IsOpaque
		s.reload(d)
	}
	if d == nil || d.now.IsOpaque != run.IsOpaque || d.now.Results != nil && d.now.Results.Run.ID > run.RunID {
		return
	}
	d.own()
	set.Attach(d.now.Checker.File, text != d.text())
	if run.IsOpaque {
		d.stamp = stampOf([]string{d.path()})
	} else {
		set.SetBasis(results.Basis{Header: headerBasis(d.now.Checker), Fixtures: set.Run.Basis.Fixtures})
		set.SetHasErrors(d.now.HasErrors())
	}
	set.Keep(d.now.Results)
	d.now.Results = set
	d.fixtures = fixtures
	s.changes.Dependencies = s.changes.Dependencies || len(fixtures) > 0
	d.isOnDisk = d.now.IsFile && exists(d.path())
	s.markChanged(d, true)
	s.catchUp(d)
	s.options.OnChange()
}

// ChangeResults changes a document's results, if they are still those of a run.
func (s *Store) ChangeResults(id ID, runID int, change func(*results.Set)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.documents[id]
	if d == nil || d.now.Results == nil || d.now.Results.Run.ID != runID {
		return
	}
	d.own()
	change(d.now.Results)
	s.markChanged(d, true)
	s.options.OnChange()
}

// HideResults hides failures that the editor has agreed to mend in a revision. They would
// go when the edit comes back as a change, but it may come late, or for a closed file never.
func (s *Store) HideResults(id ID, revision int, mended []results.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.documents[id]
	if d == nil || d.now.Results == nil || d.now.Revision != revision {
		return
	}
	d.own()
	d.now.Results.Hide(mended)
	s.markChanged(d, true)
}

// DropResults forgets a document's results.
func (s *Store) DropResults(id ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d := s.documents[id]; d != nil {
		s.dropResults(d)
		s.options.OnChange()
	}
}

func (s *Store) dropResults(d *document) {
	if d.now.Results == nil {
		return
	}
	s.markChanged(d, true)
	d.now.Results = nil
	d.isOnDisk = false
	if !d.now.IsOpen {
		s.drop(d)
	}
}
