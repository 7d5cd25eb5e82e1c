package lsp

import (
	"fmt"

	"go.lsp.dev/protocol"

	"shout/lsp/results"
	"shout/lsp/store"
	"shout/parser"
	"shout/project/plan"
	"shout/project/source"
	"shout/runner/report"
)

// maxDiagnostics bounds what one keystroke can cost, for each of problems and failures.
const maxDiagnostics = 500

const staleNotice = "stale: something that ran before this has changed; run again"

func newDiagnostic(r protocol.Range, severity protocol.DiagnosticSeverity, code, message string) protocol.Diagnostic {
	return protocol.Diagnostic{Range: r, Severity: severity, Code: protocol.String(code), Source: protocol.NewOptional("shout"), Message: protocol.String(message)}
}

// diagnostics returns all of a document's.
func (s *server) diagnostics(d *store.Snapshot) []protocol.Diagnostic {
	all := []protocol.Diagnostic{}
	if d.IsOrdinary() {
		return all
	}
	onFirstLine := func(severity protocol.DiagnosticSeverity, code, message string) {
		all = append(all, newDiagnostic(lineRange(d.Mapper, 0), severity, code, report.Visible(message)))
	}
	isTranscript := !d.IsForeign && !d.IsOpaque
	if isTranscript && d.SettingsErr != nil {
		onFirstLine(protocol.DiagnosticSeverityError, "bad-settings", d.SettingsErr.Error())
	}
	if isTranscript && d.Checker.File.Size() > source.MaxSize {
		onFirstLine(protocol.DiagnosticSeverityError, "unreadable", source.ErrTooLarge.Error())
	}
	for _, p := range append(problems(d), d.Findings()...) {
		all = append(all, s.problemDiagnostic(d, p))
	}
	for _, note := range d.Results.FileNotes() {
		all = append(all, s.noteDiagnostic(d, &note, fileNoteLine(d, &note), d.Results.AllStale()))
	}
	noted := d.Results.Noted()
	for _, e := range noted[:min(len(noted), maxDiagnostics)] {
		for i := range e.Notes {
			all = append(all, s.entryDiagnostic(d, e, i))
		}
	}
	if more := len(noted) - maxDiagnostics; more > 0 {
		onFirstLine(protocol.DiagnosticSeverityInformation, "too-many", fmt.Sprintf("%s after the first %d not shown", report.Plural(more, "failure"), maxDiagnostics))
	}
	return all
}

// problems returns those to show in a document. One of another language gets only what
// breaks it as a setup file, since what is wrong with its shell is a shell server's to say.
func problems(d *store.Snapshot) []parser.Problem {
	switch {
	case d.IsOpaque, d.IsForeign && d.Checker.UsedBy == nil:
		return nil
	case d.IsForeign:
		return plan.Errors(d.Checker.Problems(maxDiagnostics))
	}
	return d.Checker.Problems(maxDiagnostics)
}

// fileNoteLine returns where to show a note that is about no block.
func fileNoteLine(d *store.Snapshot, note *results.Note) int {
	// An opaque file's results go with its first change, so their lines still hold.
	if d.IsOpaque {
		return note.RanAt()
	}
	return 0
}

func (s *server) relate(d *store.Snapshot, diagnostic *protocol.Diagnostic, at *parser.Location, message string) {
	if at != nil && s.can.related {
		related := protocol.DiagnosticRelatedInformation{Location: s.location(d, *at), Message: message}
		diagnostic.RelatedInformation = append(diagnostic.RelatedInformation, related)
	}
}

func (s *server) problemDiagnostic(d *store.Snapshot, p parser.Problem) protocol.Diagnostic {
	severities := [...]protocol.DiagnosticSeverity{
		parser.Error:   protocol.DiagnosticSeverityError,
		parser.Warning: protocol.DiagnosticSeverityWarning,
		parser.Hint:    protocol.DiagnosticSeverityHint,
	}
	diagnostic := newDiagnostic(toRange(d.Mapper, p.Range), severities[p.Severity], p.Code, report.Visible(p.Message))
	if p.Code == "unused-macro" && s.can.tags {
		diagnostic.Tags = protocol.NewDiagnosticTags(protocol.DiagnosticTagUnnecessary)
	}
	s.relate(d, &diagnostic, p.Related, "here")
	return diagnostic
}

// entryDiagnostic returns the diagnostic of an entry's nth note.
func (s *server) entryDiagnostic(d *store.Snapshot, e *results.Entry, n int) protocol.Diagnostic {
	note := &e.Notes[n]
	return s.noteDiagnostic(d, note, d.Results.Line(e)+note.Offset, d.Results.Stale(e))
}

func (s *server) noteDiagnostic(d *store.Snapshot, note *results.Note, line int, stale bool) protocol.Diagnostic {
	severity := protocol.DiagnosticSeverityError
	message := note.Message()
	switch note.Code {
	case results.CodeSkipped:
		severity = protocol.DiagnosticSeverityInformation
	case results.CodeTeardown:
		severity = protocol.DiagnosticSeverityWarning
	default:
		message += d.Results.Background
	}
	if stale {
		message = "(stale) " + message + "\n" + staleNotice
	}
	diagnostic := newDiagnostic(lineRange(d.Mapper, line), severity, note.Code, message)
	s.relate(d, &diagnostic, note.Related, "the command in the setup file")
	if s.can.related {
		for _, place := range note.Places {
			related := protocol.DiagnosticRelatedInformation{Location: s.lineLocation(place.Path, place.Line), Message: place.Text}
			diagnostic.RelatedInformation = append(diagnostic.RelatedInformation, related)
		}
	}
	return diagnostic
}
