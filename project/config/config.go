// Package config holds a project's settings, and reads them from shout.toml
// for both the command line and the server.
package config

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"shout/parser"
	"shout/project/dialect"
)

// DefaultPort is the first port when none is set.
const DefaultPort = 5400

// Settings are what shout.toml and options set.
type Settings struct {
	// Dir is where shout was started, which need not be where File is.
	Dir string
	// File is the absolute path of the shout.toml that was read, or "".
	File string

	Path []string
	// Timeout and Shell are nil when not set, since each kind of file has its own default.
	Timeout  *time.Duration
	Shell    *dialect.Command
	CleanEnv bool
	PortFrom int
	// Include and Exclude widen and narrow a search.
	Include, Exclude []Glob
	// Before and After are commands that run once for a run, in the directory of File.
	Before, After string
	// Setup holds the absolute paths of the setup files that come before each transcript's own.
	Setup []string

	parallel *bool
	jobs     int
	text     string // of File
}

// Root returns the project's directory: that of File, or without one Dir.
func (s *Settings) Root() string {
	if s.File == "" {
		return s.Dir
	}
	return filepath.Dir(s.File)
}

// Jobs returns how many files run at once.
func (s *Settings) Jobs() int {
	switch {
	case s.parallel != nil && !*s.parallel, s.parallel == nil && s.jobs == 0:
		return 1
	case s.jobs > 0:
		return s.jobs
	}
	// Tests mostly wait, and busy ones lose little to more jobs than cores: see docs/performance.md.
	return 4 * runtime.NumCPU()
}

// setters take a value in the types that TOML decodes to. Relative paths are taken from dir.
var setters = map[string]func(s *Settings, value any, dir string) error{
	"path": func(s *Settings, value any, dir string) (err error) {
		s.Path, err = list(value, dir, pathEntry)
		return err
	},
	"include": func(s *Settings, value any, dir string) (err error) {
		s.Include, err = list(value, dir, newGlob)
		return err
	},
	"exclude": func(s *Settings, value any, dir string) error {
		globs, err := list(value, dir, newGlob)
		// Leaving out one more file must not bring back those that shout.toml leaves out.
		s.Exclude = slices.Concat(s.Exclude, globs)
		return err
	},
	"setup": func(s *Settings, value any, dir string) (err error) {
		s.Setup, err = list(value, dir, setupPath)
		return err
	},
	"before": func(s *Settings, value any, _ string) (err error) {
		s.Before, err = as[string](value, `one command in a string, such as "make"`)
		return err
	},
	"after": func(s *Settings, value any, _ string) (err error) {
		s.After, err = as[string](value, `one command in a string, such as "make clean"`)
		return err
	},
	"timeout": func(s *Settings, value any, _ string) error {
		timeout, err := parser.ParseTimeout(fmt.Sprint(value))
		s.Timeout = &timeout
		return err
	},
	"shell": func(s *Settings, value any, dir string) error {
		line, err := as[string](value, `a string such as "bash"`)
		if err != nil {
			return err
		}
		command, err := dialect.ParseCommand(line, dir)
		s.Shell = &command
		return err
	},
	"clean-env": func(s *Settings, value any, _ string) (err error) {
		s.CleanEnv, err = as[bool](value, "true or false")
		return err
	},
	"parallel": func(s *Settings, value any, _ string) error {
		parallel, err := as[bool](value, "true or false")
		s.parallel = &parallel
		return err
	},
	"jobs": func(s *Settings, value any, _ string) (err error) {
		s.jobs, err = number(value, 4096)
		s.parallel = nil
		return err
	},
	"port-from": func(s *Settings, value any, _ string) (err error) {
		s.PortFrom, err = number(value, 65535)
		return err
	},
}

// Keys returns the names of the settings, in the order to set them: "parallel" overrules "jobs".
func Keys() []string { return slices.Sorted(maps.Keys(setters)) }

func pathEntry(written, dir string) (string, error) {
	path := Resolve(dir, written)
	if strings.Contains(path, ":") {
		return "", fmt.Errorf("%q has a colon, which PATH cannot hold; give each directory by itself", path)
	}
	return path, nil
}

func setupPath(written, dir string) (string, error) {
	if written == "" {
		return "", errors.New(`"" is not a path such as "tests/common.shout"`)
	}
	return Resolve(dir, written), nil
}

func as[T any](value any, wanted string) (T, error) {
	typed, ok := value.(T)
	if !ok {
		return typed, fmt.Errorf("%s is not %s", describe(value), wanted)
	}
	return typed, nil
}

// describe names a value as its author would know it.
func describe(value any) string {
	switch value.(type) {
	case []any:
		return "a list"
	case map[string]any:
		return "a table"
	case string:
		return fmt.Sprintf("%q", value)
	}
	return fmt.Sprint(value)
}

func number(value any, most int64) (int, error) {
	if n, ok := value.(int64); ok && n >= 1 && n <= most {
		return int(n), nil
	}
	return 0, fmt.Errorf("%s is not a number from 1 to %d", describe(value), most)
}

// list reads a list of strings, or a single one.
func list[T any](value any, dir string, read func(text, dir string) (T, error)) ([]T, error) {
	items, ok := value.([]any)
	if !ok {
		items = []any{value}
	}
	all := make([]T, len(items))
	for i, item := range items {
		text, err := as[string](item, "a string")
		if err != nil {
			return nil, err
		}
		all[i], err = read(text, dir)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Resolve returns path, taken from dir unless it is absolute.
func Resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Within reports whether path is dir or lies under it. Both are absolute and clean.
func Within(dir, path string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}
