package store

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"shout/lsp/results"
	"shout/project/config"
	"shout/project/plan"
	"shout/project/source"
)

// dependencies returns the paths of a document and of the files that it uses.
func (d *document) dependencies() []string {
	paths := append([]string{d.path()}, d.uses.Setups...)
	if d.now.IsFile {
		paths = append(paths, d.realPath)
	}
	checker := d.now.Checker
	for _, setup := range checker.Header.Setups {
		paths = append(paths, setup.Path)
	}
	return append(paths, checker.Format.OptionsFiles(checker.Settings.Dir)...)
}

// allDependencies returns the files and folders whose changes the documents must hear of.
func (s *Store) allDependencies() map[string]bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	paths := map[string]bool{}
	for setup := range s.users {
		paths[setup] = true
	}
	for _, d := range s.documents {
		checker := d.now.Checker
		settings := cmp.Or(checker.Settings.File, filepath.Join(checker.Settings.Dir, config.FileName))
		for _, path := range slices.Concat(d.dependencies(), checker.Header.Fixtures(), d.fixtures, []string{settings}) {
			paths[path] = true
		}
	}
	return paths
}

// Concerns returns a test of whether a change to a path matters to the documents as they are now.
func (s *Store) Concerns() func(path string) bool {
	dependencies := s.allDependencies()
	return func(path string) bool { return touches(dependencies, path) }
}

// Watched returns, in order, the paths to watch for the documents. It leaves out folders that no run has
// copied: while "@copy /srv/data" is being typed it names "/", and to watch that would walk the whole disk.
func (s *Store) Watched() []string {
	copied := map[string]bool{}
	for _, run := range s.fixtureRuns("") {
		for _, fixture := range run.fixtures {
			copied[fixture] = true
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.allDependencies())), func(path string) bool {
		if copied[path] || plan.FormatOf(path).Expectations {
			return false
		}
		info, err := os.Stat(path)
		return err == nil && info.IsDir()
	})
}

// fixtureRun is a document's last run, if that copied any fixtures.
type fixtureRun struct {
	id       ID
	runID    int
	fixtures []string
	// stamp stands for the fixtures as they were last seen.
	stamp string
}

// fixtureRuns returns that of one document, or of all for "".
func (s *Store) fixtureRuns(only ID) []fixtureRun {
	s.mu.Lock()
	defer s.mu.Unlock()
	documents := s.documents
	if only != "" {
		documents = map[ID]*document{only: s.documents[only]}
	}
	var runs []fixtureRun
	for id, d := range documents {
		if d != nil && d.now.Results != nil && len(d.fixtures) > 0 {
			runs = append(runs, fixtureRun{id, d.now.Results.Run.ID, d.fixtures, d.now.Results.Basis().Fixtures})
		}
	}
	return runs
}

// CheckFixtures makes a document's results stale if its fixtures have changed. It walks their folders.
func (s *Store) CheckFixtures(id ID) {
	for _, run := range s.fixtureRuns(id) {
		s.restamp(run, stampOf(run.fixtures))
	}
}

// checkChangedFixtures is CheckFixtures for every document that some changes bear on.
func (s *Store) checkChangedFixtures(changed map[string]bool) {
	// stamps spares a walk for each of the files that share their fixtures.
	stamps := map[string]string{}
	for _, run := range s.fixtureRuns("") {
		key := strings.Join(run.fixtures, "\x00")
		stamp, known := stamps[key]
		if !known && slices.ContainsFunc(run.fixtures, func(fixture string) bool { return touchesTree(changed, fixture) }) {
			stamp = stampOf(run.fixtures)
		}
		stamps[key] = stamp
		if stamp != "" {
			s.restamp(run, stamp)
		}
	}
}

func (s *Store) restamp(run fixtureRun, stamp string) {
	if stamp != run.stamp {
		s.ChangeResults(run.id, run.runID, func(set *results.Set) {
			set.SetBasis(results.Basis{Header: set.Basis().Header, Fixtures: stamp})
		})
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

// withLinkTargets returns some fixtures, and what their links lead to outside them, since that is copied too.
func withLinkTargets(fixtures []string) []string {
	all := slices.Clone(fixtures)
	covered := map[string]bool{}
	for i := 0; i < len(all); i++ {
		root := source.Real(all[i])
		covered[root] = true
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.Type() != fs.ModeSymlink {
				return nil //nolint:nilerr // the run reports what cannot be read
			}
			if target := source.Real(path); target != os.DevNull && !touches(covered, target) {
				covered[target] = true
				all = append(all, target)
			}
			return nil
		})
	}
	return all
}

// stampOf stands for the names, sizes, modes and times of some files, and of all that is in some folders.
func stampOf(paths []string) string {
	hash := fnv.New128a()
	for _, root := range paths {
		_ = filepath.WalkDir(source.Real(root), func(path string, _ fs.DirEntry, _ error) error {
			_, _ = fmt.Fprintf(hash, "%q", path)
			// A folder's time also changes with an editor's passing swap file.
			var info unix.Stat_t
			if err := unix.Stat(path, &info); err == nil && info.Mode&unix.S_IFMT != unix.S_IFDIR {
				// Ctim is the time of the last change. Unlike the time of modification, "cp -p" and tar cannot set it back.
				_, _ = fmt.Fprintln(hash, info.Ino, info.Size, info.Mode, info.Ctim.Nano())
			}
			return nil
		})
	}
	return string(hash.Sum(nil))
}
