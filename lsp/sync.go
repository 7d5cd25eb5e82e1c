package lsp

import (
	"context"
	"encoding/json"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"shout/lsp/position"
	"shout/lsp/runs"
	"shout/lsp/store"
)

// wireDocument names a document. Its URI is kept as the client wrote it.
type wireDocument struct {
	URI        string
	LanguageID string
	Version    int32
	Text       string
}

func (s *server) didOpen(_ context.Context, params *struct{ TextDocument wireDocument }) (any, error) {
	item := params.TextDocument
	id, err := parseID(item.URI)
	if err != nil {
		return nil, err
	}
	s.store.Open(store.Opened{ID: id, URI: item.URI, Language: item.LanguageID, Version: item.Version, Text: item.Text})
	s.index.noteChange(id)
	s.publisher.publishDiagnostics()
	return nil, nil
}

// wirePosition and wireChange have pointers, so that a missing field is not taken for a zero.
type wirePosition struct{ Line, Character *uint32 }

type wireChange struct {
	Range *struct{ Start, End wirePosition }
	Text  *string
}

func (p wirePosition) read() (position.Position, bool) {
	return position.Position{Line: orZero(p.Line), Character: orZero(p.Character)}, p.Line != nil && p.Character != nil
}

func (c wireChange) read() (edit store.Edit, ok bool) {
	if c.Range == nil || c.Text == nil {
		return store.Edit{Whole: true, Text: orZero(c.Text)}, c.Text != nil
	}
	start, hasStart := c.Range.Start.read()
	end, hasEnd := c.Range.End.read()
	inOrder := start.Line < end.Line || start.Line == end.Line && start.Character <= end.Character
	return store.Edit{Start: start, End: end, Text: *c.Text}, hasStart && hasEnd && inOrder
}

func (s *server) didChange(data []byte) error {
	var params struct {
		TextDocument   wireDocument
		ContentChanges []wireChange
	}
	// A value of the wrong type does not keep the others from being read, so the document is usually known.
	wellFormed := json.Unmarshal(data, &params) == nil
	id, err := parseID(params.TextDocument.URI)
	if err != nil {
		return err
	}
	edits := make([]store.Edit, len(params.ContentChanges))
	for i, change := range params.ContentChanges {
		edit, ok := change.read()
		edits[i] = edit
		wellFormed = wellFormed && ok
	}
	if !wellFormed {
		s.store.LoseStep(id)
		return invalid("a change has no text or a malformed range")
	}
	err = s.store.Change(id, params.TextDocument.Version, edits)
	s.index.noteChange(id)
	s.publisher.publishDiagnostics()
	return err
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	id := idOf(params.TextDocument.URI)
	delete(s.savedByKey, id)
	s.store.Close(id)
	s.index.noteChange("")
	s.publisher.publishDiagnostics()
	return nil
}

func (s *server) WillSave(_ context.Context, params *protocol.WillSaveTextDocumentParams) error {
	s.savedByKey[idOf(params.TextDocument.URI)] = params.Reason == protocol.TextDocumentSaveReasonManual
	return nil
}

// DidSave is the one place that decides whether a save runs its file.
func (s *server) DidSave(_ context.Context, params *protocol.DidSaveTextDocumentParams) error {
	id := idOf(params.TextDocument.URI)
	byKey := s.savedByKey[id]
	delete(s.savedByKey, id)
	s.diskChanged(filePaths(params.TextDocument.URI))
	if !byKey || !s.settings.Load().RunOnSave {
		return nil
	}
	d, err := s.openSnapshot(id)
	if err != nil {
		return err
	}
	defer d.Release()
	// A watch runs the file because it has changed.
	if !d.IsTest() || s.runs.Watches(d.Checker.Path) {
		return nil
	}
	run, err := s.runs.Start(s.ctx, runs.Request{Documents: []runs.Document{{ID: id}}})
	if err == nil {
		s.tasks.start(func() { s.executeUnasked(run, "save") })
	}
	return err
}

func filePaths(uris ...uri.URI) []string {
	var paths []string
	for _, u := range uris {
		if u.IsFile() {
			paths = append(paths, string(idOf(u)))
		}
	}
	return paths
}
