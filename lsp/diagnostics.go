package lsp

import (
	"fmt"

	"go.lsp.dev/protocol"

	"shout/lsp/results"
	"shout/parser"
	"shout/project/source"
	"shout/runner/report"
)

// maxDiagnostics bounds what one keystroke can cost, for each of problems and failures.
const maxDiagnostics = 500

const staleNotice = "stale: something that ran before this has changed; run again"

func newDiagnostic(r protocol.Range, severity protocol.DiagnosticSeverity, code, message string) protocol.Diagnostic {
	return protocol.Diagnostic{Range: r, Severity: severity, Code: protocol.String(code), Source: protocol.NewOptional("shout"), Message: protocol.String(message)}
}

func (s *server) relate(d *document, diagnostic *protocol.Diagnostic, at *parser.Location, message string) {
	if at != nil && s.can.related {
		diagnostic.RelatedInformation = []protocol.DiagnosticRelatedInformation{{Location: s.location(d, *at), Message: message}}
	}
}

func (s *server) problemDiagnostic(d *document, p parser.Problem) protocol.Diagnostic {
	severities := [...]protocol.DiagnosticSeverity{
		parser.Error: protocol.DiagnosticSeverityError, parser.Warning: protocol.DiagnosticSeverityWarning, parser.Hint: protocol.DiagnosticSeverityHint,
	}
	diagnostic := newDiagnostic(d.span(p.Range), severities[p.Severity], p.Code, report.Visible(p.Message))
	if p.Code == "unused-macro" && s.can.tags {
		diagnostic.Tags = protocol.NewDiagnosticTags(protocol.DiagnosticTagUnnecessary)
	}
	s.relate(d, &diagnostic, p.Related, "here")
	return diagnostic
}

func (s *server) noteDiagnostic(d *document, e *results.Entry, note *results.Note) protocol.Diagnostic {
	severity, message := protocol.DiagnosticSeverityError, note.Message()
	switch note.Code {
	case results.CodeSkipped:
		severity = protocol.DiagnosticSeverityInformation
	case results.CodeTeardown:
		severity = protocol.DiagnosticSeverityWarning
	default:
		message += d.results.Background
	}
	if d.results.Stale(e) {
		message = "(stale) " + message + "\n" + staleNotice
	}
	diagnostic := newDiagnostic(d.wholeLine(d.results.Line(e)+note.Offset), severity, note.Code, message)
	s.relate(d, &diagnostic, note.Related, "the command in the setup file")
	return diagnostic
}

// publish sends all of a document's diagnostics.
func (s *server) publish(d *document) {
	all := []protocol.Diagnostic{}
	onFirstLine := func(severity protocol.DiagnosticSeverity, code, message string) {
		all = append(all, newDiagnostic(d.wholeLine(0), severity, code, report.Visible(message)))
	}
	if d.settingsErr != nil {
		onFirstLine(protocol.DiagnosticSeverityError, "bad-settings", d.settingsErr.Error())
	}
	if d.File.Size() > source.MaxSize {
		onFirstLine(protocol.DiagnosticSeverityError, "unreadable", source.ErrTooLarge.Error())
	}
	for _, p := range d.Problems(maxDiagnostics) {
		all = append(all, s.problemDiagnostic(d, p))
	}
	if d.results != nil {
		noted := d.results.Noted()
		for _, e := range noted[:min(len(noted), maxDiagnostics)] {
			for i := range e.Notes {
				all = append(all, s.noteDiagnostic(d, e, &e.Notes[i]))
			}
		}
		if more := len(noted) - maxDiagnostics; more > 0 {
			onFirstLine(protocol.DiagnosticSeverityInformation, "too-many", fmt.Sprintf("%s after the first %d not shown", report.Plural(more, "failure"), maxDiagnostics))
		}
	}
	params := &protocol.PublishDiagnosticsParams{URI: d.uri, Diagnostics: all}
	if d.isOpen {
		params.Version = protocol.NewOptional(d.version)
	}
	_ = s.client.PublishDiagnostics(s.ctx, params) // a failed write ends the connection
}

// retract takes back a document's diagnostics.
func (s *server) retract(d *document) {
	_ = s.client.PublishDiagnostics(s.ctx, &protocol.PublishDiagnosticsParams{URI: d.uri, Diagnostics: []protocol.Diagnostic{}})
}
