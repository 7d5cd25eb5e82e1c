package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"shout/lsp/results"
	"shout/parser"
	"shout/runner/report"
)

const acceptTitle = "Accept actual output"

// runnable reports whether a document is a test.
func (d *document) runnable() bool {
	return !d.File.IsSetup && d.File.CommandAt(d.File.Len()-1) >= 0
}

func (d *document) command(title, name string, args arguments) protocol.Command {
	args.URI = string(d.uri)
	return protocol.Command{Title: title, Command: name, Arguments: []protocol.LSPAny{raw(args)}}
}

func (d *document) acceptCommand(e *results.Entry) protocol.Command {
	return d.command(acceptTitle, commandAccept, arguments{Line: new(d.results.Line(e)), Result: &[2]int{d.runID, e.ID()}})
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
		if s.can.preferredActions && *action.Kind == protocol.CodeActionKindQuickFix {
			action.IsPreferred = new(true)
		}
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
		action := &protocol.CodeAction{Title: acceptTitle, Kind: new(protocol.CodeActionKindQuickFix)}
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
			Title: report.Visible(p.Fix.Title), Kind: new(protocol.CodeActionKindQuickFix),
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
