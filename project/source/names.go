package source

import (
	"path/filepath"
	"strings"
)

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
