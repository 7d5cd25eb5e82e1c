package watch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"

	"golang.org/x/sys/unix"
)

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
