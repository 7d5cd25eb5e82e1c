package source

import (
	"path/filepath"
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

// RealDirs remembers the real path of each directory, so that its files need not resolve it again.
// That takes a third off searching 5,000 transcripts that name a setup file.
type RealDirs map[string]string

// Real returns a clean path without symlinks, as far as it exists.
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

// IsLink reports whether the last part of a path is a symlink.
func IsLink(path string) bool {
	var info syscall.Stat_t
	return syscall.Lstat(path, &info) == nil && info.Mode&syscall.S_IFMT == syscall.S_IFLNK
}
