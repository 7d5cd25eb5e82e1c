package discover

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shout/project/config"
	"shout/project/source"
)

// Project is the tests that share a starting directory and its settings.
type Project struct {
	Settings *config.Settings
	Tests    []Target

	settingsErr error
}

// ProjectDir returns where an editor with some workspace folders starts the run of a file.
func ProjectDir(path string, folders []string) string {
	if settings := config.Find(filepath.Dir(path)); settings != "" {
		return filepath.Dir(settings)
	}
	innermost := ""
	for _, dir := range folders {
		if strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/") && len(dir) > len(innermost) {
			innermost = dir
		}
	}
	return cmp.Or(innermost, filepath.Dir(path))
}

// Projects finds the tests under some roots. Each goes with the shout.toml nearest
// to it, so that it gets the same verdict in a run of all as in a run of its own.
func Projects(ctx context.Context, roots, folders []string, files *source.Files) ([]*Project, error) {
	var (
		all     []*Project
		targets []Target
	)
	byDir, seen := map[string]*Project{}, map[string]bool{}
	projectOf := func(path string) *Project {
		if byDir[filepath.Dir(path)] == nil {
			dir := ProjectDir(path, folders)
			i := slices.IndexFunc(all, func(p *Project) bool { return p.Settings.Dir == dir })
			if i < 0 {
				settings, err := config.Load(dir)
				i, all = len(all), append(all, &Project{Settings: settings, settingsErr: err})
			}
			byDir[filepath.Dir(path)] = all[i]
		}
		return byDir[filepath.Dir(path)]
	}
	// A shout.toml further down may include more files, so its directory is searched in turn.
	for searched := map[string]bool{}; len(roots) > 0; roots = roots[1:] {
		if searched[roots[0]] {
			continue
		}
		searched[roots[0]] = true
		within := roots[0]
		if info, err := os.Stat(within); err == nil && info.IsDir() {
			within = filepath.Join(within, config.FileName)
		}
		found, err := Find(ctx, roots[:1], projectOf(within).Settings)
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
	for _, t := range Tests(targets, targets, files) {
		p := projectOf(t.Path)
		t.Name, t.Err = source.Name(p.Settings.Dir, t.Path), cmp.Or(t.Err, p.settingsErr)
		t.Settings = p.Settings
		p.Tests = append(p.Tests, t)
	}
	return slices.DeleteFunc(all, func(p *Project) bool { return len(p.Tests) == 0 }), nil
}
