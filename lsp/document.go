package lsp

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"go.lsp.dev/uri"

	"shout/lsp/results"
	"shout/parser"
	"shout/project/check"
	"shout/project/config"
	"shout/project/discover"
	"shout/project/plan"
	"shout/project/source"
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
	header      *plan.Header // the one that uses and the results' basis were taken from
	results     *results.Set
	runID       int
	// undecided is set until the workspace has shown whether this is a setup file.
	undecided bool
	editing   bool // an edit of the server's is on its way
	// outOfStep is set after a change that could not be read, until the whole text comes again.
	outOfStep  bool
	savedByKey bool // the coming save is the user's own
}

func (s *server) newDocument(u uri.URI, path, text string, files *source.Files) *document {
	d := &document{uri: u}
	if path != "" {
		d.real = source.Real(path)
	} else {
		path = s.madeUpPath(u)
	}
	context := check.Context{Path: path, Files: files, UsedBy: s.usedBy(d)}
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

func (d *document) String() string {
	if d.text == "" {
		d.text = d.File.String()
	}
	return d.text
}

// basis stands for everything outside the commands that a run depends on.
func (d *document) basis() string {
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
	e.results = d.results != nil && d.results.SetBasis(d.basis()) || e.results
	return e
}
