package discover

import (
	"context"
	"os"
	"sync"

	"shout/project/plan"
	"shout/project/source"
)

// Index remembers which transcripts name which setup files, and reads again only those that change.
type Index struct {
	mu    sync.Mutex
	known map[string]indexed
}

type indexed struct {
	User
	size, modified int64
}

// Users returns, by the real path of each setup file, the transcripts on disk
// that name it. It looks under the folders, and beside the further files.
func (x *Index) Users(ctx context.Context, folders, beside []string) map[string][]User {
	x.mu.Lock()
	defer x.mu.Unlock()
	now, users := map[string]indexed{}, map[string][]User{}
	visit := func(path string, _ error) {
		if _, seen := now[path]; seen || !plan.FormatOf(path).Directives {
			return
		}
		info, err := os.Stat(path)
		if err != nil {
			return
		}
		entry := x.known[path]
		if entry.size != info.Size() || entry.modified != info.ModTime().UnixNano() {
			entry = indexed{User{Path: path, Uses: ReadUses(path, &source.Files{})}, info.Size(), info.ModTime().UnixNano()}
			if len(entry.Setups) > 0 {
				entry.Real = source.Real(path)
			}
		}
		now[path] = entry
		for _, setup := range entry.Setups {
			users[setup] = append(users[setup], entry.User)
		}
	}
	for _, dir := range folders {
		walk(ctx, dir, visit)
	}
	var strays []Target
	for _, path := range beside {
		if _, seen := now[path]; !seen {
			strays = append(strays, Target{Path: path})
		}
	}
	for _, t := range WithNeighbours(strays) {
		visit(t.Path, nil)
	}
	x.known = now
	return users
}
