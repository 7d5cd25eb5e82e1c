package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"shout/lsp/results"
	"shout/parser"
	"shout/project/source"
	"shout/runner/event"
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
	// A second edit, as from a double click, must be worked out from the text that the first leaves.
	for d.editing {
		if err := ctx.Err(); err != nil {
			return err
		}
		s.pause(ctx)
	}
	d.editing = true
	defer func() { d.editing = false }()
	for attempt := 1; ; attempt++ {
		edits, version := compute(), d.version
		if len(edits) == 0 {
			return nil
		}
		if d.outOfStep {
			return errors.New("a change from the editor was malformed, so an edit could land in the wrong place; reopen the file")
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
		applied := err == nil && reply != nil && reply.Applied
		if err != nil || applied && s.can.versionedEdits {
			return err
		}
		// A client may send the edit, or the typing that it refused for, only after its answer.
		for wait := 0; d.isOpen && d.version == version && wait < 20; wait++ {
			s.pause(ctx)
		}
		if applied {
			return nil
		}
		if d.version == version || attempt == attempts {
			return errors.New("the editor did not apply the edit")
		}
	}
}

func (s *server) pause(ctx context.Context) {
	s.unlocked(ctx, func() { time.Sleep(10 * time.Millisecond) })
}

// mending is the edits that accept some failures.
type mending struct {
	edits    []parser.Edit
	entries  []*results.Entry
	failures int
	// warning says what was left, or is in doubt.
	warning error
}

func mend(set *results.Set, entries []*results.Entry) (m mending) {
	for _, e := range entries {
		if e.Block == nil || !e.Verdict.Fails() {
			continue
		}
		edits, err := []parser.Edit(nil), errors.New("the command did not finish")
		if len(e.Runs) > 0 {
			edits, err = set.Edits(e)
		}
		if err != nil {
			m.warning = cmp.Or(m.warning, fmt.Errorf("line %d was not updated: %w", set.Line(e)+1, err))
			continue
		}
		if set.Stale(e) {
			m.warning = cmp.Or(m.warning, fmt.Errorf("line %d was updated from a run that began before your last edit; run again to check it", set.Line(e)+1))
		}
		m.edits, m.entries, m.failures = append(m.edits, edits...), append(m.entries, e), m.failures+e.Failures
	}
	return m
}

// acceptAll applies the output of the failures among entries, and returns how many it mended.
func (s *server) acceptAll(ctx context.Context, d *document, label string, entries []*results.Entry) int {
	var m mending
	set := d.results
	err := s.applyEdits(ctx, d, label, func() []parser.Edit {
		// A newer run's results are the only ones that follow edits.
		if m = (mending{}); d.results == set {
			m = mend(set, entries)
		}
		return m.edits
	})
	if err != nil {
		m = mending{warning: err}
	}
	// They go when the edit comes back as a change, but it may come late, or for a closed file never.
	for _, e := range m.entries {
		if e.Block != nil && d.results == set {
			set.Void(e)
			s.resultsChanged(d)
		}
	}
	if m.warning != nil {
		s.tell(protocol.MessageTypeWarning, m.warning.Error())
	}
	return m.failures
}

// accept is the command shout.accept.
func (s *server) accept(ctx context.Context, d *document, args arguments) map[string]int {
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
	return map[string]int{"updated": s.acceptAll(ctx, d, acceptTitle, fresh)}
}
