package lsp

import (
	"context"
	"math"
	"shout/lsp/results"
	"shout/parser"
	"shout/runner/event"
	"shout/runner/report"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

const acceptTitle = "Accept actual output"

// runnable reports whether a document is a test.
func (d *document) runnable() bool {
	return d.File.Syntax != parser.Setup && d.File.CommandAt(d.File.Len()-1) >= 0
}

func (d *document) command(title, name string, args arguments) protocol.Command {
	args.URI = string(d.uri)
	return protocol.Command{Title: title, Command: name, Arguments: []protocol.LSPAny{raw(args)}}
}

func (d *document) acceptCommand(e *results.Entry) protocol.Command {
	return d.command(acceptTitle, commandAccept, arguments{Line: new(d.results.Line(e)), Result: &[2]int{d.runID, e.ID()}})
}

// lastResult returns what a run lens says of the lines [from, to).
func (d *document) lastResult(from, to int) string {
	if d.results == nil {
		return ""
	}
	var counts [event.Verdicts]int
	stale := false
	for _, e := range d.results.Judged(from, to) {
		counts[e.Verdict]++
		stale = stale || d.results.Stale(e)
	}
	if whole := d.results.Whole; whole != nil && to == math.MaxInt {
		counts[whole.Verdict]++
	}
	switch {
	case d.results.Running:
		return " (running…)"
	case counts == [event.Verdicts]int{}:
		return ""
	case stale:
		return " (" + report.Count(counts) + ", stale)"
	}
	return " (" + report.Count(counts) + ")"
}

func (s *server) CodeLens(ctx context.Context, params *protocol.CodeLensParams) ([]protocol.CodeLens, error) {
	d, err := s.current(params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	s.awaitDecision(ctx, d)
	lenses := []protocol.CodeLens{}
	add := func(line int, command protocol.Command) {
		at := protocol.Position{Line: uint32(line)}
		lenses = append(lenses, protocol.CodeLens{Range: protocol.Range{Start: at, End: at}, Command: command})
	}
	pair := func(what string, from, to int, args arguments) {
		update := "Update " + what
		if s.settings.RunLenses {
			add(from, d.command("Run "+what+d.lastResult(from, to), commandRun, args))
		} else {
			update += d.lastResult(from, to)
		}
		add(from, d.command(update, commandUpdate, args))
	}
	if !d.runnable() {
		return lenses, nil
	}
	pair("file", 0, math.MaxInt, arguments{})
	for _, section := range d.File.Sections() {
		if section.Commands > 0 {
			pair("section", section.Line, section.End, arguments{Line: &section.Line})
		}
	}
	if d.results != nil {
		noted := d.results.Noted()
		for _, e := range noted[:min(len(noted), maxDiagnostics)] {
			if d.results.Acceptable(e) {
				add(d.results.Line(e), d.acceptCommand(e))
			}
		}
	}
	return lenses, nil
}

func (s *server) InlayHint(_ context.Context, params *protocol.InlayHintParams) ([]protocol.InlayHint, error) {
	d, err := s.current(params.TextDocument.URI)
	if err != nil || d.results == nil {
		return []protocol.InlayHint{}, err
	}
	entries := d.results.Judged(int(params.Range.Start.Line), int(params.Range.End.Line)+1)
	hints, padding := make([]protocol.InlayHint, len(entries)), new(true)
	for i, e := range entries {
		label := e.Verdict.String()
		switch e.Verdict {
		case event.Passed:
			label = "✓ " + report.Duration(e.Duration)
		case event.Failed:
			label = "✗ " + report.Duration(e.Duration)
		default:
		}
		if d.results.Stale(e) {
			label += " (stale)"
		}
		hints[i] = protocol.InlayHint{Position: d.wholeLine(d.results.Line(e)).End, Label: protocol.String(label), PaddingLeft: padding}
	}
	return hints, nil
}

func (s *server) CodeAction(ctx context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	d, err := s.current(params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	first, last := int(params.Range.Start.Line), int(params.Range.End.Line)
	if last > first && params.Range.End.Character == 0 {
		last-- // a selection of whole lines ends on the next
	}
	actions := slices.Concat(s.acceptActions(d, first, last), s.quickFixes(d, first, last))
	// An editor asks by kind and by itself when it saves, and then runs what it gets.
	if len(params.Context.Only) == 0 || params.Context.TriggerKind != protocol.CodeActionTriggerKindAutomatic {
		s.awaitDecision(ctx, d)
		actions = append(actions, s.runActions(d, first)...)
	}
	all := []protocol.CommandOrCodeAction{}
	for _, action := range actions {
		wanted := len(params.Context.Only) == 0 || slices.ContainsFunc(params.Context.Only, func(kind protocol.CodeActionKind) bool {
			return kind == "" || strings.HasPrefix(string(*action.Kind)+".", string(kind)+".")
		})
		if wanted && s.can.actionLiterals {
			all = append(all, action)
		} else if wanted && action.Command.Command != "" {
			all = append(all, &action.Command)
		}
	}
	return all, nil
}

func (s *server) acceptActions(d *document, first, last int) []*protocol.CodeAction {
	above := d.File.CommandAt(d.File.IndexAt(first))
	if d.results == nil {
		return nil
	} else if above >= 0 {
		first = d.File.LineOf(d.File.Block(above))
	}
	for _, e := range d.results.Judged(first, last+1) {
		if !d.results.Acceptable(e) {
			continue
		}
		action := &protocol.CodeAction{Title: acceptTitle, Kind: new(protocol.CodeActionKindQuickFix), IsPreferred: new(true)}
		action.Diagnostics = []protocol.Diagnostic{s.noteDiagnostic(d, e, &e.Notes[0])}
		if s.can.applyEdit {
			action.Command = d.acceptCommand(e)
		} else if edits, err := d.results.Edits(e); err == nil {
			action.Edit = s.addEdits(&protocol.WorkspaceEdit{}, d.editTarget(), edits)
		}
		return []*protocol.CodeAction{action}
	}
	return nil
}

func (s *server) quickFixes(d *document, first, last int) []*protocol.CodeAction {
	var actions []*protocol.CodeAction
	for _, p := range d.Problems(maxDiagnostics) {
		if p.Fix == nil || p.Range.Start.Line > last || p.Range.End.Line < first {
			continue
		}
		action := &protocol.CodeAction{
			Title: report.Visible(p.Fix.Title), Kind: new(protocol.CodeActionKindQuickFix), IsPreferred: new(true),
			Diagnostics: []protocol.Diagnostic{s.problemDiagnostic(d, p)},
		}
		switch creates := p.Fix.Create != ""; {
		case creates && s.can.createsFiles && s.can.actionLiterals:
			create := &protocol.CreateFile{Kind: "create", URI: uri.File(p.Fix.Create), Options: &protocol.CreateFileOptions{IgnoreIfExists: new(true)}}
			action.Edit = &protocol.WorkspaceEdit{DocumentChanges: []protocol.DocumentChange{create}}
		case !creates && s.can.actionLiterals:
			action.Edit = s.addEdits(&protocol.WorkspaceEdit{}, d.editTarget(), p.Fix.Edits)
		case creates || s.can.applyEdit:
			action.Command = d.command(action.Title, commandFix, arguments{Line: &p.Range.Start.Line, Title: p.Fix.Title, Version: d.version})
		}
		actions = append(actions, action)
	}
	return actions
}

// runActions are the lenses again, for clients that have none.
func (s *server) runActions(d *document, line int) []*protocol.CodeAction {
	var actions []*protocol.CodeAction
	add := func(title, name string, line *int) {
		if name != commandUpdate || s.can.applyEdit {
			actions = append(actions, &protocol.CodeAction{
				Title: title, Kind: new(protocol.CodeActionKind("source.shout")), Command: d.command(title, name, arguments{Line: line}),
			})
		}
	}
	if len(s.runs) > 0 {
		add("Stop running", commandStop, nil)
	}
	if !d.runnable() {
		return actions
	}
	add("Run file", commandRun, nil)
	add("Update file", commandUpdate, nil)
	heading := -1
	for i := d.File.IndexAt(line); i >= 0 && heading < 0; i-- {
		if b := d.File.Block(i); b.Kind == parser.Heading {
			heading = d.File.LineOf(b)
		}
	}
	if from, _, ok := d.File.Target(line); ok && from > heading {
		add("Run up to this command", commandRun, &from)
		add("Update this command", commandUpdate, &from)
	}
	if from, _, ok := d.File.Target(heading); ok && from == heading {
		add("Run section", commandRun, &heading)
		add("Update section", commandUpdate, &heading)
	}
	return actions
}
