package watch

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/sys/unix"
)

// clockSlack allows for file systems that round the time of a change down.
const clockSlack = 2 * time.Second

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
