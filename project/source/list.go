package source

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
)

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
