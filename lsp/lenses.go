package lsp

import (
	"context"
	"math"

	"go.lsp.dev/protocol"

	"shout/runner/event"
	"shout/runner/report"
)

// lastResult returns what a run lens says of the lines [from, to).
func (d *document) lastResult(from, to int) string {
	if d.results == nil {
		return ""
	}
	var counts [event.Verdicts]int
	if to == math.MaxInt {
		counts = d.results.Whole
	}
	stale := d.results.AllStale()
	for _, e := range d.results.Judged(from, to) {
		counts[e.Verdict]++
		stale = stale || d.results.Stale(e)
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
