package lsp

import (
	"context"
	"math"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"shout/parser"
	"shout/project/config"
	"shout/project/source"
)

// wireDocument names a document. Its URI is kept as the client wrote it.
type wireDocument struct {
	URI     string
	Version int32
	Text    string
}

func canonical(written string) (uri.URI, error) {
	u, err := uri.Parse(written)
	if err != nil || written == "" {
		return "", invalid("%q is not a URI", written)
	}
	return u, nil
}

func pathOf(u uri.URI) string {
	if u.IsFile() {
		return u.FsPath()
	}
	return ""
}

func (s *server) didOpen(_ context.Context, params *struct{ TextDocument wireDocument }) (any, error) {
	item := params.TextDocument
	u, err := canonical(item.URI)
	if err != nil {
		return nil, err
	}
	s.close(u)
	d := s.newDocument(uri.URI(item.URI), pathOf(u), item.Text, s.files)
	// Failures from a run of all files stay when one of them is opened.
	if failed := s.closed[d.real]; failed != nil && failed.Path == d.Path && failed.String() == d.String() {
		delete(s.closed, d.real)
		failed.uri, failed.bom = d.uri, d.bom
		d = failed
		d.follow(d.Refresh())
		s.resultsChanged(d)
	}
	s.dropClosed(d.real)
	d.isOpen, d.version, s.open[u] = true, item.Version, d
	s.indexPaths()
	if d.undecided = d.real != "" && d.UsedBy == nil && len(d.uses.Setups) == 0 && d.Format.MayBeSetup; d.undecided {
		s.rescan()
	}
	// What is a problem in a transcript may be none in a setup file, so then the first word waits a moment.
	if !d.undecided || len(d.Problems(1)) == 0 {
		s.publish(d)
	}
	s.refreshUsers(d)
	s.classify()
	return nil, nil
}

type wirePosition struct{ Line, Character *uint32 }

// wireChange has pointers, so that a missing field is not taken for a zero.
type wireChange struct {
	Range *struct{ Start, End wirePosition }
	Text  *string
}

// span returns the change's range, which is everything if it has none.
func (c wireChange) span() (r protocol.Range, ok bool) {
	if c.Range == nil {
		return protocol.Range{End: protocol.Position{Line: math.MaxInt32}}, c.Text != nil
	}
	start, end := c.Range.Start, c.Range.End
	if c.Text == nil || start.Line == nil || start.Character == nil || end.Line == nil || end.Character == nil {
		return r, false
	}
	r = protocol.Range{Start: protocol.Position{Line: *start.Line, Character: *start.Character}, End: protocol.Position{Line: *end.Line, Character: *end.Character}}
	return r, r.Start.Line < r.End.Line || r.Start.Line == r.End.Line && r.Start.Character <= r.End.Character
}

func (s *server) didChange(_ context.Context, params *struct {
	TextDocument   wireDocument
	ContentChanges []wireChange
},
) (any, error) {
	u, err := canonical(params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	d := s.open[u]
	if d == nil {
		return nil, invalid("%s is not open", u)
	}
	for _, change := range params.ContentChanges {
		if _, ok := change.span(); !ok {
			d.outOfStep = true
			return nil, invalid("a change has no text or a malformed range")
		}
	}
	var all effects
	for _, change := range params.ContentChanges {
		r, _ := change.span()
		d.outOfStep = d.outOfStep && change.Range != nil
		e := d.follow(d.edit(r, *change.Text))
		all = effects{all.results || e.results, all.uses || e.uses}
	}
	d.version = params.TextDocument.Version
	if d.SetupsChanged() {
		s.react(d, d.follow(d.Refresh()))
	}
	s.react(d, all)
	s.publish(d)
	s.refreshUsers(d)
	return nil, nil
}

func (d *document) edit(r protocol.Range, text string) []parser.Change {
	edit := parser.Edit{Range: parser.Range{Start: d.pos(r.Start), End: d.pos(r.End)}, Text: text}
	if r.Start == (protocol.Position{}) && (!d.bom || r.End != r.Start) {
		edit.Text, d.bom = strings.CutPrefix(text, source.BOM)
	}
	d.text = ""
	return d.Apply(edit)
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	if d := s.close(params.TextDocument.URI); d != nil {
		s.retract(d)
		s.refreshUsers(d)
		s.classify()
	}
	return nil
}

// close forgets a document and stops its run.
func (s *server) close(u uri.URI) *document {
	d := s.open[u]
	if d == nil {
		return nil
	}
	s.cancelRuns(d)
	d.isOpen, d.results = false, nil
	delete(s.open, u)
	delete(s.dirty, d)
	s.indexPaths()
	s.files.Forget()
	return d
}

func (s *server) WillSave(_ context.Context, params *protocol.WillSaveTextDocumentParams) error {
	if d := s.open[params.TextDocument.URI]; d != nil {
		d.savedByKey = params.Reason == protocol.TextDocumentSaveReasonManual
	}
	return nil
}

func (s *server) DidSave(_ context.Context, params *protocol.DidSaveTextDocumentParams) error {
	s.reload()
	s.rescan()
	d := s.open[params.TextDocument.URI]
	if d == nil {
		return nil
	}
	if d.savedByKey && s.settings.RunOnSave && d.runnable() {
		s.background(func() {
			s.locked(func() {
				if d.isOpen && !s.shutDown {
					_, _ = s.runDocument(s.ctx, d, arguments{}, nil, false) // failures are published
				}
			})
		})
	}
	d.savedByKey = false
	return nil
}

func (s *server) DidChangeWatchedFiles(_ context.Context, params *protocol.DidChangeWatchedFilesParams) error {
	for _, change := range params.Changes {
		if d := s.dropClosed(source.Real(pathOf(change.URI))); d != nil {
			s.retract(d)
		}
	}
	s.reload()
	s.rescan()
	return nil
}

func (s *server) DidChangeWorkspaceFolders(_ context.Context, params *protocol.DidChangeWorkspaceFoldersParams) error {
	s.workspace.changeFolders(params.Event.Added, params.Event.Removed)
	s.reload()
	s.rescan()
	return nil
}

// reload reads again what the open documents take from the disk.
func (s *server) reload() {
	s.files.Forget()
	for _, d := range s.open {
		d.Settings, d.settingsErr = config.Load(s.workspace.projectOf(d.Path))
		s.refresh(d)
	}
}
