package lsp

import (
	"fmt"
	"time"

	"go.lsp.dev/protocol"

	"shout/lsp/results"
	"shout/parser"
	"shout/runner/report"
	"shout/runner/source"
)

const (
	// maxDiagnostics bounds what one keystroke can cost, for each of problems and failures.
	maxDiagnostics = 500
	// resultsInterval is the least time between two reports of a run's results.
	resultsInterval = 25 * time.Millisecond
)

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

// resultsChanged arranges for the client to hear of new results: at once, unless it just did.
// A run of thousands of commands would otherwise send thousands of ever longer lists.
func (s *server) resultsChanged(d *document) {
	if s.dirty[d] = true; s.flushing {
		return
	}
	s.flushing = true
	s.background(func() {
		for more := true; more; {
			s.locked(func() {
				more = s.flush()
				s.flushing = more
			})
			if more {
				time.Sleep(resultsInterval)
			}
		}
	})
}

// flush tells the client of the changed results, and reports whether there were any.
func (s *server) flush() bool {
	if len(s.dirty) == 0 {
		return false
	}
	for d := range s.dirty {
		if s.publish(d); s.can.results && d.isOpen {
			_ = s.conn.Notify(s.ctx, methodResultsChanged, raw(map[string]any{"uri": d.uri}))
		}
	}
	clear(s.dirty)
	s.askToRefresh(false)
	return true
}

// askToRefresh has the client ask again for what shows results, and if meaning is set for tokens too.
func (s *server) askToRefresh(meaning bool) {
	ask := func(able bool, method string) {
		if !able {
			return
		}
		// One such request is out at a time, however slowly the client answers.
		_, waiting := s.refreshing[method]
		if s.refreshing[method] = true; waiting {
			return
		}
		s.background(func() {
			for again := true; again; {
				s.locked(func() { s.refreshing[method] = false })
				_, _ = s.conn.Call(s.ctx, method, nil, nil) // the client will ask in its own time
				s.locked(func() {
					if again = s.refreshing[method] && s.ctx.Err() == nil; !again {
						delete(s.refreshing, method)
					}
				})
			}
		})
	}
	ask(s.can.refreshLenses, protocol.MethodWorkspaceCodeLensRefresh)
	ask(s.can.refreshHints, protocol.MethodWorkspaceInlayHintRefresh)
	ask(s.can.refreshTokens && meaning, protocol.MethodWorkspaceSemanticTokensRefresh)
}
