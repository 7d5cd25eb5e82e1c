package lsp

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/protocol"

	"shout/project/config"
	"shout/project/plan"
	"shout/project/watch"
)

// retargetInterval is the least time between two changes of what is watched. A run of many files calls for one with each.
const retargetInterval = 250 * time.Millisecond

// followDisk has changes on disk reach the store. The server watches by itself, since
// not every client does. One that does is asked too, in case the system refuses a watch.
func (s *server) followDisk() {
	s.tasks.start(s.watchDisk)
	if !s.can.watchesFiles {
		return
	}
	extensions := strings.ReplaceAll(strings.Join(plan.Extensions(), ","), ".", "")
	options := raw(map[string]any{"watchers": []map[string]string{
		{"globPattern": "**/*.{" + extensions + "}"}, {"globPattern": "**/*.{sh,bash,zsh,ps1}"}, {"globPattern": "**/shout.toml"},
	}})
	registration := protocol.Registration{ID: "files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles, RegisterOptions: options}
	s.tasks.start(func() {
		_ = s.client.RegisterCapability(s.ctx, &protocol.RegistrationParams{Registrations: []protocol.Registration{registration}})
	})
}

// diskWatch is the server's own watch of the workspace, and of what its documents use outside it.
type diskWatch struct {
	server  *server
	watcher *watch.Watcher
	// folders and dependencies are what is watched.
	folders, dependencies []string
	warned                sync.Once
}

func (s *server) watchDisk() {
	w := &diskWatch{server: s}
	var err error
	w.watcher, err = watch.New()
	if err != nil {
		w.warn(err)
		return
	}
	defer w.watcher.Close()
	s.tasks.start(func() {
		for range w.watcher.Ready() {
			w.takeChanges()
		}
	})
	s.publisher.dependenciesDue.raise()
	s.publisher.dependenciesDue.each(s.ctx, retargetInterval, w.retarget)
}

func (w *diskWatch) warn(err error) {
	if err != nil {
		w.warned.Do(func() {
			w.server.tell(protocol.MessageTypeWarning, "some changes on disk will be missed: "+err.Error())
		})
	}
}

// retarget watches what the store now has.
func (w *diskWatch) retarget() {
	folders, dependencies := w.server.store.Folders(), w.server.store.Watched()
	for _, folder := range w.folders {
		if !slices.Contains(folders, folder) {
			w.watcher.RemoveTree(folder)
		}
	}
	var added []string
	for _, folder := range folders {
		if !slices.Contains(w.folders, folder) {
			w.warn(w.watcher.AddTree(folder))
			added = append(added, folder)
		}
	}
	hasNewFolder := len(added) > 0
	if !slices.Equal(dependencies, w.dependencies) {
		w.warn(w.watcher.SetExtra(dependencies))
	}
	for _, path := range dependencies {
		_, wasWatched := slices.BinarySearch(w.dependencies, path)
		// A transcript in the workspace has been watched all along, and a run of all adds a great many.
		inWorkspace := slices.ContainsFunc(folders, func(folder string) bool { return config.Within(folder, path) })
		if !wasWatched && (!inWorkspace || !plan.FormatOf(path).Expectations || isGone(path)) {
			added = append(added, path)
		}
	}
	w.folders = folders
	w.dependencies = dependencies

	// These may have changed after they were read, and before they were watched.
	if len(added) > 0 {
		w.server.diskChanged(added)
	}
	if hasNewFolder {
		w.server.testsChanged()
	}
}

// isGone tells of a file that the watcher may never report, because it came and went before the disk had settled.
func isGone(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (w *diskWatch) takeChanges() {
	changes, err := w.watcher.Take()
	w.warn(err)
	concerns := w.server.store.Concerns()
	settings := map[string]*config.Settings{}
	var paths []string
	anyTest := false
	for _, change := range changes {
		isTest := bearsOnTests(change, settings)
		anyTest = anyTest || isTest
		if isTest || concerns(change.Path) {
			paths = append(paths, change.Path)
		}
	}
	if len(paths) > 0 {
		w.server.diskChanged(paths)
	}
	if anyTest {
		w.server.testsChanged()
	}
}

// bearsOnTests reports whether a change may alter the list of tests. settings remembers each folder's.
func bearsOnTests(change watch.Change, settings map[string]*config.Settings) bool {
	if plan.FormatOf(change.Path).Expectations || filepath.Base(change.Path) == config.FileName {
		return true
	}
	if change.Kind == watch.Modified {
		return false
	}
	dir := filepath.Dir(change.Path)
	if settings[dir] == nil {
		settings[dir], _ = config.Load(dir) // with an error, these are the defaults
	}
	return settings[dir].Includes(change.Path)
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
	s.diskChanged(slices.Concat(added, removed))
	s.testsChanged()
	return nil
}

func (s *server) diskChanged(paths []string) {
	s.store.DiskChanged(paths)
	s.index.noteChange("")
	s.publisher.publishDiagnostics()
}

func (s *server) testsChanged() {
	if s.can.events {
		s.notify(methodTestsChanged, struct{}{})
	}
}
