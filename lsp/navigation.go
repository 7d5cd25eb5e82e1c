package lsp

import (
	"context"
	"errors"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"shout/lsp/language"
	"shout/lsp/position"
	"shout/lsp/store"
	"shout/parser"
)

func (s *server) Definition(_ context.Context, params *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	return answerAt(s, &params.TextDocumentPositionParams, func(d *store.Snapshot, pos parser.Pos) protocol.DefinitionResult {
		at := language.Definition(d.Checker, pos)
		if at == nil {
			return nil
		}
		return protocol.LocationSlice{s.location(d, *at)}
	})
}

// search is a name's mentions, in the files as they were at the request.
type search struct {
	usage *language.Usage
	// targets has each file with a mention, by its path.
	targets map[string]editTarget
}

// findUsage searches the workspace for the name at a position. It returns nil if there is none.
func (s *server) findUsage(ctx context.Context, at *protocol.TextDocumentPositionParams) (*search, error) {
	return answerAt(s, at, func(d *store.Snapshot, pos parser.Pos) *search {
		name, _, ok := language.NameAt(d.Checker, pos)
		if !ok {
			return nil
		}
		frozen := s.store.Freeze(d.ID)
		s.stepAside(ctx)
		transcripts := sync.OnceValue(func() []string {
			found, excluded := frozen.Transcripts(ctx)
			return append(found, excluded...)
		})
		project := language.Project{Files: frozen.Files, Users: frozen.Users(ctx), Transcripts: transcripts}
		found := &search{usage: project.Find(d.Checker, name), targets: map[string]editTarget{}}
		for path, file := range found.usage.Files {
			found.targets[path] = s.targetIn(frozen, path, file)
		}
		return found
	})
}

// targetIn returns a file whose tree was parsed from frozen texts.
func (s *server) targetIn(frozen *store.Frozen, path string, file *parser.File) editTarget {
	target := editTarget{uri: string(uri.File(path)), mapper: position.NewMapper(file, s.can.encoding)}
	if buffer, ok := frozen.Buffer(path); ok {
		target.uri = buffer.URI
		target.version = &buffer.Version
		target.mapper.HasBOM = buffer.HasBOM
	}
	return target
}

func (s *server) References(ctx context.Context, params *protocol.ReferenceParams) ([]protocol.Location, error) {
	found, err := s.findUsage(ctx, &params.TextDocumentPositionParams)
	if found == nil {
		return nil, err
	}
	locations := []protocol.Location{}
	for _, m := range found.usage.Mentions {
		if target := found.targets[m.Path]; !m.Defines || params.Context.IncludeDeclaration {
			locations = append(locations, protocol.Location{URI: uri.URI(target.uri), Range: toRange(target.mapper, m.Range)})
		}
	}
	return locations, ctx.Err()
}

func (s *server) PrepareRename(_ context.Context, params *protocol.PrepareRenameParams) (protocol.PrepareRenameResult, error) {
	return answerAt(s, &params.TextDocumentPositionParams, func(d *store.Snapshot, pos parser.Pos) protocol.PrepareRenameResult {
		_, r, ok := language.NameAt(d.Checker, pos)
		if !ok {
			return nil
		}
		return new(toRange(d.Mapper, r))
	})
}

func (s *server) Rename(ctx context.Context, params *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	found, err := s.findUsage(ctx, &params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, invalid("only a macro, a function or a variable can be renamed")
	}
	if err := found.usage.CheckName(params.NewName); err != nil {
		return nil, invalid("%v", err)
	}
	if err := s.checkUnchanged(idOf(params.TextDocument.URI), found.targets); err != nil {
		return nil, err
	}
	all := &protocol.WorkspaceEdit{}
	var edits []parser.Edit
	for i, m := range found.usage.Mentions {
		edits = append(edits, parser.Edit{Range: m.Range, Text: params.NewName})
		if i+1 == len(found.usage.Mentions) || found.usage.Mentions[i+1].Path != m.Path {
			s.addEdits(all, found.targets[m.Path], edits)
			edits = nil
		}
	}
	return all, ctx.Err()
}

// checkUnchanged refuses edits of files that have changed during the search. Not every
// client checks versions, and an edit of a file that was not open then has none.
func (s *server) checkUnchanged(own store.ID, targets map[string]editTarget) error {
	now := s.store.Freeze(own)
	for path, target := range targets {
		if buffer, ok := now.Buffer(path); ok && buffer.OutOfStep {
			return errOutOfStep
		}
		if text, err := now.Files.Read(path); err != nil || text.Body != target.mapper.File.String() {
			return errors.New(path + " changed meanwhile; try again")
		}
	}
	return nil
}
