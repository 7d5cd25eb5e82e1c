package lsp

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"shout/lsp/results"
	"shout/parser"
	"shout/runner/check"
	"shout/runner/config"
	"shout/runner/discover"
	"shout/runner/plan"
	"shout/runner/source"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// document is a transcript, usually one that is open in the editor.
type document struct {
	*check.Checker
	mapper
	// uri is spelled as the client spells it.
	uri uri.URI
	// real is the path without symlinks. It is "" for a document that is not a file, whose Path is made up.
	real    string
	isOpen  bool
	version int32
	text    string // the file's text, or "" since it last changed

	settingsErr error
	uses        discover.Uses
	header      *plan.Header // the one that uses and the results' context were taken from
	results     *results.Set
	runID       int
	// undecided is set until the workspace has shown whether this is a setup file.
	undecided  bool
	savedByKey bool // the coming save is the user's own
}

func (s *server) newDocument(u uri.URI, path, text string) *document {
	d := &document{uri: u}
	if path != "" {
		d.real = source.Real(path)
	} else {
		path = s.madeUpPath(u)
	}
	context := check.Context{Path: path, Files: s.files, UsedBy: s.usedBy(d)}
	context.Settings, d.settingsErr = config.Load(s.workspace.projectOf(path))
	text, d.bom = strings.CutPrefix(text, source.BOM)
	d.Checker = check.New(context, text)
	d.file, d.utf8 = d.File, s.can.utf8
	d.follow(nil)
	return d
}

// madeUpPath places a document that is not a file in the workspace, under a name that no file has.
func (s *server) madeUpPath(u uri.URI) string {
	dir, _ := os.Getwd() // without one, the root will do
	if len(s.workspace.folders) > 0 {
		dir = s.workspace.folders[0]
	}
	return filepath.Join("/", dir, u.Scheme()+":"+filepath.Base(u.Path()))
}

// kind is Transcript for any file but a cram file: the client has said that it is one.
func (d *document) kind() *plan.Kind {
	if d.File.Syntax == parser.Cram {
		return plan.Cram
	}
	return plan.Transcript
}

func (d *document) String() string {
	if d.text == "" {
		d.text = d.File.String()
	}
	return d.text
}

// context stands for everything outside the commands that a run depends on.
func (d *document) context() string {
	var all strings.Builder
	for _, def := range d.Header.Definitions {
		fmt.Fprintf(&all, "%s %q %q\n", def.Name, def.Key, def.Value)
	}
	for _, setup := range d.Header.Setups {
		if setup.File != nil {
			all.WriteString(setup.File.String())
		}
	}
	fmt.Fprintln(&all, d.Settings.Path, d.Settings.CleanEnv, d.Header.Shell.Args)
	return all.String()
}

// effects says what else a change to a document calls for.
type effects struct{ results, uses bool }

// follow updates what hangs on the blocks and the directives.
func (d *document) follow(changes []parser.Change) (e effects) {
	e.results = d.results != nil && d.results.Follow(changes)
	if d.header == d.Header {
		return e
	}
	uses := discover.UsesOf(d.Path, d.File)
	e.uses = len(uses.Setups)+len(d.uses.Setups) > 0
	d.header, d.uses = d.Header, uses
	e.results = d.results != nil && d.results.SetContext(d.context()) || e.results
	return e
}

// buffer is how checks see open setup files.
func (s *server) buffer(path string) (string, bool) {
	d := s.byPath[path]
	if d == nil {
		d = s.byPath[source.Real(path)]
	}
	if d == nil {
		return "", false
	}
	return d.String(), true
}

// snapshot returns the files as they are now, for use without the lock.
func (s *server) snapshot() *source.Files {
	texts := map[string]string{}
	for _, d := range s.open {
		texts[cmp.Or(d.real, d.Path)] = d.String()
	}
	return &source.Files{Buffer: func(path string) (string, bool) {
		text, open := texts[path]
		if !open {
			text, open = texts[source.Real(path)]
		}
		return text, open
	}}
}

// current returns an open document, brought up to date with its setup files on disk.
func (s *server) current(u uri.URI) (*document, error) {
	d := s.open[u]
	if d == nil {
		return nil, invalid("%s is not open", u)
	}
	if d.SetupsChanged() {
		s.refresh(d)
	}
	return d, nil
}

// refresh checks a document again after a change to something outside it.
func (s *server) refresh(d *document) {
	s.react(d, d.follow(d.Refresh()))
	s.publish(d)
}

func (s *server) react(d *document, e effects) {
	if e.results {
		s.resultsChanged(d)
	}
	if e.uses {
		s.classify()
	}
}

// refreshUsers checks again the open documents that name d in @setup.
func (s *server) refreshUsers(d *document) {
	for _, other := range s.open {
		if other != d && slices.Contains(other.uses.Setups, d.real) && other.SetupsChanged() {
			s.refresh(other)
		}
	}
}

// documentAt returns the open document of a path, or else one read from the disk.
func (s *server) documentAt(path string) (*document, error) {
	if d := s.byPath[source.Real(path)]; d != nil {
		return d, nil
	}
	text, err := source.Read(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s.newDocument(uri.File(path), path, text.Body), nil
}

// location returns the client's form of a place in any file.
func (s *server) location(from *document, at parser.Location) protocol.Location {
	if at.Path == from.Path {
		return protocol.Location{URI: from.uri, Range: from.span(at.Range)}
	}
	if d := s.byPath[source.Real(at.Path)]; d != nil {
		return protocol.Location{URI: d.uri, Range: d.span(at.Range)}
	}
	file, err := s.files.Shared(at.Path, parser.Options{Syntax: parser.Setup, Flavor: from.File.Flavor})
	if err != nil {
		file = &parser.File{}
	}
	return protocol.Location{URI: uri.File(at.Path), Range: mapper{file: file, utf8: s.can.utf8}.span(at.Range)}
}
