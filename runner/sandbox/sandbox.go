// Package sandbox gives each file its own directories and port, fills the
// directory with fixtures, and takes all of it back. It isolates tests from each
// other; it is no security boundary.
package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"

	"shout/project/source"
)

// Box is the directories in which one file runs.
type Box struct {
	// Dir is where the shell starts, and Temp is for its temporary files.
	Dir, Temp string
	// Shared, if set, holds both. It lasts for the whole run, and they go only with it.
	Shared string

	area *Area
}

// Remove deletes the box's directories, unless they are shared.
func (b *Box) Remove() error {
	if b.Shared != "" {
		return nil
	}
	return errors.Join(Remove(b.Dir), b.area.giveBackTemp(b.Temp))
}

// Area is where one run makes its directories. Its methods are safe for several goroutines.
type Area struct {
	temp     string
	keep     bool
	count    atomic.Int64
	sweeping sync.WaitGroup

	mu     sync.Mutex
	run    *runDir
	shared string
	// spare holds empty temporary directories for later boxes.
	spare []string
	// kept holds the temporary directories of kept boxes.
	kept []string
}

// Open returns an area under $TMPDIR, and starts to remove what killed runs have left there.
// With keep, the area's boxes are meant to stay, and no later run removes them.
func Open(keep bool) *Area {
	temp, _ := filepath.Abs(os.TempDir()) // a failure shows when a directory is made
	a := &Area{temp: source.Real(temp), keep: keep}
	a.sweeping.Go(func() { removeDeadRuns(a.temp) })
	return a
}

// NewBox makes a box of its own for a file.
func (a *Area) NewBox() (*Box, error) {
	dir, err := a.newDir("shout-")
	if err != nil {
		return nil, err
	}
	temp, err := a.takeTemp(dir)
	if err != nil {
		return nil, errors.Join(err, Remove(dir))
	}
	return &Box{Dir: dir, Temp: temp, area: a}, nil
}

// NewSharedBox makes a directory with a name, within one that the whole run shares and whose name starts with prefix.
func (a *Area) NewSharedBox(prefix, name string) (*Box, error) {
	root, err := a.sharedDir(prefix)
	if err != nil {
		return nil, err
	}
	box := &Box{Dir: filepath.Join(root, name), Temp: filepath.Join(root, "tmp"), Shared: root}
	if err := os.MkdirAll(box.Temp, 0o700); err != nil {
		return nil, err
	}
	err = os.Mkdir(box.Dir, 0o700)
	if errors.Is(err, fs.ErrExist) {
		box.Dir, err = os.MkdirTemp(root, name+"-")
	}
	return box, err
}

// NewScratch returns a prefix for shout's own files, out of the tests' sight.
func (a *Area) NewScratch() (string, error) {
	run, err := a.runDir()
	if err != nil {
		return "", err
	}
	return run.path + "/" + a.nextNumber() + ".", nil
}

// Finish removes shout's own files, and the shared directory unless it is kept.
func (a *Area) Finish() error {
	a.sweeping.Wait()
	if a.run == nil {
		return nil
	}
	var err error
	if a.shared != "" && !a.keep {
		err = Remove(a.shared)
	}
	for _, dir := range a.spare {
		err = errors.Join(err, Remove(dir))
	}
	for _, dir := range a.kept {
		_ = os.Remove(dir) // it stays if the test has left anything in it
	}
	return errors.Join(err, a.run.remove())
}

func (a *Area) nextNumber() string { return strconv.FormatInt(a.count.Add(1), 10) }

func (a *Area) nextPath(prefix, owner string) string {
	return filepath.Join(a.temp, prefix+owner+"-"+a.nextNumber())
}

func (a *Area) cannotMake(err error) error {
	return fmt.Errorf("cannot make a directory in %s: %w", a.temp, source.Cause(err))
}

// runDir returns the run's own directory, which it makes at the first call.
func (a *Area) runDir() (*runDir, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.run == nil {
		run, err := newRunDir(a.temp)
		if err != nil {
			return nil, a.cannotMake(err)
		}
		a.run = run
	}
	return a.run, nil
}

func (a *Area) sharedDir(prefix string) (string, error) {
	run, err := a.runDir()
	if err != nil {
		return "", err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.shared == "" {
		a.shared, err = a.newDirOf(run, prefix)
	}
	return a.shared, err
}

func (a *Area) newDir(prefix string) (string, error) {
	run, err := a.runDir()
	if err != nil {
		return "", err
	}
	return a.newDirOf(run, prefix)
}

// newDirOf makes a directory whose name says which run it belongs to. A kept one belongs to none.
func (a *Area) newDirOf(run *runDir, prefix string) (string, error) {
	owner := run.id
	if a.keep {
		owner = newID()
	}
	for {
		dir := a.nextPath(prefix, owner)
		err := os.Mkdir(dir, 0o700)
		if err == nil {
			return dir, nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", a.cannotMake(err)
		}
	}
}
