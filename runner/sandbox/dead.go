package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// A run has a directory named runPrefix+ID, with a file that it keeps locked. Its other
// directories are beside that one, and their names end in "-ID-NUMBER". The system drops
// the lock however the process ends, and unlike a process id it holds across containers.
const (
	runPrefix = ".shout-run-"
	lockName  = "lock"
)

// runDir is the directory for a run's own files.
type runDir struct {
	id, path string
	lock     int
}

func newID() string { return fmt.Sprintf("%08x", rand.Uint32()) }

func newRunDir(temp string) (*runDir, error) {
	id := newID()
	path := filepath.Join(temp, runPrefix+id)
	err := os.Mkdir(path, 0o700)
	if errors.Is(err, fs.ErrExist) {
		return newRunDir(temp)
	}
	if err != nil {
		return nil, err
	}
	lock, err := unix.Open(filepath.Join(path, lockName), unix.O_RDWR|unix.O_CREAT|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return nil, errors.Join(err, Remove(path))
	}
	// The file stays empty until it is locked. So a run that is just starting,
	// or one on a file system without locks, is never taken for dead.
	if err := unix.Flock(lock, unix.LOCK_EX|unix.LOCK_NB); err == nil {
		_ = unix.Ftruncate(lock, 1)
	}
	return &runDir{id: id, path: path, lock: lock}, nil
}

func (r *runDir) remove() error {
	defer unix.Close(r.lock) //nolint:errcheck // it holds no data
	return Remove(r.path)
}

// removeDeadRuns removes the directories of this user's runs that were killed.
// What it cannot remove is no fault of the present run, so it reports nothing.
func removeDeadRuns(temp string) {
	for _, name := range namesIn(temp) {
		id, isRun := strings.CutPrefix(name, runPrefix)
		if !isRun {
			continue
		}
		run, dead := lockIfDead(id, filepath.Join(temp, name))
		if !dead {
			continue
		}
		// The run may have made more directories between the first listing and its death.
		for _, other := range namesIn(temp) {
			if path := filepath.Join(temp, other); run.owns(other) && isOwnDir(path) {
				_ = Remove(path)
			}
		}
		_ = run.remove()
	}
}

func lockIfDead(id, path string) (run *runDir, dead bool) {
	if !isOwnDir(path) {
		return nil, false
	}
	lock, err := unix.Open(filepath.Join(path, lockName), unix.O_RDWR|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, false
	}
	var info unix.Stat_t
	wasLocked := unix.Fstat(lock, &info) == nil && info.Size > 0
	if wasLocked {
		err = unix.Flock(lock, unix.LOCK_EX|unix.LOCK_NB)
	}
	if !wasLocked || err != nil {
		_ = unix.Close(lock)
		return nil, false
	}
	return &runDir{id: id, path: path, lock: lock}, true
}

// owns reports whether a name is one that the run gives its directories.
func (r *runDir) owns(name string) bool {
	_, number, found := strings.Cut(name, "-"+r.id+"-")
	return found && number != "" && strings.Trim(number, "0123456789") == ""
}

// isOwnDir reports whether path is a directory of this user's, and not a link to one.
func isOwnDir(path string) bool {
	var info unix.Stat_t
	return unix.Lstat(path, &info) == nil && info.Mode&unix.S_IFMT == unix.S_IFDIR && int(info.Uid) == os.Geteuid()
}

func namesIn(dir string) []string {
	file, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer file.Close() //nolint:errcheck // only read
	names, _ := file.Readdirnames(-1)
	return names
}
