package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"

	"shout/parser/suggest"
	"shout/project/source"
)

// FileName is the name of the settings file.
const FileName = "shout.toml"

// Find returns the path of the nearest shout.toml at or above dir, or "".
func Find(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		path := filepath.Join(dir, FileName)
		if _, err := os.Lstat(path); err == nil {
			return path
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// Error is a fault in shout.toml.
type Error struct {
	Path string
	// Line counts from 1, and is 0 for the file as a whole.
	Line  int
	Cause error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.Path, e.Cause)
	}
	return fmt.Sprintf("%s:%d: %v", e.Path, e.Line, e.Cause)
}

// ReadTrusted returns the text of a file of settings. Settings choose what programs run,
// so it refuses a file that another user has left in a directory that anyone may write.
func ReadTrusted(path string) (string, error) {
	// Lstat, because whoever made a link chose what it leads to.
	file, err := os.Lstat(path)
	if err != nil {
		return "", source.Cause(err)
	}
	if owner := int(file.Sys().(*syscall.Stat_t).Uid); owner != 0 && owner != os.Geteuid() {
		dir, err := os.Stat(filepath.Dir(path))
		if err != nil {
			return "", source.Cause(err)
		}
		const writableByAnyone = 0o002
		if dir.Mode()&writableByAnyone != 0 {
			return "", fmt.Errorf("refused, because it belongs to another user (uid %d) and anyone may write in its directory", owner)
		}
	}
	text, err := source.Read(path)
	return text.Body, err
}

// read sets what the shout.toml at path says. Its error is an *Error.
func (s *Settings) read(path string) error {
	text, err := ReadTrusted(path)
	if err != nil {
		return &Error{Path: path, Cause: err}
	}
	s.File = path
	s.text = text
	var values map[string]any
	if err := toml.Unmarshal([]byte(text), &values); err != nil {
		line := 0
		if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = bad.Position()
		}
		return &Error{path, line, errors.New(strings.TrimPrefix(err.Error(), "toml: "))}
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if setters[key] == nil {
			return &Error{path, s.Line(key), fmt.Errorf("unknown key %q%s", key, suggest.OneOf(key, Keys()))}
		}
		if err := setters[key](s, values[key], filepath.Dir(path)); err != nil {
			return &Error{path, s.Line(key), fmt.Errorf("%s: %w", key, err)}
		}
	}
	return nil
}

// Line returns the line of File, counted from 1, that sets a key, or 0 if none does.
func (s *Settings) Line(key string) int {
	// A decoded map keeps no positions, and go-toml's parser is not a stable API.
	at := regexp.MustCompile(`(?m)^[ \t\["']*` + regexp.QuoteMeta(key) + `["' \t]*[=.\]]`).FindStringIndex(s.text)
	if at == nil {
		return 0
	}
	return 1 + strings.Count(s.text[:at[0]], "\n")
}
