package lsp

import (
	"context"

	"go.lsp.dev/protocol"
)

// followDisk has the client report changes on disk.
func (s *server) followDisk() {
	if !s.can.watchesFiles {
		return
	}
	options := raw(map[string]any{"watchers": []map[string]string{
		{"globPattern": "**/*.shout"}, {"globPattern": "**/*.{sh,bash,zsh,ps1}"}, {"globPattern": "**/shout.toml"},
	}})
	registration := protocol.Registration{ID: "files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles, RegisterOptions: options}
	s.tasks.start(func() {
		_ = s.client.RegisterCapability(s.ctx, &protocol.RegistrationParams{Registrations: []protocol.Registration{registration}})
	})
}

func (s *server) DidChangeWatchedFiles(_ context.Context, params *protocol.DidChangeWatchedFilesParams) error {
	var paths []string
	for _, change := range params.Changes {
		paths = append(paths, filePaths(change.URI)...)
	}
	s.diskChanged(paths)
	s.testsChanged()
	return nil
}

func (s *server) DidChangeWorkspaceFolders(_ context.Context, params *protocol.DidChangeWorkspaceFoldersParams) error {
	added, removed := folderPaths(params.Event.Added), folderPaths(params.Event.Removed)
	s.store.ChangeFolders(added, removed)
	s.diskChanged(append(added, removed...))
	s.testsChanged()
	return nil
}

func (s *server) diskChanged(paths []string) {
	s.store.DiskChanged(paths)
	s.publisher.publishDiagnostics()
}

func (s *server) testsChanged() {
	if s.can.events {
		s.notify(methodTestsChanged, struct{}{})
	}
}
