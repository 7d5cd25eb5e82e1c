package lsp

import (
	"context"
	"errors"
	"path/filepath"
	"shout/runner/config"
	"shout/runner/discover"
	"shout/runner/source"
	"slices"
)

// project is the tests that share a starting directory and its settings.
type project struct {
	settings *config.Settings
	tests    []test
}

type test struct {
	discover.Target
	real string
}

func (p *project) targets() []discover.Target {
	targets := make([]discover.Target, len(p.tests))
	for i, t := range p.tests {
		targets[i] = t.Target
	}
	return targets
}

// projects finds the workspace's tests. Each goes with the shout.toml nearest to
// it, so that it gets the same verdict in a run of all as in a run of its own.
func (s *server) projects(ctx context.Context) (all []*project, err error) {
	folders, files := s.workspace.folders, s.snapshot()
	roots := folders
	if len(roots) == 0 {
		// With no workspace, the open files' own projects are all there is to go by.
		for _, d := range s.byPath {
			roots = append(roots, d.Settings.Dir)
		}
		slices.Sort(roots)
	}
	if len(roots) == 0 {
		return nil, errors.New("there is no workspace folder to search")
	}
	s.unlocked(ctx, func() { all, err = findProjects(ctx, slices.Compact(slices.Clone(roots)), folders, files) })
	return all, err
}

func findProjects(ctx context.Context, roots, folders []string, files *source.Files) ([]*project, error) {
	var (
		all     []*project
		targets []discover.Target
	)
	// Files in one directory share a project.
	byDir, seen := map[string]*project{}, map[string]bool{}
	projectFor := func(path string) (*project, error) {
		if p := byDir[filepath.Dir(path)]; p != nil {
			return p, nil
		}
		dir := projectOf(path, folders)
		i := slices.IndexFunc(all, func(p *project) bool { return p.settings.Dir == dir })
		if i < 0 {
			settings, err := config.Load(dir)
			if err != nil {
				return nil, err
			}
			i, all = len(all), append(all, &project{settings: settings})
		}
		byDir[filepath.Dir(path)] = all[i]
		return all[i], nil
	}
	// A shout.toml further down may include more files, so its directory is searched in turn.
	for searched := map[string]bool{}; len(roots) > 0; roots = roots[1:] {
		if searched[roots[0]] {
			continue
		}
		searched[roots[0]] = true
		p, err := projectFor(filepath.Join(roots[0], config.FileName))
		if err != nil {
			return nil, err
		}
		found, err := discover.Find(ctx, roots[:1], p.settings)
		if err != nil {
			return nil, err
		}
		roots = append(roots, found.Projects...)
		for _, t := range found.Files {
			if !seen[t.Path] {
				seen[t.Path], targets = true, append(targets, t)
			}
		}
	}
	for _, t := range discover.Tests(targets, files) {
		p, err := projectFor(t.Path)
		if err != nil {
			return nil, err
		}
		t.Name = source.Name(p.settings.Dir, t.Path)
		p.tests = append(p.tests, test{t, source.Real(t.Path)})
	}
	return slices.DeleteFunc(all, func(p *project) bool { return len(p.tests) == 0 }), nil
}
