package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"shout/project/source"
)

var errOutside = errors.New("it leads outside the test's directory")

// WriteFile writes a text at a path relative to a box's directory, and makes the folders
// above it. It refuses a path that leads outside, also through a link that the test made.
func WriteFile(dir, path, text string) error {
	if err := writeFile(dir, path, text); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, source.Cause(err))
	}
	return nil
}

func writeFile(dir, path, text string) error {
	if !filepath.IsLocal(path) {
		return errOutside
	}
	// Links are resolved first because os.Root refuses an absolute one, even if it stays inside.
	// This also catches a test that has put a link in place of the directory itself.
	name, ok := within(dir, source.Real(filepath.Join(dir, path)))
	if !ok {
		return errOutside
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // it holds no data
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}

	mode := fs.FileMode(0o644)
	old, err := root.Stat(name)
	switch {
	case err == nil && !old.Mode().IsRegular():
		return errors.New("something other than a file is there")
	case err == nil:
		mode = old.Mode().Perm()
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	// The old file is replaced and not overwritten, since it may be a hard link to one outside.
	if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return create(root.OpenFile, name, strings.NewReader(text), mode)
}
