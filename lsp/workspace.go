package lsp

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/protocol"

	"shout/project/config"
	"shout/project/discover"
)

// scanPatience is how long an answer waits to learn whether its file is a setup file.
const scanPatience = 200 * time.Millisecond

// workspace is the folders, and which of their transcripts use which setup files.
type workspace struct {
	folders []string
	index   discover.Index
	// users lists the transcripts on disk that name a setup file, by its real path.
	users map[string][]discover.User
	// decided is closed when the scan under way has ended or taken too long. It is nil between scans.
	decided chan struct{}
	again   bool
}

func (w *workspace) changeFolders(added, removed []protocol.WorkspaceFolder) {
	w.folders = slices.DeleteFunc(slices.Clone(w.folders), func(dir string) bool {
		return slices.ContainsFunc(removed, func(f protocol.WorkspaceFolder) bool { return filepath.Clean(pathOf(f.URI)) == dir })
	})
	for _, folder := range added {
		if dir := pathOf(folder.URI); dir != "" {
			w.folders = append(w.folders, filepath.Clean(dir))
		}
	}
}

// projectOf returns the directory in which a run of a transcript is started.
func (w *workspace) projectOf(path string) string { return discover.ProjectDir(path, w.folders) }

// projects finds the workspace's tests.
func (s *server) projects(ctx context.Context) (all []*discover.Project, err error) {
	folders, files := s.workspace.folders, s.snapshot(nil)
	roots := slices.Clone(folders)
	if len(folders) == 0 {
		// An open file then brings in its project, or else only itself: it may lie in the home directory.
		for _, d := range s.byPath {
			if settings := config.Find(filepath.Dir(d.Path)); settings != "" {
				roots = append(roots, filepath.Dir(settings))
			} else if _, err := os.Stat(d.Path); err == nil && d.runnable() {
				roots = append(roots, d.Path)
			}
		}
	}
	slices.Sort(roots)
	s.unlocked(ctx, func() { all, err = discover.Projects(ctx, roots, folders, files) })
	return all, err
}

// scanner returns a function, for use without the lock, that finds the users of setup files as they are on disk.
func (s *server) scanner(ctx context.Context) func() map[string][]discover.User {
	folders := s.workspace.folders
	var open []string
	for _, d := range s.byPath {
		open = append(open, d.Path)
	}
	return func() map[string][]discover.User { return s.workspace.index.Users(ctx, folders, open) }
}

// rescan learns in the background which files are setup files.
func (s *server) rescan() {
	w := &s.workspace
	if w.again = w.decided != nil; w.again {
		return
	}
	decided, scan := make(chan struct{}), s.scanner(s.ctx)
	w.decided = decided
	decide := sync.OnceFunc(func() {
		close(decided)
		for _, d := range s.open {
			// A document opened since the scan began may be named by a file that it missed.
			if d.undecided && (!w.again || w.decided != nil) {
				d.undecided = false
				s.publish(d)
			}
		}
	})
	impatient := time.AfterFunc(scanPatience, func() { s.locked(decide) })
	s.background(func() {
		users := scan()
		impatient.Stop()
		s.locked(func() {
			w.users, w.decided = users, nil
			s.classify()
			if decide(); w.again {
				s.rescan()
			}
		})
	})
}

// awaitDecision waits, briefly, to learn whether d is a setup file.
func (s *server) awaitDecision(ctx context.Context, d *document) {
	for tries := 0; d.undecided && s.workspace.decided != nil && tries < 2; tries++ {
		decided := s.workspace.decided
		s.unlocked(ctx, func() { <-decided })
	}
}

// withOpen returns the users of a setup file, with open documents in place of their files.
func (s *server) withOpen(users []discover.User, setup string) []discover.User {
	var all []discover.User
	for _, d := range s.open {
		if slices.Contains(d.uses.Setups, setup) {
			all = append(all, discover.User{Path: d.Path, Real: d.real, Uses: d.uses})
		}
	}
	slices.SortFunc(all, func(a, b discover.User) int { return strings.Compare(a.Path, b.Path) })
	for _, user := range users {
		if s.byPath[user.Real] == nil {
			all = append(all, user)
		}
	}
	return all
}

// usedBy returns what a transcript that names a file in @setup says, or nil if none does.
func (s *server) usedBy(d *document) *discover.Uses {
	// One user is enough, and no more than the open ones can have changed their minds.
	users := s.workspace.users[d.real]
	for _, user := range s.withOpen(users[:min(len(users), len(s.open)+1)], d.real) {
		// Of files that name each other, neither is the setup file.
		if !slices.Contains(d.uses.Setups, user.Real) {
			return &user.Uses
		}
	}
	return nil
}

// classify settles again which open documents are setup files.
func (s *server) classify() {
	changed := false
	for _, d := range s.open {
		usedBy := s.usedBy(d)
		if (usedBy == nil) == (d.UsedBy == nil) && reflect.DeepEqual(orZero(usedBy).Shell, orZero(d.UsedBy).Shell) {
			continue
		}
		d.UsedBy, changed = usedBy, true
		d.follow(d.Refresh())
		s.publish(d)
	}
	if changed {
		s.askToRefresh(true)
	}
}
