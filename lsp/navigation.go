package lsp

import (
	"context"
	"maps"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"shout/lsp/language"
	"shout/parser"
	"shout/project/discover"
)

func (s *server) Definition(_ context.Context, params *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	d, err := s.current(params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	if at := language.Definition(d.Checker, d.pos(params.Position)); at != nil {
		return protocol.LocationSlice{s.location(d, *at)}, nil
	}
	return nil, nil
}

// foundMacro is a macro's mentions, and the files that hold them as they were at the request.
type foundMacro struct {
	*language.Macro
	files map[string]editTarget
}

// findMacro searches the workspace for the macro at a position. It returns nil if there is none.
func (s *server) findMacro(ctx context.Context, at *protocol.TextDocumentPositionParams) (*foundMacro, error) {
	d, err := s.current(at.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	name, _, ok := language.MacroAt(d.Checker, d.pos(at.Position))
	if !ok {
		return nil, nil
	}
	open := map[string]editTarget{}
	for path, d := range s.byPath {
		open[path] = d.editTarget()
	}
	open[d.Path] = d.editTarget()
	project, scan := language.Project{Files: s.snapshot(d)}, s.scanner(ctx)
	var onDisk map[string][]discover.User
	s.unlocked(ctx, func() { onDisk = scan() })

	project.Users = maps.Clone(onDisk)
	for _, d := range s.open {
		for _, setup := range append([]string{d.real}, d.uses.Setups...) {
			project.Users[setup] = s.withOpen(onDisk[setup], setup)
		}
	}
	found, path, options := &foundMacro{files: map[string]editTarget{}}, d.Path, d.File.Options
	s.unlocked(ctx, func() {
		found.Macro = project.FindMacro(path, options, name)
		for path, file := range found.Files {
			target, isOpen := byName(open, path)
			if !isOpen {
				target = editTarget{uri: uri.File(path), mapper: mapper{utf8: s.can.utf8}}
			}
			target.file = file
			found.files[path] = target
		}
	})
	return found, ctx.Err()
}

func (s *server) References(ctx context.Context, params *protocol.ReferenceParams) ([]protocol.Location, error) {
	macro, err := s.findMacro(ctx, &params.TextDocumentPositionParams)
	if macro == nil || err != nil {
		return nil, err
	}
	locations := []protocol.Location{}
	for _, m := range macro.Mentions {
		if file := macro.files[m.Path]; !m.Defines || params.Context.IncludeDeclaration {
			locations = append(locations, protocol.Location{URI: file.uri, Range: file.span(m.Range)})
		}
	}
	return locations, nil
}

func (s *server) PrepareRename(_ context.Context, params *protocol.PrepareRenameParams) (protocol.PrepareRenameResult, error) {
	d, err := s.current(params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	if _, r, ok := language.MacroAt(d.Checker, d.pos(params.Position)); ok {
		return new(d.span(r)), nil
	}
	return nil, nil
}

func (s *server) Rename(ctx context.Context, params *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	macro, err := s.findMacro(ctx, &params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	if macro == nil {
		return nil, invalid("only a macro can be renamed")
	}
	if err := macro.CheckName(params.NewName); err != nil {
		return nil, invalid("%v", err)
	}
	all := &protocol.WorkspaceEdit{}
	var edits []parser.Edit
	for i, m := range macro.Mentions {
		edits = append(edits, parser.Edit{Range: m.Range, Text: params.NewName})
		if i+1 == len(macro.Mentions) || macro.Mentions[i+1].Path != m.Path {
			s.addEdits(all, macro.files[m.Path], edits)
			edits = nil
		}
	}
	return all, nil
}
