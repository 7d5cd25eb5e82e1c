package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"shout/lsp/results"
	"shout/lsp/store"
	"shout/parser"
	"shout/runner/report"
)

// runKind is the kind of the actions that run, stop or go through several files.
const runKind = protocol.CodeActionKind("source.shout")

func (s *server) CodeAction(ctx context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	// An editor asks by kind and by itself when it saves, and then runs what it gets.
	mayRun := len(params.Context.Only) == 0 || params.Context.TriggerKind != protocol.CodeActionTriggerKindAutomatic
	if mayRun {
		s.awaitRole(ctx, idOf(params.TextDocument.URI))
	}
	return answer(s, params.TextDocument.URI, func(d *store.Snapshot) []protocol.CommandOrCodeAction {
		selected := params.Range
		if selected.End.Line > selected.Start.Line && selected.End.Character == 0 {
			selected.End.Line-- // a selection of whole lines ends on the next
		}
		first, last := fileLines(d.Mapper, selected)
		if !d.Covers(first) && !d.Covers(last) {
			return s.offer(s.quickFixes(d, first, last), params.Context.Only)
		}
		actions := slices.Concat(s.remedyActions(d, first, last), s.quickFixes(d, first, last))
		if mayRun {
			actions = append(actions, s.runActions(d, first)...)
		}
		return s.offer(actions, params.Context.Only)
	})
}

// offer returns the actions of the kinds that were asked for, in the form that the client takes.
func (s *server) offer(actions []*protocol.CodeAction, only []protocol.CodeActionKind) []protocol.CommandOrCodeAction {
	offered := []protocol.CommandOrCodeAction{}
	for _, action := range actions {
		includes := func(kind protocol.CodeActionKind) bool {
			return kind == "" || strings.HasPrefix(string(*action.Kind)+".", string(kind)+".")
		}
		switch {
		case len(only) > 0 && !slices.ContainsFunc(only, includes):
		case s.can.actionLiterals:
			offered = append(offered, action)
		case action.Command.Command != "":
			offered = append(offered, &action.Command)
		}
	}
	return offered
}

// newQuickFix starts an action that is the nth best answer to a diagnostic.
func (s *server) newQuickFix(title string, diagnostic protocol.Diagnostic, n int) *protocol.CodeAction {
	action := &protocol.CodeAction{Title: title, Kind: new(protocol.CodeActionKindQuickFix), Diagnostics: []protocol.Diagnostic{diagnostic}}
	if s.can.preferredActions && n == 0 {
		action.IsPreferred = new(true)
	}
	return action
}

// remedyActions returns those of the first failure within some lines that has any.
func (s *server) remedyActions(d *store.Snapshot, first, last int) []*protocol.CodeAction {
	file := d.Checker.File
	if above := file.CommandAt(file.IndexAt(first)); above >= 0 {
		first = file.LineOf(file.Block(above))
	}
	for _, e := range d.Results.Judged(first, last+1) {
		var actions []*protocol.CodeAction
		for n, remedy := range remedies(d.Results, e) {
			action := s.newQuickFix(remedy.title, s.entryDiagnostic(d, e, 0), n)
			if s.can.applyEdit {
				action.Command = remedy.commandFor(d, e)
			} else if !d.OutOfStep {
				action.Edit = s.documentEdit(d, d.Results.Mend([]*results.Entry{e}, remedy.way).Edits)
			}
			actions = append(actions, action)
		}
		if len(actions) > 0 {
			return actions
		}
	}
	return nil
}

func fixesOf(p parser.Problem) []*parser.Fix {
	return slices.DeleteFunc([]*parser.Fix{p.Fix, p.OtherFix}, func(fix *parser.Fix) bool { return fix == nil })
}

func (s *server) quickFixes(d *store.Snapshot, first, last int) []*protocol.CodeAction {
	if d.OutOfStep {
		return nil
	}
	var actions []*protocol.CodeAction
	for _, p := range problems(d) {
		if p.Range.Start.Line > last || p.Range.End.Line < first {
			continue
		}
		for n, fix := range fixesOf(p) {
			action := s.newQuickFix(report.Visible(fix.Title), s.problemDiagnostic(d, p), n)
			// The server creates a file itself. Neovim skips a CreateFile that has ignoreIfExists, and truncates without it.
			if fix.Create == "" && s.can.actionLiterals {
				action.Edit = s.documentEdit(d, fix.Edits)
			} else if fix.Create != "" || s.can.applyEdit {
				args := atLine(d, p.Range.Start.Line)
				args.Title = fix.Title
				args.Version = d.Version
				action.Command = newCommand(d, action.Title, commandFix, args)
			}
			actions = append(actions, action)
		}
	}
	return actions
}

// runActions are the lenses again, for clients that have none.
func (s *server) runActions(d *store.Snapshot, line int) []*protocol.CodeAction {
	var actions []*protocol.CodeAction
	add := func(title, name string, args arguments) {
		if s.can.applyEdit || !needsEdits(name) {
			actions = append(actions, &protocol.CodeAction{Title: title, Kind: new(runKind), Command: newCommand(d, title, name, args)})
		}
	}
	activity := s.runs.Activity()
	if activity.IsRunning {
		add("Stop running", commandStop, arguments{})
	}
	if activity.IsWatching {
		add("Stop watching", commandWatch, arguments{Enable: new(false)})
	}
	if !d.IsTest() {
		return actions
	}
	add("Run file", commandRun, arguments{})
	add("Update file", commandUpdate, arguments{})
	file := d.Checker.File
	heading := headingAbove(file, line)
	if from, _, ok := file.Target(line); ok && from > heading {
		add("Run up to this command", commandRun, atLine(d, from))
		add("Update this command", commandUpdate, atLine(d, from))
	}
	if from, _, ok := file.Target(heading); ok && from == heading {
		add("Run section", commandRun, atLine(d, heading))
		add("Update section", commandUpdate, atLine(d, heading))
	}
	if activity.HasRun {
		add("Run last again", commandRunLast, arguments{})
	}
	add("Run failed tests", commandRunFailed, arguments{})
	if !activity.IsWatching {
		add("Start watching", commandWatch, arguments{Enable: new(true)})
	}
	if s.store.HasFailures() {
		if s.can.asksQuestions {
			add("Review all failures", commandReview, arguments{})
		}
		add("Accept all failures", commandAcceptAll, arguments{})
	}
	return actions
}

// headingAbove returns the line of the last heading at or above a line, or -1.
func headingAbove(file *parser.File, line int) int {
	for i := file.IndexAt(line); i >= 0; i-- {
		if b := file.Block(i); b.Kind == parser.Heading {
			return file.LineOf(b)
		}
	}
	return -1
}
