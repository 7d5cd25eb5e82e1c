package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Glob is a pattern for files that a search includes or excludes.
type Glob struct {
	Pattern string
	// Dir is where a pattern with a slash starts.
	Dir string
	// FromOption is set for an include given on the command line.
	FromOption bool
}

func newGlob(pattern, dir string) (Glob, error) {
	if pattern != "" && doublestar.ValidatePattern(pattern) {
		return Glob{Pattern: pattern, Dir: dir}, nil
	}
	for _, closer := range []string{"]", "}"} {
		if doublestar.ValidatePattern(pattern+closer) && pattern != "" {
			return Glob{}, fmt.Errorf("%q is not a valid glob; did you mean %q?", pattern, pattern+closer)
		}
	}
	return Glob{}, fmt.Errorf("%q is not a valid glob such as \"*.t\" or \"tests/*.sh\"", pattern)
}

// Subject returns the part of an absolute path that the pattern is about.
func (g Glob) Subject(path string) string {
	switch {
	case !strings.Contains(g.Pattern, "/"):
		return filepath.Base(path)
	case filepath.IsAbs(g.Pattern):
		return path
	}
	relative, _ := filepath.Rel(g.Dir, path) // cannot fail: both are absolute
	return relative
}

// Match reports whether the pattern matches an absolute path.
func (g Glob) Match(path string) bool {
	return doublestar.MatchUnvalidated(filepath.Clean(g.Pattern), g.Subject(path))
}

// matchWithin reports whether the pattern matches a path, or a directory below Dir that the path lies in.
func (g Glob) matchWithin(path string) bool {
	for ; path != g.Dir && Within(g.Dir, path); path = filepath.Dir(path) {
		if g.Match(path) {
			return true
		}
	}
	return false
}

// Includes reports whether an include matches the file at an absolute path.
func (s *Settings) Includes(path string) bool {
	return slices.ContainsFunc(s.Include, func(g Glob) bool { return g.Match(path) })
}

// Excludes reports whether an exclude matches an absolute path, or a directory that it lies in.
func (s *Settings) Excludes(path string) bool {
	return slices.ContainsFunc(s.Exclude, func(g Glob) bool { return g.matchWithin(path) })
}
