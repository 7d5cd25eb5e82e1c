package watch

import (
	"iter"
	"path/filepath"
	"slices"

	"shout/project/source"
)

// roots holds paths as a caller spells them, by their paths without links.
// The system reports a folder under one name only, however many lead to it.
type roots map[string][]string

func (r roots) add(path string) {
	path = filepath.Clean(path)
	if resolved := source.Real(path); !slices.Contains(r[resolved], path) {
		r[resolved] = append(r[resolved], path)
	}
}

func (r roots) remove(path string) {
	for resolved, spellings := range r {
		r[resolved] = slices.DeleteFunc(spellings, func(s string) bool { return s == filepath.Clean(path) })
		if len(r[resolved]) == 0 {
			delete(r, resolved)
		}
	}
}

// covers reports whether a path is a root or lies under one.
func (r roots) covers(path string) bool {
	for root := range upward(path) {
		if r[root] != nil {
			return true
		}
	}
	return false
}

// spellings returns a path as it is under each root that covers it.
func (r roots) spellings(path string) []string {
	var all []string
	for root := range upward(path) {
		for _, spelling := range r[root] {
			all = append(all, filepath.Join(spelling, path[len(root):]))
		}
	}
	return all
}

// upward yields a path and then each folder above it.
func upward(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) && path != filepath.Dir(path) {
			path = filepath.Dir(path)
		}
	}
}
