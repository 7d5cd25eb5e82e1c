package store

import (
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"shout/project/config"
	"shout/project/discover"
	"shout/project/source"
)

// searchPatience is how long an answer waits to learn whether its file is a setup file.
const searchPatience = 200 * time.Millisecond

// decideLater has the workspace searched for a transcript that names d.
func (s *Store) decideLater(d *document) {
	s.decide(d)
	undecided := make(chan struct{})
	d.now.Undecided = undecided
	d.decidedBy = s.schedule()
	d.decidedBy.search = true
	time.AfterFunc(searchPatience, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if d.now.Undecided == undecided {
			s.decide(d)
			s.options.OnChange()
		}
	})
}

// decide ends the wait to learn whether d is a setup file.
func (s *Store) decide(d *document) {
	if d.now.Undecided == nil {
		return
	}
	close(d.now.Undecided)
	d.now.Undecided = nil
	d.decidedBy = nil
	s.markChanged(d, false)
}

// classify settles again which open documents are setup files.
func (s *Store) classify() {
	for _, d := range s.open {
		was := d.now.Checker.UsedBy
		usedBy := s.usedBy(d.realPath, d.uses.Setups, d.now.Checker.Settings)
		if was == usedBy || was != nil && usedBy != nil && reflect.DeepEqual(was.Shell, usedBy.Shell) {
			continue
		}
		d.own()
		d.now.Checker.UsedBy = usedBy
		s.refresh(d)
		s.changes.Roles = true
		if usedBy != nil {
			s.dropResults(d)
			s.schedule().paths[d.realPath] = true
		}
	}
}

// usedBy returns what a transcript or a shout.toml that names a file as a setup file says,
// or nil if none does. The file itself names ownSetups.
func (s *Store) usedBy(realPath string, ownSetups []string, settings *config.Settings) *discover.Uses {
	// A setup file may have thousands of users on disk, and one is enough. An open one is passed over, since
	// its buffer counts instead. So the list is cut to the number of open documents, plus one.
	onDisk := s.users[realPath]
	onDisk = onDisk[:min(len(onDisk), len(s.open)+1)]
	for _, user := range usersOf(realPath, onDisk, s.openUsers()) {
		// Of files that name each other, neither is the setup file.
		if !slices.Contains(ownSetups, user.Real) {
			return &user.Uses
		}
	}
	if uses, ok := discover.ProjectUses(realPath, settings); ok {
		return &uses
	}
	return nil
}

// openUsers returns what each open document says about setup files.
func (s *Store) openUsers() []discover.User {
	users := make([]discover.User, 0, len(s.open))
	for _, d := range s.open {
		users = append(users, discover.User{Path: d.path(), Real: d.realPath, Uses: d.uses})
	}
	return users
}

// usersOf returns the users of a setup file, with open documents in place of their files.
func usersOf(setup string, onDisk, open []discover.User) []discover.User {
	var all []discover.User
	for _, user := range open {
		if slices.Contains(user.Setups, setup) {
			all = append(all, user)
		}
	}
	slices.SortFunc(all, func(a, b discover.User) int { return strings.Compare(a.Path, b.Path) })
	for _, user := range onDisk {
		if user.IsProject || !slices.ContainsFunc(open, func(other discover.User) bool { return other.Real == user.Real }) {
			all = append(all, user)
		}
	}
	return all
}

// SetupFiles returns the paths of the setup files that are known to be in use, and of the scripts
// that open documents source, under each name that an editor may have for them.
func (s *Store) SetupFiles() []string {
	paths, open := s.setupFilesOnDisk()
	add := func(path string) {
		paths[path] = true
		paths[source.Real(path)] = true
	}
	for _, d := range open {
		for _, setup := range d.Checker.Header.Setups {
			add(setup.Path)
		}
		for _, part := range d.Checker.Parts() {
			if part.IsSourced {
				add(part.Path)
			}
		}
		d.Release()
	}
	for _, folder := range s.Folders() {
		realPath := source.Real(folder)
		for _, path := range slices.Collect(maps.Keys(paths)) {
			if config.Within(realPath, path) {
				paths[filepath.Join(folder, strings.TrimPrefix(path, realPath))] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(paths))
}

// setupFilesOnDisk returns those of the transcripts that are not open, and snapshots of the ones that are.
func (s *Store) setupFilesOnDisk() (paths map[string]bool, open []*Snapshot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	paths = map[string]bool{}
	for setup, users := range s.users {
		if slices.ContainsFunc(users, func(user discover.User) bool { return user.IsProject || s.byPath[user.Real] == nil }) {
			paths[setup] = true
		}
	}
	for _, d := range s.open {
		if !d.now.IsForeign {
			open = append(open, s.snapshot(d))
		}
	}
	return paths, open
}
