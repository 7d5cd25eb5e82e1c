package discover

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"shout/project/config"
	"shout/project/plan"
	"shout/project/source"
)

// search is one call of Find.
type search struct {
	tree  *config.Tree
	start *config.Settings
	files *source.Files
	found *Found
	// index has each path's place in found.Files.
	index map[string]int
	// matched has the includes that a file has matched.
	matched map[config.Glob]bool
	// passedOver are the files that only an include would have found.
	passedOver []string
	entered    map[*config.Settings]bool
}

func newSearch(tree *config.Tree, files *source.Files) *search {
	s := &search{tree: tree, files: files, found: &Found{}}
	s.index = map[string]int{}
	s.matched = map[config.Glob]bool{}
	s.entered = map[*config.Settings]bool{}
	s.start, _ = tree.Start() // enter keeps the error
	s.enter(s.start.Dir)
	return s
}

// enter returns the settings of a directory, and notes that the search came to them.
func (s *search) enter(dir string) *config.Settings {
	settings, err := s.tree.For(dir)
	if !s.entered[settings] {
		s.entered[settings] = true
		s.found.projects = append(s.found.projects, settings)
		s.found.SettingsErr = cmp.Or(s.found.SettingsErr, err)
	}
	return settings
}

// scope is the globs that hold in a directory. Those of an outer project reach into an
// inner one, so that it can exclude that project, and so that no included test is lost there.
type scope struct {
	include, exclude []config.Glob
	// excluded is set within a directory that an exclude matches.
	excluded bool
}

func (sc scope) with(settings *config.Settings) scope {
	sc.include = slices.Concat(sc.include, settings.Include)
	sc.exclude = slices.Concat(sc.exclude, settings.Exclude)
	return sc
}

func (sc scope) excludes(path string) bool {
	return sc.excluded || slices.ContainsFunc(sc.exclude, func(g config.Glob) bool { return g.Match(path) })
}

// mayMatter reports whether a search has to look at an entry. A symlink does not count as a directory, so no search can loop.
func (sc scope) mayMatter(entry fs.DirEntry) bool {
	name := entry.Name()
	return Searched(name) && (entry.IsDir() || len(sc.include) > 0 || name == config.FileName || plan.FormatOf(name).Expectations)
}

// addDirectory searches a directory that was named.
func (s *search) addDirectory(ctx context.Context, dir string) {
	s.found.dirs = append(s.found.dirs, dir)
	var sc scope
	for _, settings := range s.tree.Enclosing(dir) {
		sc = sc.with(settings)
		sc.excluded = sc.excluded || settings.Excludes(dir)
	}
	if !sc.excluded {
		s.enter(dir)
	}
	s.descend(ctx, dir, sc)
}

// descend goes through an excluded directory too, since its transcripts may name a setup file outside it.
func (s *search) descend(ctx context.Context, dir string, sc scope) {
	entries, err := source.List(dir, sc.mayMatter)
	if err != nil && !sc.excluded {
		unreadable := s.target(dir)
		unreadable.Err = source.Cause(err)
		s.add(unreadable)
	}
	if !sc.excluded && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == config.FileName }) {
		hadIncludes := len(sc.include) > 0
		sc = sc.with(s.enter(dir))
		// The first list left out the files that only an include can find.
		if !hadIncludes && len(sc.include) > 0 {
			if all, err := source.List(dir, sc.mayMatter); err == nil {
				entries = all
			}
		}
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !entry.IsDir() {
			s.consider(path, sc)
		} else if ctx.Err() == nil {
			inner := sc
			inner.excluded = sc.excludes(path)
			s.descend(ctx, path, inner)
		}
	}
}

func (s *search) consider(path string, sc scope) {
	format := plan.FormatOf(path)
	wanted := format.FoundByDefault
	for _, glob := range sc.include {
		if glob.Match(path) {
			wanted = true
			s.matched[glob] = true
		}
	}
	switch {
	case !wanted && format.Expectations && !sc.excludes(path):
		s.passedOver = append(s.passedOver, path)
	case !wanted:
	case sc.excludes(path):
		s.found.excluded = append(s.found.excluded, s.target(path))
	default:
		if target := s.target(path); s.checkIsTest(target) == nil {
			s.add(target)
		}
	}
}

// Searched reports whether a search looks at a file or directory with this name.
func Searched(name string) bool { return !strings.HasPrefix(name, ".") && name != "node_modules" }

// walk visits the files under dir that can be listed, whatever the settings say.
func walk(ctx context.Context, dir string, visit func(path string)) {
	entries, _ := source.List(dir, func(e fs.DirEntry) bool { return Searched(e.Name()) })
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !entry.IsDir() {
			visit(path)
		} else if ctx.Err() == nil {
			walk(ctx, path, visit)
		}
	}
}
