package store

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"shout/lsp/position"
	"shout/parser"
	"shout/project/check"
	"shout/project/config"
	"shout/project/discover"
	"shout/project/plan"
	"shout/project/source"
)

// document is a snapshot that the store may change, and what only the store knows of it.
type document struct {
	now Snapshot
	// realPath is the path without symlinks, or "" for a document that is not a file.
	realPath string
	// cachedText is the text, or "" since it last changed.
	cachedText string
	// changed, if anyone waits for it, is closed by the next change of the text.
	changed chan struct{}
	// isOnDisk says whether the file was there when it last ran.
	isOnDisk bool
	// fixtures are those that its last run copied.
	fixtures []string
	// stamp stands for an opaque file as it ran.
	stamp string
	// decidedBy is the chore whose search of the workspace ends now.Undecided.
	decidedBy *chore

	uses discover.Uses
	// header is the one that uses and the results' basis were taken from.
	header *plan.Header
}

func (d *document) path() string { return d.now.Checker.Path }

func (d *document) text() string {
	if d.cachedText == "" {
		d.cachedText = d.now.Checker.File.String()
	}
	return d.cachedText
}

// own must come before a change to the document's checker or results. It leaves the old ones to their readers.
func (d *document) own() {
	if d.now.readers.Load() == 0 {
		return
	}
	d.now.readers = new(atomic.Int32)
	d.now.Checker = d.now.Checker.Clone()
	d.now.Mapper.File = d.now.Checker.File
	d.now.Results = d.now.Results.Clone(d.now.Checker.File)
}

// newDocument makes a document of a checked text.
func (s *Store) newDocument(id ID, checker *check.Checker, realPath string) *document {
	d := &document{realPath: realPath}
	d.now = Snapshot{
		ID:      id,
		IsFile:  realPath != "",
		Checker: checker,
		Mapper:  position.NewMapper(checker.File, s.options.Encoding),
		readers: new(atomic.Int32),
	}
	if d.now.IsFile {
		d.now.URI = s.options.URIOf(checker.Path)
	}
	s.revise(d)
	return d
}

// load makes a document of a file that is not open.
func (s *Store) load(path string) (*document, error) {
	isOpaque := !plan.FormatOf(path).Expectations
	var (
		text source.Text
		err  error
	)
	if isOpaque {
		_, err = os.Stat(path)
	} else {
		text, err = s.files.Read(path)
	}
	if err != nil {
		return nil, source.Cause(err)
	}
	d := s.check(ID(path), path, source.Real(path), text.Body)
	d.now.IsOpaque = isOpaque
	return d, nil
}

// check makes a document of a text.
func (s *Store) check(id ID, path, realPath, text string) *document {
	settings, settingsErr := config.Load(s.projectOf(path))
	context := check.Context{Path: path, Files: s.files, Settings: settings, UsedBy: s.usedBy(realPath, nil, settings)}
	d := s.newDocument(id, check.New(context, text), realPath)
	d.now.SettingsErr = settingsErr
	return d
}

// drop forgets a document that is not open.
func (s *Store) drop(d *document) {
	delete(s.documents, d.now.ID)
	s.revise(d)
	s.markChanged(d, d.now.Results != nil)
}

// revise notes that a document's text has changed.
func (s *Store) revise(d *document) {
	s.revisions++
	d.now.Revision = s.revisions
	d.cachedText = ""
	if d.changed != nil {
		close(d.changed)
		d.changed = nil
	}
}

func (s *Store) apply(d *document, edit parser.Edit) {
	d.own()
	s.revise(d)
	changes := d.now.Checker.Apply(edit)
	d.now.Mapper = d.now.Mapper.After(changes[0])
	s.follow(d, changes)
}

// setText gives a document a whole text, as an edit, so that its results follow.
func (s *Store) setText(d *document, text string) {
	if text != d.text() {
		s.apply(d, parser.Edit{Range: parser.Range{End: d.now.Checker.File.End()}, Text: text})
	}
}

// refresh checks a document again after a change to something outside it.
func (s *Store) refresh(d *document) {
	d.own()
	s.follow(d, d.now.Checker.Refresh())
}

// reload is refresh after the settings may have changed too.
func (s *Store) reload(d *document) {
	d.own()
	d.now.Checker.Settings, d.now.SettingsErr = config.Load(s.projectOf(d.path()))
	s.refresh(d)
}

// follow updates what hangs on a document's blocks and directives.
func (s *Store) follow(d *document, changes []parser.Change) {
	checker := d.now.Checker
	set := d.now.Results
	s.markChanged(d, set != nil && set.Follow(changes))
	if set != nil && !d.now.IsOpaque {
		s.markChanged(d, set.SetHasErrors(d.now.HasErrors()))
	}
	if d.header == checker.Header {
		return
	}
	if d.header == nil || !slices.Equal(d.header.Fixtures(), checker.Header.Fixtures()) {
		s.changes.Dependencies = true
	}
	d.header = checker.Header
	if set != nil && !d.now.IsOpaque {
		basis := set.Basis()
		basis.Header = headerBasis(checker)
		s.markChanged(d, set.SetBasis(basis))
	}
	var uses discover.Uses
	if !d.now.IsForeign {
		uses = discover.UsesOf(checker.Path, checker.File)
	}
	differs := len(uses.Setups)+len(d.uses.Setups) > 0 && !reflect.DeepEqual(uses, d.uses)
	d.uses = uses
	if differs && d.now.IsOpen {
		s.changes.Dependencies = true
		s.classify()
	}
}

// headerBasis stands for the directives, setup files and settings that a run depends on.
func headerBasis(c *check.Checker) string {
	var all strings.Builder
	for _, def := range c.Header.Definitions {
		fmt.Fprintf(&all, "%s %q %q\n", def.Name, def.Key, def.Value)
	}
	for _, setup := range c.Header.Setups {
		if setup.File != nil {
			text := withPlainLineEnds(setup.File.String())
			fmt.Fprintf(&all, "%d\n%s", len(text), text)
		}
	}
	settings := c.Settings
	fmt.Fprintf(&all, "%q %q %v %q", settings.Dir, settings.Path, settings.CleanEnv, c.Header.Shell.Args)
	all.WriteString(stampOf(c.Format.OptionsFiles(settings.Dir)))
	if settings.Timeout != nil {
		fmt.Fprint(&all, *settings.Timeout)
	}
	return all.String()
}

// withPlainLineEnds returns a text as it runs. An editor may respell line ends, and add or drop the last, with no edit.
func withPlainLineEnds(text string) string {
	return strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
}
