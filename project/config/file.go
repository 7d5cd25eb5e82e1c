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

// Load returns the settings for a run started in dir. With an error, which is
// an *Error, it returns the defaults.
func Load(dir string) (*Settings, error) {
	defaults := Settings{Dir: dir, PortFrom: DefaultPort}
	settings := defaults
	if path := Find(dir); path != "" {
		if line, err := settings.read(path); err != nil {
			return &defaults, &Error{path, line, err}
		}
	}
	return &settings, nil
}

func (s *Settings) read(path string) (line int, err error) {
	text, err := source.Read(path)
	if err != nil {
		return 0, err
	}
	s.File = path
	s.text = text.Body
	var values map[string]any
	if err := toml.Unmarshal([]byte(text.Body), &values); err != nil {
		if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = bad.Position()
		}
		return line, errors.New(strings.TrimPrefix(err.Error(), "toml: "))
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if setters[key] == nil {
			return s.Line(key), fmt.Errorf("unknown key %q%s", key, suggest.OneOf(key, Keys()))
		}
		if err := s.Set(key, values[key], filepath.Dir(path)); err != nil {
			return s.Line(key), fmt.Errorf("%s: %w", key, err)
		}
	}
	return 0, nil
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
