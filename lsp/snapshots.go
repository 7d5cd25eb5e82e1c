package lsp

import (
	"context"
	"math"
	"path/filepath"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"shout/lsp/position"
	"shout/lsp/store"
	"shout/parser"
)

func idOf(u uri.URI) store.ID {
	if u.IsFile() {
		return store.ID(filepath.Clean(u.FsPath()))
	}
	return store.ID(u)
}

// parseID is idOf for a URI that the library has not read.
func parseID(written string) (store.ID, error) {
	u, err := uri.Parse(written)
	if err != nil || written == "" {
		return "", invalid("%q is not a URI", written)
	}
	return idOf(u), nil
}

// snapshot returns a document, open or not, or nil. Whatever that finds to have changed on disk is published first.
func (s *server) snapshot(id store.ID) *store.Snapshot {
	d := s.store.Snapshot(id)
	s.publisher.publishDiagnostics()
	return d
}

// openSnapshot is snapshot for a document that must be open.
func (s *server) openSnapshot(id store.ID) (*store.Snapshot, error) {
	d := s.snapshot(id)
	if d != nil && d.IsOpen {
		return d, nil
	}
	if d != nil {
		d.Release()
	}
	return nil, invalid("%s is not open", id)
}

// awaitRole waits, briefly, to learn whether a document is a setup file.
func (s *server) awaitRole(ctx context.Context, id store.ID) {
	d := s.store.Peek(id)
	if d == nil {
		return
	}
	d.Release()
	if d.Undecided != nil {
		s.stepAside(ctx)
		<-d.Undecided
	}
}

// answer gives the answer to a request about an open document. There is none for one that is not shout's.
func answer[R any](s *server, u uri.URI, compute func(d *store.Snapshot) R) (result R, err error) {
	d, err := s.openSnapshot(idOf(u))
	if err != nil {
		return result, err
	}
	defer d.Release()
	if d.IsForeign || d.IsOrdinary() {
		return result, nil
	}
	return compute(d), nil
}

// answerAt is answer for a position. There is none outside the transcript's own lines.
func answerAt[R any](s *server, at *protocol.TextDocumentPositionParams, compute func(d *store.Snapshot, at parser.Pos) R) (R, error) {
	return answer(s, at.TextDocument.URI, func(d *store.Snapshot) (result R) {
		pos := d.Mapper.Pos(position.Position(at.Position))
		if !d.Covers(pos.Line) {
			return result
		}
		return compute(d, pos)
	})
}

// answerAside is answer for work that grows with the file. Typing goes on meanwhile.
func answerAside[R any](ctx context.Context, s *server, u uri.URI, compute func(d *store.Snapshot) R) (R, error) {
	result, err := answer(s, u, func(d *store.Snapshot) (result R) {
		s.stepAside(ctx)
		// One at a time leaves a core for typing, and gives the client time to cancel what it no longer needs.
		if err := s.wholeFileTurn.take(ctx); err != nil {
			return result
		}
		defer s.wholeFileTurn.release()
		return compute(d)
	})
	if err == nil {
		err = ctx.Err()
	}
	return result, err
}

func toRange(m position.Mapper, r parser.Range) protocol.Range {
	return protocol.Range{Start: protocol.Position(m.Position(r.Start)), End: protocol.Position(m.Position(r.End))}
}

// lineRange returns the client's range of a line's text.
func lineRange(m position.Mapper, line int) protocol.Range {
	return toRange(m, parser.Span(line, 0, math.MaxInt))
}

// fileLines returns the file's first and last line within a client's range.
func fileLines(m position.Mapper, r protocol.Range) (first, last int) {
	return m.FileLine(int(r.Start.Line)), m.FileLine(int(r.End.Line))
}

// location returns the client's form of a place in any file.
func (s *server) location(from *store.Snapshot, at parser.Location) protocol.Location {
	if at.Path == from.Checker.Path {
		return protocol.Location{URI: uri.URI(from.URI), Range: toRange(from.Mapper, at.Range)}
	}
	d := s.store.PeekAt(at.Path)
	if d != nil {
		defer d.Release()
		return protocol.Location{URI: uri.URI(d.URI), Range: toRange(d.Mapper, at.Range)}
	}
	file, err := from.Checker.Files.Shared(at.Path, parser.Options{IsSetup: true, Flavor: from.Checker.File.Flavor})
	if err != nil {
		file = &parser.File{}
	}
	return protocol.Location{URI: uri.File(at.Path), Range: toRange(position.NewMapper(file, s.can.encoding), at.Range)}
}
