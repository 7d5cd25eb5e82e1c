package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"shout/lsp/results"
	"shout/lsp/store"
	"shout/parser"
	"shout/runner/event"
	"shout/runner/report"
)

// remedy is a way to make an expectation fit the last run's output, without running again.
type remedy struct {
	title, command string
	way            results.Way
}

var (
	acceptOutput   = remedy{title: "Accept actual output", command: commandAccept, way: results.Accept}
	wildcardOutput = remedy{title: "Wildcard what differs", command: commandWildcard, way: results.Wildcard}
	updateOutput   = remedy{title: "Update expectations", way: results.Update}
)

// remedies returns those that are offered for an entry.
func remedies(set *results.Set, e *results.Entry) []remedy {
	var offered []remedy
	if set.Acceptable(e) {
		offered = append(offered, acceptOutput)
	}
	if set.CanWildcard(e) {
		offered = append(offered, wildcardOutput)
	}
	return offered
}

func (r remedy) commandFor(d *store.Snapshot, e *results.Entry) protocol.Command {
	args := atLine(d, d.Results.Line(e))
	args.Result = newResultID(e.ID)
	return newCommand(d, r.title, r.command, args)
}

// updated is the answer to a command that accepts.
type updated struct {
	Updated int `json:"updated"`
}

// accept is the commands shout.accept and shout.wildcard.
func (s *server) accept(ctx context.Context, id store.ID, args arguments, how remedy) updated {
	chosen := s.chooseFailures(id, args)
	if len(chosen) == 0 {
		s.tell(protocol.MessageTypeInfo, "there is no failure to accept here")
		return updated{}
	}
	fresh := s.stillValid(ctx, id, chosen, func(set *results.Set, e *results.Entry) bool { return !set.Stale(e) })
	if len(fresh) < len(chosen) {
		s.tell(protocol.MessageTypeWarning, "not accepted, because the result is "+staleNotice)
	}
	return updated{s.mend(ctx, id, fresh, how).Failures}
}

// acceptAll is the command shout.acceptAll.
func (s *server) acceptAll(ctx context.Context) updated {
	s.stepAside(ctx)
	var total updated
	left := 0
	for _, id := range s.store.WithResults() {
		chosen := s.chooseFailures(id, arguments{})
		acceptable := s.stillValid(ctx, id, chosen, (*results.Set).Acceptable)
		left += len(chosen) - len(acceptable)
		total.Updated += s.mend(ctx, id, acceptable, acceptOutput).Failures
	}
	if left > 0 {
		s.tell(protocol.MessageTypeWarning, report.Plural(left, "failure")+" could not be accepted")
	} else if total.Updated == 0 {
		s.tell(protocol.MessageTypeInfo, "there is no failure to accept")
	}
	return total
}

// chooseFailures returns the failures that a command's argument names.
func (s *server) chooseFailures(id store.ID, args arguments) []results.ID {
	d := s.snapshot(id)
	if d == nil {
		return nil
	}
	defer d.Release()
	var entries []*results.Entry
	if args.Result != nil {
		entries = d.Results.Find([]results.ID{args.Result.id()})
	} else if from, to, ok := targetLines(d, args.Line); ok {
		entries = d.Results.Judged(from, to)
	}
	return idsOf(entries, func(e *results.Entry) bool { return e.Verdict == event.Failed })
}

// stillValid leaves out the failures that are not valid once the file's fixtures have been looked at.
func (s *server) stillValid(ctx context.Context, id store.ID, ids []results.ID, isValid func(*results.Set, *results.Entry) bool) []results.ID {
	if len(ids) == 0 {
		return nil
	}
	s.stepAside(ctx)
	s.store.CheckFixtures(id)
	d := s.store.Peek(id)
	if d == nil {
		return nil
	}
	defer d.Release()
	isInvalid := map[results.ID]bool{}
	for _, e := range d.Results.Find(ids) {
		isInvalid[e.ID] = !isValid(d.Results, e)
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id results.ID) bool { return isInvalid[id] })
}

func idsOf(entries []*results.Entry, wanted func(*results.Entry) bool) []results.ID {
	var ids []results.ID
	for _, e := range entries {
		if wanted(e) {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

// mend has the client make the expectations of some failures fit their output, and tells the user what was left.
func (s *server) mend(ctx context.Context, id store.ID, ids []results.ID, how remedy) results.Mending {
	var m results.Mending
	if len(ids) == 0 {
		return m
	}
	revision, err := s.applyEdits(ctx, id, how.title, func(d *store.Snapshot) []parser.Edit {
		m = d.Results.Mend(d.Results.Find(ids), how.way)
		return m.Edits
	})
	if err != nil {
		m = results.Mending{Warning: err}
	}
	s.store.HideResults(id, revision, m.Mended)
	if m.Warning != nil {
		s.tell(protocol.MessageTypeWarning, m.Warning.Error())
	}
	if len(m.Notes) > 0 {
		s.tell(protocol.MessageTypeInfo, strings.Join(m.Notes, "\n"))
	}
	return m
}
