// Package sandbox gives each file its own directory, environment and port, and
// takes them back. It isolates tests from each other; it is no security boundary.
package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"shout/runner/source"
	"strconv"
	"sync"
	"sync/atomic"
)

// Furnishing is what a kind of file wants in and around its new directory.
type Furnishing struct {
	// Dir is where the shell starts.
	Dir     string
	Subdirs []string
	Env     []string
	// Hidden names the variables not to inherit.
	Hidden []string
}

// Layout furnishes the directory root.
type Layout func(root string) Furnishing

// Home makes the directory the home, and hides what would lead back to the real one.
func Home(root string) Furnishing {
	return Furnishing{
		Dir: root, Env: []string{"HOME=" + root},
		Hidden: []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "ZDOTDIR"},
	}
}

// Area is where one run makes its directories.
type Area struct {
	once    sync.Once
	temp    string
	scratch string
	err     error
	count   atomic.Int64
}

// Box is one file's directory.
type Box struct {
	Furnishing
	Root string
}

func (a *Area) open() {
	temp, err := filepath.Abs(os.TempDir())
	if a.temp = source.Real(temp); err == nil {
		// The dot keeps it from a test's rm -rf "$TMPDIR"/*.
		a.scratch, err = os.MkdirTemp(a.temp, ".shout-")
	}
	a.err = err
}

// NewBox makes a new, empty, private directory.
func (a *Area) NewBox(layout Layout) (*Box, error) {
	a.once.Do(a.open)
	root, err := "", a.err
	if err == nil {
		root, err = os.MkdirTemp(a.temp, "shout-")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make a directory in %s: %w", a.temp, source.Cause(err))
	}
	b := &Box{Furnishing: layout(root), Root: root}
	for _, dir := range b.Subdirs {
		if err := os.Mkdir(dir, 0o700); err != nil {
			_ = Remove(root)
			return nil, err
		}
	}
	return b, nil
}

// NewScratch returns a prefix for shout's own files, out of the tests' sight. It follows NewBox.
func (a *Area) NewScratch() string {
	return a.scratch + "/" + strconv.FormatInt(a.count.Add(1), 10) + "."
}

// Close removes shout's own files.
func (a *Area) Close() error {
	if a.scratch == "" {
		return nil
	}
	return Remove(a.scratch)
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
