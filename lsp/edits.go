package lsp

import (
	"context"
	"errors"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"shout/lsp/position"
	"shout/lsp/store"
	"shout/parser"
)

const (
	// editAttempts is how often an edit is worked out anew for a user who keeps typing.
	editAttempts = 5
	// changePatience is how long to wait for a change that the client may send only after its answer to an edit.
	changePatience = time.Second
)

var errOutOfStep = errors.New("a change from the editor was malformed, so an edit could land in the wrong place; reopen the file")

// editQueue has the server's edits take turns. A second, as from a double
// click, must be worked out from the text that the first leaves.
type editQueue struct {
	turn turn
	// unconfirmed has, for each document that the client has agreed to edit, what is closed when the new text has come.
	unconfirmed map[store.ID]<-chan struct{}
}

// editTarget is a file at one moment.
type editTarget struct {
	uri    string
	mapper position.Mapper
	// version is nil for a file that is not open.
	version *int32
}

func (s *server) documentEdit(d *store.Snapshot, edits []parser.Edit) *protocol.WorkspaceEdit {
	target := editTarget{uri: d.URI, mapper: d.Mapper}
	if d.IsOpen {
		target.version = new(d.Version)
	}
	all := &protocol.WorkspaceEdit{}
	s.addEdits(all, target, edits)
	return all
}

// addEdits adds one file's edits, with the version that they are for if the client can check it.
func (s *server) addEdits(all *protocol.WorkspaceEdit, target editTarget, edits []parser.Edit) {
	plain := make([]protocol.TextEdit, len(edits))
	for i, edit := range edits {
		plain[i] = protocol.TextEdit{Range: toRange(target.mapper, edit.Range), NewText: edit.Text}
	}
	if !s.can.versionedEdits {
		if all.Changes == nil {
			all.Changes = map[uri.URI][]protocol.TextEdit{}
		}
		all.Changes[uri.URI(target.uri)] = plain
		return
	}
	change := &protocol.TextDocumentEdit{Edits: make([]protocol.TextDocumentEditElement, len(plain))}
	change.TextDocument.URI = uri.URI(target.uri)
	change.TextDocument.Version = target.version
	for i := range plain {
		change.Edits[i] = &plain[i]
	}
	all.DocumentChanges = append(all.DocumentChanges, change)
}

// applyEdits has the client edit a document, and returns the revision that it edited. If the
// user types first, the client refuses, and the edits are worked out again for the new text.
func (s *server) applyEdits(ctx context.Context, id store.ID, label string, compute func(*store.Snapshot) []parser.Edit) (revision int, err error) {
	s.stepAside(ctx)
	if err := s.edits.turn.take(ctx); err != nil {
		return 0, err
	}
	defer s.edits.turn.release()
	if last := s.edits.unconfirmed[id]; last != nil && !await(ctx, last, changePatience) {
		return 0, errors.New("the editor has not sent the text that the last edit left; open the file, or save it")
	}
	delete(s.edits.unconfirmed, id)

	for range editAttempts {
		edit, revision, err := s.computeEdit(id, compute)
		if edit == nil {
			return 0, err
		}
		changed := s.store.NextChange(id, revision)
		reply, err := s.client.ApplyEdit(ctx, &protocol.ApplyWorkspaceEditParams{Label: &label, Edit: *edit})
		if err != nil {
			return 0, err
		}
		if reply != nil && reply.Applied {
			s.edits.unconfirmed[id] = changed
			return revision, nil
		}
		if !await(ctx, changed, changePatience) {
			break
		}
	}
	return 0, errors.New("the editor did not apply the edit")
}

// computeEdit works out an edit of a document as it is now. It returns nil if there is nothing to change.
func (s *server) computeEdit(id store.ID, compute func(*store.Snapshot) []parser.Edit) (edit *protocol.WorkspaceEdit, revision int, err error) {
	d := s.snapshot(id)
	if d == nil {
		return nil, 0, errors.New("the file is gone, so it was not edited")
	}
	defer d.Release()
	edits := compute(d)
	switch {
	case len(edits) == 0:
		return nil, 0, nil
	case d.OutOfStep:
		return nil, 0, errOutOfStep
	case !d.IsOpen && s.isOpenAsOther(d):
		return nil, 0, errors.New("the file is open under another name; run it there")
	}
	return s.documentEdit(d, edits), d.Revision, nil
}

// isOpenAsOther reports whether a closed document's text is that of a buffer, by way of a link, and not the disk's.
func (s *server) isOpenAsOther(d *store.Snapshot) bool {
	other := s.store.PeekAt(d.Checker.Path)
	if other != nil {
		other.Release()
	}
	return other != nil
}
