package lsp

import (
	"fmt"
	"maps"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"shout/parser"
	"shout/project/source"
)

// indexPaths rebuilds byPath. If a file is open under two names, each name keeps its own document.
func (s *server) indexPaths() {
	clear(s.byPath)
	for _, u := range slices.Sorted(maps.Keys(s.open)) {
		if d := s.open[u]; d.real != "" {
			if s.byPath[d.Path] = d; s.byPath[d.real] == nil {
				s.byPath[d.real] = d
			}
		}
	}
}

// byName looks a path up as it is, and then without symlinks.
func byName[V any](values map[string]V, path string) (V, bool) {
	value, ok := values[path]
	if !ok {
		value, ok = values[source.Real(path)]
	}
	return value, ok
}

// buffer is how checks see open setup files.
func (s *server) buffer(path string) (string, bool) {
	if d, ok := byName(s.byPath, path); ok {
		return d.String(), true
	}
	return "", false
}

// snapshot returns the files as they are now, for use without the lock. own, if
// not nil, is a document that must stand for its path, which may be made up.
func (s *server) snapshot(own *document) *source.Files {
	texts := map[string]string{}
	for path, d := range s.byPath {
		texts[path] = d.String()
	}
	if own != nil {
		texts[own.Path] = own.String()
	}
	return &source.Files{Buffer: func(path string) (string, bool) { return byName(texts, path) }}
}

// current returns an open document, brought up to date with its setup files on disk.
func (s *server) current(u uri.URI) (*document, error) {
	d := s.open[u]
	if d == nil {
		return nil, invalid("%s is not open", u)
	}
	if d.SetupsChanged() {
		s.refresh(d)
	}
	return d, nil
}

// refresh checks a document again after a change to something outside it.
func (s *server) refresh(d *document) {
	s.react(d, d.follow(d.Refresh()))
	s.publish(d)
}

func (s *server) react(d *document, e effects) {
	if e.results {
		s.resultsChanged(d)
	}
	if e.uses {
		s.classify()
	}
}

// refreshUsers checks again the documents that name d in @setup.
func (s *server) refreshUsers(d *document) {
	refresh := func(other *document) {
		if other != d && slices.Contains(other.uses.Setups, d.real) && other.SetupsChanged() {
			s.refresh(other)
		}
	}
	for _, other := range s.open {
		refresh(other)
	}
	for _, other := range s.closed {
		refresh(other)
	}
}

// readDocument returns a document for a file as files has it.
func (s *server) readDocument(path string, files *source.Files) (*document, error) {
	text, err := files.Read(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s.newDocument(uri.File(path), path, text.Body, files), nil
}

// keepClosed makes d the one document of a file that is not open.
func (s *server) keepClosed(d *document) {
	s.dropClosed(d.real)
	s.closed[d.real] = d
}

// dropClosed forgets, and returns, the document of a file that is not open. It publishes no more.
func (s *server) dropClosed(path string) *document {
	d := s.closed[path]
	if d != nil {
		delete(s.closed, path)
		delete(s.dirty, d)
		d.results = nil
	}
	return d
}

// location returns the client's form of a place in any file.
func (s *server) location(from *document, at parser.Location) protocol.Location {
	if at.Path == from.Path {
		return protocol.Location{URI: from.uri, Range: from.span(at.Range)}
	}
	if d, ok := byName(s.byPath, at.Path); ok {
		return protocol.Location{URI: d.uri, Range: d.span(at.Range)}
	}
	file, err := s.files.Shared(at.Path, parser.Options{IsSetup: true, Flavor: from.File.Flavor})
	if err != nil {
		file = &parser.File{}
	}
	return protocol.Location{URI: uri.File(at.Path), Range: mapper{file: file, utf8: s.can.utf8}.span(at.Range)}
}
