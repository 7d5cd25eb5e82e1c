package plan

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shout/parser"
	"shout/parser/suggest"
)

func isMissing(err error) bool { return errors.Is(err, fs.ErrNotExist) }

func siblings(path string) []string {
	entries, _ := os.ReadDir(filepath.Dir(path)) // without them, there is only no hint
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// SiblingHint suggests the file that a path which does not exist was meant to name.
func SiblingHint(path string) string { return suggest.Hint(filepath.Base(path), siblings(path)) }

// siblingFix returns the fix that names that file in place of what is written in a range of the
// file at from, or nil.
func siblingFix(from, path, written string, r parser.Range) *parser.Fix {
	others := slices.DeleteFunc(siblings(path), func(name string) bool { return filepath.Join(filepath.Dir(path), name) == from })
	nearest, likely := suggest.Nearest(filepath.Base(path), others)
	dir, isLast := strings.CutSuffix(strings.TrimRight(written, "/"), filepath.Base(path))
	if !likely || !isLast || strings.ContainsAny(nearest, "\r\n") {
		return nil
	}
	return parser.Replace("Change to "+dir+nearest, r, dir+nearest)
}
