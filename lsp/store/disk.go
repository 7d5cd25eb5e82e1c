package store

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"shout/lsp/results"
	"shout/parser"
	"shout/project/config"
	"shout/project/discover"
	"shout/project/plan"
	"shout/project/source"
)

// chore is work for the background, which gathers until the background is free.
type chore struct {
	// search is set if the workspace is to be searched for the users of setup files.
	search bool
	// paths are the files and folders that have changed, on disk or in the editor.
	paths map[string]bool
	done  chan struct{}
}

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

// schedule returns the chore that the background will do next.
func (s *Store) schedule() *chore {
	if s.next == nil {
		s.next = &chore{paths: map[string]bool{}, done: make(chan struct{})}
	}
	if !s.isWorking && s.ctx.Err() == nil {
		s.isWorking = true
		s.working.Go(s.work)
	}
	return s.next
}

func (s *Store) work() {
	for c := s.takeChore(); c != nil; c = s.takeChore() {
		if c.search {
			s.setUsers(c, s.index.Users(s.ctx, s.Folders(), s.openPaths()))
		}
		// The lock is taken for one document at a time, so that typing goes on.
		for _, path := range s.usersOfBroken(c.paths) {
			s.showBrokenSetup(path)
		}
		for _, id := range s.affectedBy(c.paths) {
			s.revisit(id)
		}
		s.checkFixtures(c.paths)
		close(c.done)
	}
}

func (s *Store) takeChore() *chore {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.next
	s.next = nil
	if s.ctx.Err() != nil {
		c = nil
	}
	s.isWorking = c != nil
	return c
}

func (s *Store) openPaths() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var paths []string
	for _, d := range s.byPath {
		paths = append(paths, d.path())
	}
	return paths
}

func (s *Store) setUsers(c *chore, users map[string][]discover.User) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users = users
	s.changes.Dependencies = true
	s.classify()
	for _, d := range s.open {
		if d.decidedBy == c {
			s.decide(d)
		}
	}
	s.options.OnChange()
}

// touches reports whether a path, or a folder above it, is among those that changed.
func touches(changed map[string]bool, path string) bool {
	for ; !changed[path]; path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return false
		}
	}
	return true
}

// usersOfBroken returns the transcripts on disk that name a setup file which has changed and is broken.
func (s *Store) usersOfBroken(changed map[string]bool) []string {
	s.mu.Lock()
	users, files := s.users, s.snapshotFiles
	s.mu.Unlock()
	var paths []string
	for setup := range users {
		if !touches(changed, setup) || !isBroken(setup, files) {
			continue
		}
		for _, user := range users[setup] {
			paths = append(paths, user.Path)
		}
	}
	return paths
}

func isBroken(setup string, files *source.Files) bool {
	file, err := files.Shared(setup, parser.Options{IsSetup: true})
	return err != nil || len(plan.Errors(file.Problems())) > 0 || len(discover.UsesOf(setup, file).Setups) > 0
}

// showBrokenSetup has the problems of a transcript shown although it may not be open.
func (s *Store) showBrokenSetup(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.documents[ID(path)]
	if d == nil {
		d, _ = s.load(path) // a file that has gone has nothing to show
		if d == nil || d.now.IsOpaque {
			return
		}
		s.documents[d.now.ID] = d
	}
	d.now.UsesBrokenSetup = true
	s.follow(d, nil)
	s.options.OnChange()
}

// affectedBy returns the documents that are, or use, something that has changed.
func (s *Store) affectedBy(changed map[string]bool) []ID {
	// A change of settings reaches everything below their folder.
	reached := maps.Clone(changed)
	for path := range changed {
		if filepath.Base(path) == config.FileName {
			reached[filepath.Dir(path)] = true
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var ids []ID
	for id, d := range s.documents {
		if slices.ContainsFunc(d.dependencies(), func(path string) bool { return touches(reached, path) }) {
			ids = append(ids, id)
		}
	}
	return ids
}

// dependencies returns the paths of a document and of the files that it uses.
func (d *document) dependencies() []string {
	paths := append([]string{d.path()}, d.uses.Setups...)
	if d.now.IsFile {
		paths = append(paths, d.realPath)
	}
	for _, setup := range d.now.Checker.Header.Setups {
		paths = append(paths, setup.Path)
	}
	return paths
}

// revisit brings a document up to date after something that it depends on has changed.
func (s *Store) revisit(id ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.options.OnChange()
	d := s.documents[id]
	if d == nil || d.now.IsOpen {
		return
	}
	s.reload(d)
	d.now.UsesBrokenSetup = d.now.UsesBrokenSetup && d.now.HasErrors()
	s.catchUp(d)
}

// checkFixtures makes the results stale whose fixtures have changed.
func (s *Store) checkFixtures(changed map[string]bool) {
	for _, id := range s.WithResults() {
		d := s.Peek(id)
		if d == nil {
			continue
		}
		fixtures := d.Checker.Header.Fixtures()
		d.Release()
		if slices.ContainsFunc(fixtures, func(fixture string) bool { return touchesTree(changed, fixture) }) {
			s.CheckFixtures(id)
		}
	}
}

// touchesTree is touches for a folder, and also true of a change within it.
func touchesTree(changed map[string]bool, dir string) bool {
	for path := range changed {
		if config.Within(dir, path) || config.Within(path, dir) {
			return true
		}
	}
	return false
}

// CheckFixtures makes a document's results stale if its fixtures have changed. It walks their folders.
func (s *Store) CheckFixtures(id ID) {
	d := s.Peek(id)
	if d == nil {
		return
	}
	fixtures, set := d.Checker.Header.Fixtures(), d.Results
	if set == nil || len(fixtures) == 0 {
		d.Release()
		return
	}
	runID, was := set.Run.ID, set.Basis().Fixtures
	d.Release()
	if now := stampOf(fixtures); now != was {
		s.ChangeResults(id, runID, func(set *results.Set) {
			set.SetBasis(results.Basis{Header: set.Basis().Header, Fixtures: now})
		})
	}
}

// Dependencies returns the files and folders whose changes the documents must hear of.
func (s *Store) Dependencies() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	paths := map[string]bool{}
	for setup := range s.users {
		paths[setup] = true
	}
	for _, d := range s.documents {
		checker := d.now.Checker
		settings := cmp.Or(checker.Settings.File, filepath.Join(checker.Settings.Dir, config.FileName))
		for _, path := range slices.Concat(d.dependencies(), checker.Header.Fixtures(), []string{settings}) {
			paths[path] = true
		}
	}
	return slices.Sorted(maps.Keys(paths))
}
