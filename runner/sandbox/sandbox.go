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

// Box is where one file runs.
type Box struct {
	// Dir is where the shell starts.
	Dir string
	// Shared is set if Dir is part of the run's shared directory, and goes only with that.
	Shared bool
	Env    []string
	// Hidden names the variables not to inherit.
	Hidden []string
}

// Layout makes the box that a kind of file runs in.
type Layout func(area *Area, port int) (*Box, error)

// Home returns the layout of a transcript in sourceDir: a new directory that is
// also the home, with nothing inherited that would lead back to the real one.
func Home(sourceDir, projectDir string) Layout {
	return func(area *Area, port int) (*Box, error) {
		dir, err := area.newDir("shout-")
		return &Box{
			Dir:    dir,
			Env:    []string{"HOME=" + dir, "SHOUT_DIR=" + dir, "SHOUT_SOURCE_DIR=" + sourceDir, "SHOUT_PROJECT_DIR=" + projectDir, "PORT=" + strconv.Itoa(port)},
			Hidden: []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "ZDOTDIR"},
		}, err
	}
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

// Shared returns a directory that lasts for the whole run.
func (a *Area) Shared() (string, error) {
	dir, _, err := a.once(&a.shared, "shout-")
	return dir, err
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
