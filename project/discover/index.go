package discover

import (
	"context"
	"path/filepath"
	"sync"

	"shout/project/config"
	"shout/project/plan"
	"shout/project/source"
)

// Index remembers which files name which setup files, and reads again only those that change.
type Index struct {
	mu    sync.Mutex
	known map[string]indexed
}

type indexed struct {
	user    User
	version source.Version
}

// Users returns, by the real path of each setup file, the transcripts and the shout.toml
// files on disk that name it. It looks under the folders, and beside the further files.
func (x *Index) Users(ctx context.Context, folders, beside []string) map[string][]User {
	x.mu.Lock()
	defer x.mu.Unlock()
	now := map[string]indexed{}
	users := map[string][]User{}
	dirs := source.RealDirs{}
	visit := func(path string) {
		if _, seen := now[path]; seen {
			return
		}
		entry, ok := x.entry(path, dirs)
		if !ok {
			return
		}
		now[path] = entry
		for _, setup := range entry.user.Setups {
			users[setup] = append(users[setup], entry.user)
		}
	}
	for _, dir := range folders {
		walk(ctx, dir, visit)
		visit(config.Find(dir))
	}
	var outside []Target
	for _, path := range beside {
		if _, seen := now[path]; !seen {
			outside = append(outside, Target{Path: path})
			visit(config.Find(filepath.Dir(path)))
		}
	}
	for _, t := range withNeighbours(outside) {
		visit(t.Path)
	}
	x.known = now
	return users
}

// entry returns what a file says now. ok is false for one that cannot name a setup file.
func (x *Index) entry(path string, dirs source.RealDirs) (entry indexed, ok bool) {
	isProject := filepath.Base(path) == config.FileName
	if !isProject && !plan.FormatOf(path).Directives {
		return indexed{}, false
	}
	files := &source.Files{}
	version, err := files.Version(path)
	if err != nil {
		return indexed{}, false
	}
	entry = indexed{User{Path: path, IsProject: isProject}, version}
	if known := x.known[path]; known.version == version {
		return known, true
	}
	if isProject {
		settings, _ := config.Load(filepath.Dir(path)) // one at fault names nothing
		entry.user.Uses = usesOfProject(settings)
	} else {
		entry.user.Uses = readUses(path, files, dirs)
	}
	if len(entry.user.Setups) > 0 {
		entry.user.Real = dirs.Real(path)
	}
	return entry, true
}
