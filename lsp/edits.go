package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"shout/lsp/results"
	"shout/parser"
	"shout/runner/event"
	"shout/runner/source"
	"slices"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// editTarget is a file at one moment.
type editTarget struct {
	mapper
	uri uri.URI
	// version is nil for a file that is not open.
	version *int32
}

func (d *document) editTarget() editTarget {
	target := editTarget{mapper: d.mapper, uri: d.uri}
	if d.isOpen {
		target.version = new(d.version)
	}
	return target
}

// addEdits adds one file's edits, with the version that they are for if the client can check it.
func (s *server) addEdits(all *protocol.WorkspaceEdit, target editTarget, edits []parser.Edit) *protocol.WorkspaceEdit {
	plain := make([]protocol.TextEdit, len(edits))
	for i, edit := range edits {
		plain[i] = protocol.TextEdit{Range: target.span(edit.Range), NewText: edit.Text}
	}
	if !s.can.versionedEdits {
		if all.Changes == nil {
			all.Changes = map[uri.URI][]protocol.TextEdit{}
		}
		all.Changes[target.uri] = plain
		return all
	}
	change := &protocol.TextDocumentEdit{Edits: make([]protocol.TextDocumentEditElement, len(plain))}
	change.TextDocument.URI, change.TextDocument.Version = target.uri, target.version
	for i := range plain {
		change.Edits[i] = &plain[i]
	}
	all.DocumentChanges = append(all.DocumentChanges, change)
	return all
}

// applyEdits has the client edit d. If the user types first, the client refuses,
// and the edits are worked out again for the new text.
func (s *server) applyEdits(ctx context.Context, d *document, label string, compute func() []parser.Edit) error {
	const attempts = 5
	for attempt := 1; ; attempt++ {
		edits, version := compute(), d.version
		if len(edits) == 0 {
			return nil
		}
		if !d.isOpen {
			if text, err := source.Read(d.Path); err != nil || text.Body != d.String() || s.byPath[d.real] != nil {
				return errors.New("the file changed during the run, so it was not updated")
			}
		}
		params := &protocol.ApplyWorkspaceEditParams{Label: &label, Edit: *s.addEdits(&protocol.WorkspaceEdit{}, d.editTarget(), edits)}
		var (
			reply *protocol.ApplyWorkspaceEditResult
			err   error
		)
		s.unlocked(ctx, func() { reply, err = s.client.ApplyEdit(ctx, params) })
		if err != nil || reply != nil && reply.Applied {
			return err
		}
		// A client may send the typing that it refused for only after its refusal.
		for wait := 0; d.version == version && wait < 10; wait++ {
			s.unlocked(ctx, func() { time.Sleep(20 * time.Millisecond) })
		}
		if d.version == version || attempt == attempts {
			return errors.New("the editor did not apply the edit")
		}
	}
}

// mend returns the edits that accept the output of the failures among entries, how many
// failures they mend, and why one was left.
func mend(set *results.Set, entries []*results.Entry) (edits []parser.Edit, mended int, left error) {
	for _, e := range entries {
		if e.Block == nil || !e.Verdict.Fails() {
			continue
		}
		more, err := []parser.Edit(nil), errors.New("the command did not finish")
		if len(e.Runs) > 0 {
			more, err = set.Edits(e)
		}
		if err != nil {
			left = cmp.Or(left, fmt.Errorf("line %d was not updated: %w", set.Line(e)+1, err))
			continue
		}
		edits, mended = append(edits, more...), mended+e.Failures
	}
	return edits, mended, left
}

// acceptAll applies the output of the failures among entries, and returns how many it mended.
func (s *server) acceptAll(ctx context.Context, d *document, label string, entries []*results.Entry) (mended int) {
	set := d.results
	var left error
	err := s.applyEdits(ctx, d, label, func() (edits []parser.Edit) {
		// A newer run's results are the only ones that follow edits.
		if mended = 0; d.results == set {
			edits, mended, left = mend(set, entries)
		}
		return edits
	})
	if err != nil {
		mended, left = 0, err
	}
	if left != nil {
		s.tell(protocol.MessageTypeWarning, left.Error())
	}
	return mended
}

// accept is the command shout.accept.
func (s *server) accept(ctx context.Context, d *document, args arguments) any {
	var entries []*results.Entry
	switch set := d.results; {
	case set == nil:
	case args.Result != nil:
		if e := set.ByID(args.Result[1]); e != nil && args.Result[0] == d.runID {
			entries = []*results.Entry{e}
		}
	default:
		if from, to, ok := d.lines(args.Line); ok {
			entries = set.Judged(from, to)
		}
	}
	entries = slices.DeleteFunc(entries, func(e *results.Entry) bool { return e.Verdict != event.Failed })
	fresh := slices.DeleteFunc(slices.Clone(entries), func(e *results.Entry) bool { return d.results.Stale(e) })
	if len(entries) == 0 {
		s.tell(protocol.MessageTypeInfo, "there is no failure to accept here")
	} else if len(fresh) < len(entries) {
		s.tell(protocol.MessageTypeWarning, "not accepted, because the result is "+staleNotice)
	}
	return raw(map[string]int{"updated": s.acceptAll(ctx, d, acceptTitle, fresh)})
}
