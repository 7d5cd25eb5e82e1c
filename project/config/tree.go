package config

import (
	"fmt"
	"path/filepath"
)

// Options are the settings given on the command line, by their Keys. Each is
// a string, a bool, an int64 or a []any of strings, as in TOML.
type Options map[string]any

// Tree gives each directory the settings that it has in one run. It reads each shout.toml once.
type Tree struct {
	dir     string
	options Options
	// byFile has the settings of each shout.toml, and under "" those that hold without one.
	byFile map[string]loaded
	byDir  map[string]loaded
}

type loaded struct {
	settings *Settings
	err      error
}

// NewTree returns the settings for a run started in dir.
func NewTree(dir string, options Options) *Tree {
	return &Tree{dir: dir, options: options, byFile: map[string]loaded{}, byDir: map[string]loaded{}}
}

// Load returns the settings of dir, for a run started there without options.
// With an error, which is an *Error, it returns the defaults.
func Load(dir string) (*Settings, error) { return NewTree(dir, nil).Start() }

// Start returns the settings of the directory where the run was started.
// Those of the whole run, such as the number of jobs, come from there.
func (t *Tree) Start() (*Settings, error) { return t.For(t.dir) }

// For returns the settings of the files in dir: those of the nearest shout.toml, or if there
// is none those of the start, and then the options. With an error it returns the defaults.
func (t *Tree) For(dir string) (*Settings, error) {
	known, ok := t.byDir[dir]
	if ok {
		return known.settings, known.err
	}
	file := Find(dir)
	if file == "" {
		file = Find(t.dir)
	}
	known, ok = t.byFile[file]
	if !ok {
		known = t.load(file)
		t.byFile[file] = known
	}
	t.byDir[dir] = known
	return known.settings, known.err
}

// Enclosing returns the settings whose globs bear on a search of dir: the start's, and
// those of each shout.toml from there down to dir. For a dir elsewhere, only the nearest counts.
func (t *Tree) Enclosing(dir string) []*Settings {
	start, _ := t.Start()
	nearest, _ := t.For(dir)
	all := []*Settings{start}
	for settings := nearest; settings != start; {
		all = append(all, settings)
		above := filepath.Dir(filepath.Dir(settings.File))
		if !Within(start.Root(), above) || above == settings.Root() {
			break
		}
		settings, _ = t.For(above)
	}
	return all
}

func (t *Tree) load(file string) loaded {
	defaults := Settings{Dir: t.dir, File: file, PortFrom: DefaultPort}
	settings := defaults
	if file != "" {
		if err := settings.read(file); err != nil {
			return loaded{&defaults, err}
		}
	}
	for _, key := range Keys() {
		if value, given := t.options[key]; given {
			if err := setters[key](&settings, value, t.dir); err != nil {
				return loaded{&defaults, fmt.Errorf("--%s: %w", key, err)}
			}
		}
	}
	_, includeIsOption := t.options["include"]
	for i := range settings.Include {
		settings.Include[i].FromOption = includeIsOption
	}
	return loaded{settings: &settings}
}
