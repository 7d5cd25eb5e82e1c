package store

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"shout/project/discover"
	"shout/project/source"
)

// ChangeFolders adds folders to the workspace and removes others.
func (s *Store) ChangeFolders(added, removed []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := slices.DeleteFunc(slices.Clone(s.folders), func(dir string) bool { return slices.Contains(removed, dir) })
	s.folders = slices.Concat(kept, added)
	s.changes.Dependencies = true
}

// Folders returns the workspace's folders.
func (s *Store) Folders() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.folders
}

// projectOf returns the directory in which a run of a transcript is started.
func (s *Store) projectOf(path string) string { return discover.ProjectDir(path, s.folders) }

// DiskChanged takes note of files or folders that were made, changed or deleted. The open documents
// are up to date when it returns, and the others soon.
func (s *Store) DiskChanged(paths []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.schedule()
	c.search = true
	for _, path := range paths {
		c.paths[path] = true
		c.paths[source.Real(path)] = true
	}
	s.forgetFiles()
	for _, d := range s.open {
		s.reload(d)
		// An editor keeps the tab of a deleted file, but its failures are no longer anyone's.
		if d.isOnDisk && !exists(d.path()) {
			s.dropResults(d)
		}
	}
	s.classify()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// Searched returns a channel that is closed once the workspace has been searched for
// the users of setup files. The first call starts that search.
func (s *Store) Searched() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.searched == nil {
		c := s.schedule()
		c.search = true
		s.searched = c.done
	}
	return s.searched
}

// catchUp brings a document up to date with the disk, as far as that is quick. One that is not open may be dropped.
func (s *Store) catchUp(d *document) {
	if d.now.IsOpaque {
		if d.stamp != stampOf([]string{d.path()}) {
			s.drop(d)
		}
		return
	}
	if !d.now.IsOpen {
		if !d.now.IsFile || d.now.Results == nil && !d.now.UsesBrokenSetup {
			s.drop(d)
			return
		}
		text, err := s.files.Read(d.path())
		if err != nil {
			s.drop(d)
			return
		}
		s.setText(d, text.Body)
	}
	if d.now.Checker.SetupsChanged() {
		s.refresh(d)
	}
}
