package sandbox

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"shout/project/source"
)

// brokenLinkDir is a folder that does not exist. A broken link that led out of a
// fixture leads here in the copy, so that a write through it creates nothing outside.
const brokenLinkDir = ".shout-missing"

// Copy copies a file, or a folder's contents, into dir, in place of whatever has the same
// name there. Both paths are absolute. No link in the copy leads out of dir.
//
// os.CopyFS would copy links as they are, and refuses to overwrite.
func Copy(from, dir string) error {
	info, err := os.Stat(from)
	if err != nil {
		return cannotCopy(from, err)
	}
	if !info.IsDir() {
		return copyFile(from, filepath.Join(dir, filepath.Base(from)), info)
	}
	c := copier{dir: source.Real(dir)}
	return c.copyTree(tree{from: source.Real(from), to: c.dir})
}

// copier is one call of Copy.
type copier struct {
	dir string
	// trees are the fixture itself, and the folders outside it that its links lead to.
	trees []tree
}

// tree is a folder and its copy, by paths without links.
type tree struct{ from, to string }

func cannotCopy(path string, err error) error {
	return fmt.Errorf("cannot copy %s: %w", path, source.Cause(err))
}

// within returns path relative to dir, if it is dir or below it.
func within(dir, path string) (relative string, ok bool) {
	relative, err := filepath.Rel(dir, path)
	return relative, err == nil && filepath.IsLocal(relative)
}

func (c *copier) copyTree(t tree) error {
	if _, ok := within(t.from, c.dir); ok {
		return cannotCopy(t.from, errors.New("it holds the test's own directory"))
	}
	c.trees = append(c.trees, t)
	return filepath.WalkDir(t.from, func(from string, entry fs.DirEntry, err error) error {
		if err != nil {
			return cannotCopy(from, err)
		}
		info, err := entry.Info()
		if err != nil {
			return cannotCopy(from, err)
		}
		relative, _ := within(t.from, from)
		to := filepath.Join(t.to, relative)
		switch {
		case to == c.dir:
			return nil // it stays private, whatever the fixture's mode
		case info.IsDir():
			return makeDir(to, info.Mode().Perm())
		case info.Mode().Type() == fs.ModeSymlink:
			return c.copyLink(from, to, relative)
		}
		return copyFile(from, to, info)
	})
}

// makeDir keeps a folder that is there, but not a link to one, which later copies would write through.
func makeDir(path string, mode fs.FileMode) error {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		if err := Remove(path); err != nil {
			return err
		}
		if err := os.Mkdir(path, 0o700); err != nil {
			return err
		}
	}
	return os.Chmod(path, mode|0o700)
}

// copyFile copies anything but a folder or a link.
func copyFile(from, to string, info fs.FileInfo) error {
	if err := Remove(to); err != nil {
		return err
	}
	mode := info.Mode().Perm() | 0o600
	var err error
	switch info.Mode().Type() {
	case 0:
		err = copyContent(from, to, mode)
	case fs.ModeNamedPipe:
		err = syscall.Mkfifo(to, uint32(mode))
	case fs.ModeSocket:
		// A socket is nothing without the process that listens on it.
	default:
		err = errors.New("it is a device")
	}
	if err != nil {
		return cannotCopy(from, err)
	}
	return nil
}

func copyContent(from, to string, mode fs.FileMode) error {
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer original.Close() //nolint:errcheck // only read
	return create(os.OpenFile, to, original, mode)
}

// create makes a new file with exactly this mode, whatever the umask.
func create(open func(string, int, fs.FileMode) (*os.File, error), path string, content io.Reader, mode fs.FileMode) error {
	if mode&0o111 != 0 {
		// A process forked now would hold the file open for writing, and running it would fail.
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	file, err := open(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Chmod(mode), file.Close())
}

// copyLink copies the link that stands at the path relative within its tree.
func (c *copier) copyLink(from, to, relative string) error {
	text, err := os.Readlink(from)
	if err != nil {
		return cannotCopy(from, err)
	}
	if staysInTree(relative, text) {
		return makeLink(text, to)
	}
	target := linkTarget(from, text)
	if target == os.DevNull {
		return makeLink(target, to)
	}
	for _, t := range c.trees {
		if inTree, ok := within(t.from, target); ok {
			text, _ := filepath.Rel(filepath.Dir(to), filepath.Join(t.to, inTree)) // both are absolute
			return makeLink(text, to)
		}
	}
	info, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return cannotCopy(from, err)
	case err != nil:
		return makeLink(brokenLinkDir+"/"+filepath.Base(target), to)
	case !info.IsDir():
		return copyFile(from, to, info)
	}
	if _, ok := within(target, c.trees[0].from); ok {
		return cannotCopy(from, fmt.Errorf("the link leads to %s, which holds the fixture itself", target))
	}
	return c.copyTree(tree{from: target, to: to})
}

// staysInTree reports whether a link's text is as safe in the copy as it is.
// A ".." after a name is not, since that name may be a link too.
func staysInTree(link, text string) bool {
	for strings.HasPrefix(text, "../") {
		text = strings.TrimPrefix(text, "../")
		link = filepath.Dir(link)
		if link == "." {
			return false
		}
	}
	if text == ".." {
		return filepath.Dir(link) != "."
	}
	return !filepath.IsAbs(text) && !slices.Contains(strings.Split(text, "/"), "..")
}

// linkTarget returns where a link leads, without further links as far as that exists.
func linkTarget(link, text string) string {
	if target, err := filepath.EvalSymlinks(link); err == nil {
		return target
	}
	if !filepath.IsAbs(text) {
		text = filepath.Join(filepath.Dir(link), text)
	}
	return source.Real(filepath.Clean(text))
}

func makeLink(text, path string) error {
	if err := Remove(path); err != nil {
		return err
	}
	return os.Symlink(text, path)
}
