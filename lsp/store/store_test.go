package store_test

import (
	"context"
	"path/filepath"
	"slices"
	"testing"

	"shout/internal/testenv"
	"shout/lsp/store"
)

func newStore(t *testing.T) *store.Store {
	ctx, cancel := context.WithCancel(t.Context())
	s := store.New(ctx, store.Options{URIOf: func(path string) string { return path }, OnChange: func() {}})
	t.Cleanup(func() {
		cancel()
		s.Wait()
	})
	return s
}

func TestAnEditCopiesOnlyWhatIsBeingRead(t *testing.T) {
	s := newStore(t)
	const id = "untitled:a"
	s.Open(store.Opened{ID: id, Text: "$ a\n"})
	typeAtTop := func(text string) *store.Snapshot {
		if err := s.Change(id, 2, []store.Edit{{Text: text}}); err != nil {
			t.Fatal(err)
		}
		return s.Peek(id)
	}
	held := s.Peek(id)
	next := typeAtTop("$ b\n")
	if got := held.Checker.File.String(); got != "$ a\n" {
		t.Errorf("a snapshot became %q", got)
	}
	next.Release()
	last := typeAtTop("$ c\n")
	if last.Checker.File != next.Checker.File || last.Checker.File.String() != "$ c\n$ b\n$ a\n" {
		t.Errorf("with no reader, an edit made a copy, or %q", last.Checker.File)
	}
}

func TestAHalfTypedPathIsNotWatched(t *testing.T) {
	s := newStore(t)
	dir := testenv.Dir(t, nil)
	s.Open(store.Opened{ID: store.ID(filepath.Join(dir, "a.shout")), Text: "@copy /\n@setup .\n@setup s.sh\n$ true\n"})
	if watched := s.Watched(); slices.Contains(watched, "/") || slices.Contains(watched, dir) || !slices.Contains(watched, filepath.Join(dir, "s.sh")) {
		t.Errorf("it watches %q", watched)
	}
}
