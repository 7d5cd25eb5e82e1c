// Package config holds a project's settings, and reads them from shout.toml
// for both the command line and the server.
package config

import (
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

// Settings are what both shout.toml and options can set.
type Settings struct {
	// Dir is the project's directory: where shout was started.
	Dir  string
	Path []string
	// Timeout and Shell are nil when not set, since each kind of file has its own default.
	Timeout  *time.Duration
	Shell    *dialect.Command
	Include  []Glob
	CleanEnv bool
	PortFrom int

	parallel *bool
	jobs     int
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
		s.Path, err = list(value, func(path string) (string, error) {
			if path = Resolve(dir, path); strings.Contains(path, ":") {
				return "", fmt.Errorf("%q has a colon, which PATH cannot hold; give each directory by itself", path)
			}
			return path, nil
		})
		return err
	},
	"include": func(s *Settings, value any, dir string) (err error) {
		s.Include, err = list(value, func(pattern string) (Glob, error) { return newGlob(pattern, dir) })
		return err
	},
	"timeout": func(s *Settings, value any, _ string) error {
		timeout, err := parser.ParseTimeout(fmt.Sprint(value))
		s.Timeout = &timeout
		return err
	},
	"shell": func(s *Settings, value any, dir string) error {
		line, err := as[string](value, `a string such as "bash"`)
		if err == nil {
			s.Shell = new(dialect.Command)
			*s.Shell, err = dialect.ParseCommand(line, dir)
		}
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

// Set sets one of the Keys to a string, a bool, an int64 or a []any of strings.
func (s *Settings) Set(key string, value any, dir string) error { return setters[key](s, value, dir) }

func as[T any](value any, wanted string) (T, error) {
	typed, ok := value.(T)
	if !ok {
		return typed, fmt.Errorf("%#v is not %s", value, wanted)
	}
	return typed, nil
}

func number(value any, most int64) (int, error) {
	if n, ok := value.(int64); ok && n >= 1 && n <= most {
		return int(n), nil
	}
	return 0, fmt.Errorf("%#v is not a number from 1 to %d", value, most)
}

func list[T any](value any, read func(string) (T, error)) ([]T, error) {
	items, ok := value.([]any)
	if !ok {
		items = []any{value}
	}
	all := make([]T, len(items))
	for i, item := range items {
		text, err := as[string](item, "a string")
		if err == nil {
			all[i], err = read(text)
		}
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
