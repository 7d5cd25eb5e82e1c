package watch

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/sys/unix"
)

// index is the files that are being followed, by their paths without links. An event only
// says where to look: what changed comes from comparing the disk with the index.
type index struct {
	notify *fsnotify.Watcher
	filter filter

	trees, extras roots
	// approaches are the folders above the extras. The nearest that exists is watched for each.
	approaches map[string]bool

	// entries holds the names in each folder.
	entries map[string]map[string]entry
	watched map[string]bool
	// passedOver holds the filter's refusals, so that a busy log costs nothing.
	passedOver map[string]bool
	// current is a time before which every change has been seen.
	current time.Time

	// existed has the files that have changed since the last take, and whether each was there then.
	existed map[string]bool
	err     error
}

// entry is a file, or a folder with its inode.
type entry struct {
	isFolder bool
	inode    uint64
}

// candidate is something on the disk that is not in the index.
type candidate struct {
	path     string
	isFolder bool
}

func newIndex(notify *fsnotify.Watcher, f filter) *index {
	return &index{
		notify: notify, filter: f, trees: roots{}, extras: roots{}, current: time.Now(),
		entries: map[string]map[string]entry{}, watched: map[string]bool{}, passedOver: map[string]bool{}, existed: map[string]bool{},
	}
}

func (x *index) lookUp(path string) (entry, bool) {
	e, ok := x.entries[filepath.Dir(path)][filepath.Base(path)]
	return e, ok
}

func (x *index) isRoot(path string) bool { return x.trees[path] != nil || x.extras[path] != nil }

// mayFollow reports whether a path is wanted, unless the filter refuses it.
func (x *index) mayFollow(path string) bool {
	parent, _ := x.lookUp(filepath.Dir(path))
	return x.isRoot(path) || parent.isFolder && !isClutter(filepath.Base(path))
}

// follow adds some paths to the index without counting them as changes.
func (x *index) follow(paths []string) error {
	x.add(paths, func(string) {})
	x.watchApproaches()
	err := x.err
	x.err = nil
	return err
}

func (x *index) setExtras(extras roots) {
	old := x.extras
	x.extras = extras
	x.approaches = map[string]bool{}
	for path := range extras {
		for dir := range upward(filepath.Dir(path)) {
			x.approaches[dir] = true
		}
	}
	var refollow []string
	for path := range old {
		if !extras.covers(path) && !x.trees.covers(path) {
			x.drop(path, func(string) {})
			refollow = slices.Collect(maps.Keys(x.trees))
		}
	}
	x.add(refollow, func(string) {})
	// What was passed over within a tree may be wanted now.
	var uncovered []string
	for path := range x.passedOver {
		if extras.covers(path) {
			delete(x.passedOver, path)
			uncovered = append(uncovered, path)
		}
	}
	x.add(uncovered, func(string) {})
}

// drop takes a path and all below it out of the index, and calls gone for each file.
func (x *index) drop(path string, gone func(string)) {
	e, isKnown := x.lookUp(path)
	if !isKnown {
		return
	}
	delete(x.entries[filepath.Dir(path)], filepath.Base(path))
	if !e.isFolder {
		gone(path)
		return
	}
	for name := range x.entries[path] {
		x.drop(filepath.Join(path, name), gone)
	}
	delete(x.entries, path)
	x.unwatch(path)
}

// add puts those of some paths that are wanted in the index, with all below them, and calls
// found for each file. It goes level by level, so that the filter is asked about many at once.
func (x *index) add(paths []string, found func(string)) {
	var level []candidate
	for _, path := range paths {
		if _, isKnown := x.lookUp(path); isKnown || !x.mayFollow(path) {
			continue
		}
		if info, err := os.Lstat(path); err == nil {
			level = append(level, candidate{path, info.IsDir()})
		}
	}
	for len(level) > 0 {
		var next []candidate
		for _, c := range x.wanted(level) {
			if _, isKnown := x.lookUp(c.path); isKnown {
				continue
			}
			if c.isFolder {
				next = append(next, x.addFolder(c.path)...)
			} else {
				x.put(c.path, entry{})
				found(c.path)
			}
		}
		level = next
	}
}

// wanted returns the candidates that the filter lets through. It is not asked about roots, or files that were known.
func (x *index) wanted(candidates []candidate) []candidate {
	var doubtful []candidate
	for _, c := range candidates {
		if !x.existed[c.path] && !x.isRoot(c.path) && !x.extras.covers(c.path) {
			doubtful = append(doubtful, c)
		}
	}
	refused := x.filter.refuse(doubtful)
	maps.Copy(x.passedOver, refused)
	return slices.DeleteFunc(candidates, func(c candidate) bool { return refused[c.path] })
}

func (x *index) put(path string, e entry) {
	dir := filepath.Dir(path)
	if x.entries[dir] == nil {
		x.entries[dir] = map[string]entry{}
	}
	x.entries[dir][filepath.Base(path)] = e
	delete(x.passedOver, path)
}

// addFolder watches a folder before it lists it, so that no file can come between the two.
func (x *index) addFolder(dir string) []candidate {
	var info unix.Stat_t
	_ = unix.Lstat(dir, &info) // if it has gone, an event will say so
	x.put(dir, entry{isFolder: true, inode: info.Ino})
	x.watch(dir)
	listing, _ := os.ReadDir(dir)
	var children []candidate
	for _, child := range listing {
		if !isClutter(child.Name()) {
			children = append(children, candidate{filepath.Join(dir, child.Name()), child.IsDir()})
		}
	}
	return children
}
