package store

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"shout/lsp/position"
	"shout/parser"
	"shout/project/plan"
	"shout/project/source"
)

// errNotOpen is the error for a change to a document that the editor does not have open.
var errNotOpen = errors.New("the document is not open")

// Opened is a document as the editor opens it.
type Opened struct {
	ID       ID
	URI      string
	Language string
	Version  int32
	Text     string
}

// Open takes a document from the editor. If its file has results, they follow it.
func (s *Store) Open(opened Opened) {
	s.mu.Lock()
	defer s.mu.Unlock()
	text, hasBOM := strings.CutPrefix(opened.Text, source.BOM)
	d := s.documents[opened.ID]
	isForeign := opened.Language != "" && opened.Language != "shout" && !plan.FormatOf(string(opened.ID)).Expectations
	if d != nil && (d.now.IsOpaque || d.now.IsForeign != isForeign) {
		s.drop(d)
		d = nil
	}
	if d == nil {
		d = s.addOpened(opened.ID, text, isForeign)
	} else {
		s.setText(d, text)
		s.reload(d)
	}
	d.now.URI = opened.URI
	d.now.Version = opened.Version
	d.now.Mapper.HasBOM = hasBOM
	d.now.IsOpen = true
	d.now.OutOfStep = false
	s.open[opened.ID] = d
	s.indexPaths()
	s.markChanged(d, d.now.Results != nil)
	s.changes.Dependencies = true

	s.classify()
	s.refreshUsers(d)
	if checker := d.now.Checker; d.now.IsFile && checker.UsedBy == nil && len(d.uses.Setups) == 0 && checker.Format.MayBeSetup {
		s.decideLater(d)
	}
}

func (s *Store) addOpened(id ID, text string, isForeign bool) *document {
	var d *document
	if id.isPath() {
		d = s.check(id, string(id), source.Real(string(id)), text)
	} else {
		d = s.check(id, s.madeUpPath(string(id)), "", text)
	}
	d.now.IsForeign = isForeign
	s.documents[id] = d
	s.follow(d, nil)
	return d
}

// madeUpPath places a document that is not a file in the workspace, under a name that no file has.
func (s *Store) madeUpPath(uri string) string {
	dir, _ := os.Getwd() // without one, the root will do
	if len(s.folders) > 0 {
		dir = s.folders[0]
	}
	scheme, rest, _ := strings.Cut(uri, ":")
	rest, _, _ = strings.Cut(rest, "?")
	return filepath.Join("/", dir, scheme+":"+path.Base(rest))
}

// Edit is a change from the editor.
type Edit struct {
	// Whole is set if Text replaces everything. Otherwise it replaces what lies between Start and End.
	Whole      bool
	Start, End position.Position
	Text       string
}

// Change edits an open document.
func (s *Store) Change(id ID, version int32, edits []Edit) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.open[id]
	if d == nil {
		return errNotOpen
	}
	for _, edit := range edits {
		s.apply(d, d.convert(edit))
		d.now.OutOfStep = d.now.OutOfStep && !edit.Whole
	}
	d.now.Version = version
	s.markChanged(d, false)
	s.catchUp(d)
	s.refreshUsers(d)
	return nil
}

// convert returns the parser's form of an edit, and notes what it does to a byte-order mark.
func (d *document) convert(edit Edit) parser.Edit {
	mapper := &d.now.Mapper
	converted := parser.Edit{Range: parser.Range{Start: mapper.Pos(edit.Start), End: mapper.Pos(edit.End)}, Text: edit.Text}
	if edit.Whole {
		converted.Range = parser.Range{End: mapper.File.End()}
	}
	if edit.Whole || edit.Start == (position.Position{}) && (!mapper.HasBOM || edit.End != edit.Start) {
		converted.Text, mapper.HasBOM = strings.CutPrefix(edit.Text, source.BOM)
	}
	return converted
}

// LoseStep notes that a change to a document could not be read, so that its text is no longer the editor's.
func (s *Store) LoseStep(id ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d := s.open[id]; d != nil {
		d.now.OutOfStep = true
	}
}

// Close gives a document back to the disk. It stays in the store if it has results.
func (s *Store) Close(id ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.open[id]
	if d == nil {
		return
	}
	s.decide(d)
	d.now.IsOpen = false
	d.now.findings = nil
	d.now.OutOfStep = false
	d.now.Mapper.HasBOM = false
	delete(s.open, id)
	s.indexPaths()
	s.forgetFiles()
	s.revise(d)
	s.markChanged(d, false)
	s.changes.Dependencies = true

	s.refreshUsers(d)
	s.classify()
	s.catchUp(d)
}

// refreshUsers checks again the documents that have d as a setup file: the open ones now, and the others soon.
func (s *Store) refreshUsers(d *document) {
	for _, other := range s.open {
		if other != d && (d.now.Checker.UsedBy != nil || slices.Contains(other.uses.Setups, d.realPath)) {
			s.catchUp(other)
		}
	}
	if d.now.Checker.UsedBy != nil {
		s.schedule().paths[d.realPath] = true
	}
}
