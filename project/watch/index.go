package watch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/sys/unix"
)

// clockSlack allows for file systems that round the time of a change down.
const clockSlack = 2 * time.Second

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

// matters reports whether an event may stand for a change.
func (x *index) matters(event fsnotify.Event) bool {
	path := event.Name
	if x.approaches[path] || x.isRoot(path) || x.filter.dependsOn(path) {
		return true
	}
	if x.passedOver[path] && event.Has(fsnotify.Remove|fsnotify.Rename) {
		delete(x.passedOver, path)
		return false
	}
	return !x.passedOver[path] && x.mayFollow(path)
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

// apply brings the index up to date with a batch of events.
func (x *index) apply(b batch) {
	var paths []string
	needsRescan := b.isIncomplete
	hasLostFolder := false
	for path, op := range b.paths {
		needsRescan = needsRescan || x.filter.dependsOn(path)
		known, isKnown := x.lookUp(path)
		isFolder := known.isFolder || x.approaches[path]
		if isFolder && !op.Has(fsnotify.Create|fsnotify.Remove|fsnotify.Rename) {
			continue
		}
		hasLostFolder = hasLostFolder || isFolder
		if isKnown {
			x.drop(path, x.noteGone)
		}
		paths = append(paths, path)
		if x.approaches[path] {
			paths = append(paths, x.dropExtrasUnder(path)...)
		}
	}
	x.add(paths, x.noteFound)
	if hasLostFolder {
		x.watchApproaches()
		// A folder that moved while its new parent was being read still had its old watch, which is gone now.
		needsRescan = needsRescan || len(x.notify.WatchList()) < len(x.watched)
	}
	if needsRescan {
		x.rescan()
	}
	x.current = b.start
}

// dropExtrasUnder forgets the extras under a folder that has come or gone, and returns them.
func (x *index) dropExtrasUnder(dir string) []string {
	var extras []string
	for path := range x.extras {
		if strings.HasPrefix(path, dir+"/") {
			x.drop(path, x.noteGone)
			extras = append(extras, path)
		}
	}
	for path := range x.watched {
		if e, _ := x.lookUp(path); !e.isFolder && (path == dir || strings.HasPrefix(path, dir+"/")) {
			x.unwatch(path)
		}
	}
	return extras
}

func (x *index) noteGone(path string) { x.note(path, true) }

func (x *index) noteFound(path string) { x.note(path, false) }

func (x *index) note(path string, existed bool) {
	if _, isNoted := x.existed[path]; !isNoted {
		x.existed[path] = existed
	}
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

func (x *index) watch(dir string) {
	err := x.notify.Add(dir)
	switch {
	case err == nil:
		x.watched[dir] = true
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission), errors.Is(err, unix.ENOTDIR):
		// No run could read it either.
	default:
		x.err = cmp.Or(x.err, fmt.Errorf("cannot watch %s: %w", dir, explain(err)))
	}
}

func (x *index) unwatch(dir string) {
	_ = x.notify.Remove(dir) // the system drops the watch of a deleted folder by itself
	delete(x.watched, dir)
}

// watchApproaches watches the nearest folder above each extra, in which it can come and go.
func (x *index) watchApproaches() {
	for path := range x.extras {
		for dir := range upward(filepath.Dir(path)) {
			if !x.watched[dir] {
				x.watch(dir)
			}
			if x.watched[dir] {
				break
			}
		}
	}
}

// rescan builds the index anew, and notes how it differs. It is for when events cannot tell.
func (x *index) rescan() {
	old := &index{entries: x.entries}
	for dir := range x.watched {
		x.unwatch(dir)
	}
	x.entries = map[string]map[string]entry{}
	clear(x.passedOver)
	x.filter.reset()
	x.watchApproaches()
	x.add(slices.Concat(slices.Collect(maps.Keys(x.trees)), slices.Collect(maps.Keys(x.extras))), func(path string) {
		before, wasKnown := old.lookUp(path)
		oldFolder, _ := old.lookUp(filepath.Dir(path))
		folder, _ := x.lookUp(filepath.Dir(path))
		if !wasKnown || before.isFolder || folder != oldFolder || changeTime(path).After(x.current.Add(-clockSlack)) {
			x.note(path, wasKnown && !before.isFolder)
		}
	})
	for dir, entries := range old.entries {
		for name, before := range entries {
			path := filepath.Join(dir, name)
			if now, isKnown := x.lookUp(path); !before.isFolder && (now.isFolder || !isKnown && changeTime(path).IsZero()) {
				x.noteGone(path)
			}
		}
	}
}

// changeTime returns when a file's content, mode or name last changed, or zero if it is not there.
func changeTime(path string) time.Time {
	var info unix.Stat_t
	if unix.Lstat(path, &info) != nil {
		return time.Time{}
	}
	return time.Unix(info.Ctim.Unix())
}

func (x *index) take() ([]Change, error) {
	var changes []Change
	for path, existed := range x.existed {
		e, isKnown := x.lookUp(path)
		var kind Kind
		switch exists := isKnown && !e.isFolder; {
		case exists && existed:
			kind = Modified
		case exists:
			kind = Created
		case existed:
			kind = Deleted
		default:
			continue
		}
		for _, spelling := range slices.Concat(x.trees.spellings(path), x.extras.spellings(path)) {
			changes = append(changes, Change{spelling, kind})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	err := x.err
	x.existed = map[string]bool{}
	x.err = nil
	return slices.Compact(changes), err
}

// explain replaces the system's words for its limits, which speak of disk space and open files.
func explain(err error) error {
	switch {
	case errors.Is(err, unix.ENOSPC):
		return errors.New("the system's limit on watched folders is reached; raise it with sysctl fs.inotify.max_user_watches")
	case errors.Is(err, unix.EMFILE) && runtime.GOOS == "linux":
		return errors.New("the system's limit on watchers is reached; raise it with sysctl fs.inotify.max_user_instances")
	case errors.Is(err, unix.EMFILE), errors.Is(err, unix.ENFILE):
		return errors.New("the system's limit on open files is reached, and each watched file takes one; raise it with sysctl kern.maxfilesperproc")
	}
	return err
}
