package discover

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"shout/project/config"
	"shout/project/source"
)

// Project is the tests that share a starting directory and its settings.
type Project struct {
	Settings *config.Settings
	Tests    []Target
}

// ProjectDir returns where an editor with some workspace folders starts the run of a file.
func ProjectDir(path string, folders []string) string {
	if settings := config.Find(filepath.Dir(path)); settings != "" {
		return filepath.Dir(settings)
	}
	innermost := ""
	for _, dir := range folders {
		if config.Within(dir, filepath.Dir(path)) && len(dir) > len(innermost) {
			innermost = dir
		}
	}
	return cmp.Or(innermost, filepath.Dir(path))
}

// Projects finds the tests of TestsFrom. It groups them by ProjectDir,
// so that each gets the same verdict in a run of all as in a run of its own.
func Projects(ctx context.Context, roots, folders []string, files *source.Files) ([]*Project, error) {
	tests, _, err := TestsFrom(ctx, roots, files)
	if err != nil {
		return nil, err
	}
	var all []*Project
	byDir := map[string]*Project{}
	projectDirs := map[string]string{}
	for _, t := range tests {
		dir, known := projectDirs[filepath.Dir(t.Path)]
		if !known {
			dir = ProjectDir(t.Path, folders)
			projectDirs[filepath.Dir(t.Path)] = dir
		}
		if byDir[dir] == nil {
			settings, _ := config.Load(dir) // the search has put any error on the target
			byDir[dir] = &Project{Settings: settings}
			all = append(all, byDir[dir])
		}
		project := byDir[dir]
		t.Name = source.Name(dir, t.Path)
		t.Settings = project.Settings
		project.Tests = append(project.Tests, t)
	}
	return all, nil
}

// TestsFrom finds the tests that the command line would find from each root, and the files that an exclude kept out.
func TestsFrom(ctx context.Context, roots []string, files *source.Files) (tests, excluded []Target, err error) {
	found, err := findFromEach(ctx, roots, files)
	if err != nil {
		return nil, nil, err
	}
	tests, _ = found.Tests(files, InSearch)
	return tests, found.excluded, nil
}

// findFromEach joins searches that each start at their own root, which is a directory or a file.
func findFromEach(ctx context.Context, roots []string, files *source.Files) (*Found, error) {
	all := &Found{}
	seen := map[string]bool{}
	for _, root := range roots {
		start := filepath.Dir(root)
		if info, err := os.Stat(root); err == nil && info.IsDir() {
			start = root
		}
		found, err := Find(ctx, []string{root}, config.NewTree(start, nil), files)
		if err != nil {
			return nil, err
		}
		all.excluded = append(all.excluded, found.excluded...)
		all.projects = append(all.projects, found.projects...)
		for _, t := range found.Files {
			if !seen[t.Path] {
				seen[t.Path] = true
				all.Files = append(all.Files, t)
			}
		}
	}
	return all, nil
}
