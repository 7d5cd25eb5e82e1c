// Package sandbox gives each file its own directory, environment and port, and
// takes them back. It isolates tests from each other; it is no security boundary.
package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"shout/project/source"
)

// Box is the directories in which one file runs.
type Box struct {
	// Dir is where the shell starts, and Temp is for its temporary files.
	Dir, Temp string
	// Shared, if set, holds both. It lasts for the whole run, and they go only with it.
	Shared string
}

// NewBox makes a box of its own for a file.
func (a *Area) NewBox() (*Box, error) {
	dir, err := a.newDir("shout-")
	if err != nil {
		return nil, err
	}
	return &Box{Dir: dir}, nil
}

// NewSharedBox makes a directory with a name, within one that the whole run shares and whose name starts with prefix.
func (a *Area) NewSharedBox(prefix, name string) (*Box, error) {
	root, _, err := a.once(&a.shared, prefix)
	if err != nil {
		return nil, err
	}
	box := &Box{Dir: filepath.Join(root, name), Temp: filepath.Join(root, "tmp"), Shared: root}
	if err := os.MkdirAll(box.Temp, 0o700); err != nil {
		return nil, err
	}
	err = os.Mkdir(box.Dir, 0o700)
	if os.IsExist(err) {
		box.Dir, err = os.MkdirTemp(root, name+"-")
	}
	return box, err
}

// Remove deletes the box's directories, unless they are shared.
func (b *Box) Remove() error {
	if b.Shared != "" {
		return nil
	}
	return Remove(b.Dir)
}

// Area is where one run makes its directories.
type Area struct {
	temp string

	mu              sync.Mutex
	scratch, shared string
	count           int
}

// NewArea returns an area under $TMPDIR. It makes nothing until asked.
func NewArea() *Area {
	temp, _ := filepath.Abs(os.TempDir()) // a failure shows when a directory is made
	return &Area{temp: source.Real(temp)}
}

func (a *Area) newDir(prefix string) (string, error) {
	dir, err := os.MkdirTemp(a.temp, prefix)
	if err != nil {
		return "", fmt.Errorf("cannot make a directory in %s: %w", a.temp, source.Cause(err))
	}
	return dir, nil
}

// once makes one of the area's own directories, unless it is there.
func (a *Area) once(dir *string, prefix string) (path string, count int, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.count++; *dir == "" {
		*dir, err = a.newDir(prefix)
	}
	return *dir, a.count, err
}

// NewScratch returns a prefix for shout's own files, out of the tests' sight.
func (a *Area) NewScratch() (string, error) {
	// The dot keeps it from a test's rm -rf "$TMPDIR"/*.
	dir, count, err := a.once(&a.scratch, ".shout-")
	return dir + "/" + strconv.Itoa(count) + ".", err
}

// Close removes shout's own files, and unless keep is set the shared directory.
func (a *Area) Close(keep bool) error {
	if keep {
		return Remove(a.scratch)
	}
	return errors.Join(Remove(a.scratch), Remove(a.shared))
}

// Remove deletes a directory, its read-only parts too, without following symlinks.
func Remove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	// WalkDir visits a directory before it reads it, so each is opened up in time.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // a failure shows in the removal
		}
		return nil
	})
	return os.RemoveAll(dir)
}
