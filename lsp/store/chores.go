package store

import (
	"maps"
	"path/filepath"
	"slices"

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
		s.checkChangedFixtures(c.paths)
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

// touches reports whether a path, or a folder above it, is in a set.
func touches(paths map[string]bool, path string) bool {
	for ; !paths[path]; path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return false
		}
	}
	return true
}

// usersOfBroken returns the transcripts on disk that use a setup file which has changed and is broken.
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
			if user.IsProject {
				paths = append(paths, s.transcriptsOf(user.Path)...)
			} else {
				paths = append(paths, user.Path)
			}
		}
	}
	return paths
}

// transcriptsOf searches for the tests that get the setup files of a shout.toml.
func (s *Store) transcriptsOf(settingsFile string) []string {
	projects, _ := s.Freeze().Projects(s.ctx) // a folder that cannot be searched has none
	var paths []string
	for _, project := range projects {
		for _, target := range project.Tests {
			if project.Settings.File == settingsFile && target.Format.Directives {
				paths = append(paths, target.Path)
			}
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
		if d == nil || d.now.IsOpaque || d.now.Checker.Settings.Excludes(path) {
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
