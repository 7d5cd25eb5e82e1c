package lsp

import (
	"context"
	"fmt"

	"go.lsp.dev/protocol"

	"shout/lsp/results"
	"shout/lsp/store"
	"shout/runner/event"
	"shout/runner/report"
)

// summary says what the last results of a file or a section are, or is "" if there are none.
func summary(t results.Tally) string {
	switch {
	case t.State == results.Running:
		return "running…"
	case t.Counts == [event.Verdicts]int{}:
		return ""
	case t.AnyStale:
		return report.Count(t.Counts) + ", stale"
	case t.State == results.Partial && t.Missing > 0:
		return fmt.Sprintf("%s, %d to run", report.Count(t.Counts), t.Missing)
	case t.State == results.Partial && t.SharedFailed:
		return report.Count(t.Counts) + ", but a shared command failed"
	}
	return report.Count(t.Counts)
}

func (s *server) CodeLens(ctx context.Context, params *protocol.CodeLensParams) ([]protocol.CodeLens, error) {
	s.awaitRole(ctx, idOf(params.TextDocument.URI))
	return answerAside(ctx, s, params.TextDocument.URI, s.lenses)
}

func (s *server) lenses(d *store.Snapshot) []protocol.CodeLens {
	if !d.IsTest() {
		return []protocol.CodeLens{}
	}
	sections := d.Checker.File.Sections()
	// Growing the list would set the collector going beside the next keystroke.
	lenses := make([]protocol.CodeLens, 0, 2*(1+len(sections)))
	add := func(line int, command protocol.Command) {
		at := protocol.Position{Line: uint32(d.Mapper.ClientLine(line))}
		lenses = append(lenses, protocol.CodeLens{Range: protocol.Range{Start: at, End: at}, Command: command})
	}
	runLenses := s.settings.Load().RunLenses
	addPair := func(line int, what string, tally results.Tally, args arguments) {
		last := summary(tally)
		if last != "" {
			last = " (" + last + ")"
		}
		if runLenses {
			add(line, newCommand(d, "Run "+what+last, commandRun, args))
			last = ""
		}
		add(line, newCommand(d, "Update "+what+last, commandUpdate, args))
	}
	addPair(0, "file", d.Results.Tally(), arguments{})
	for _, section := range sections {
		if section.Commands > 0 {
			addPair(section.Line, "section", d.Results.TallyWithin(section.Line, section.End), atLine(d, section.Line))
		}
	}
	noted := d.Results.Noted()
	for _, e := range noted[:min(len(noted), maxDiagnostics)] {
		for _, remedy := range remedies(d.Results, e) {
			add(d.Results.Line(e), remedy.commandFor(d, e))
		}
	}
	return lenses
}

func (s *server) InlayHint(ctx context.Context, params *protocol.InlayHintParams) ([]protocol.InlayHint, error) {
	return answerAside(ctx, s, params.TextDocument.URI, func(d *store.Snapshot) []protocol.InlayHint {
		first, last := fileLines(d.Mapper, params.Range)
		entries := d.Results.Judged(first, last+1)
		hints := make([]protocol.InlayHint, len(entries))
		padding := new(true)
		for i, e := range entries {
			end := lineRange(d.Mapper, d.Results.Line(e)).End
			hints[i] = protocol.InlayHint{Position: end, Label: protocol.String(hintLabel(d.Results, e)), PaddingLeft: padding}
		}
		return hints
	})
}

func hintLabel(set *results.Set, e *results.Entry) string {
	label := e.Verdict.String()
	switch e.Verdict {
	case event.Passed:
		label = "✓ " + report.Duration(e.Duration)
	case event.Failed:
		label = "✗ " + report.Duration(e.Duration)
	default:
	}
	if set.Stale(e) {
		label += " (stale)"
	}
	return label
}
