package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Real returns path without symlinks, as far as it exists.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(Real(dir), filepath.Base(path))
	}
	return path
}

// RealDirs is Real for many files, by the real path of each directory. It takes a third off searching 5,000 that name a setup file.
type RealDirs map[string]string

// Real is the package's Real, for a clean path.
func (known RealDirs) Real(path string) string {
	if IsLink(path) {
		return Real(path)
	}
	dir := filepath.Dir(path)
	if known[dir] == "" {
		known[dir] = Real(dir)
	}
	return filepath.Join(known[dir], filepath.Base(path))
}

// List is os.ReadDir for the entries that keep accepts. Not sorting the others takes a tenth off a search or a completion.
func List(dir string, keep func(fs.DirEntry) bool) ([]fs.DirEntry, error) {
	file, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	entries, err := file.ReadDir(-1)
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !keep(e) })
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// IsLink reports whether the last part of a path is a symlink.
func IsLink(path string) bool {
	var info syscall.Stat_t
	return syscall.Lstat(path, &info) == nil && info.Mode&syscall.S_IFMT == syscall.S_IFLNK
}

// Name returns an absolute path as reports show it: relative, if it is within dir.
func Name(dir, path string) string {
	return strings.TrimPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// Relative returns the way from dir to an absolute path. Unlike Name, it does
// not depend on where a checkout is when the path lies outside dir.
func Relative(dir, path string) string {
	relative, _ := filepath.Rel(dir, path) // cannot fail: both are absolute
	if filepath.IsLocal(relative) {
		return relative
	}
	// One of the two may have been given through a symlink, as $PWD often is.
	resolved, _ := filepath.Rel(Real(dir), filepath.Join(Real(filepath.Dir(path)), filepath.Base(path)))
	if strings.Count(resolved, "../") < strings.Count(relative, "../") {
		return resolved
	}
	return relative
}
