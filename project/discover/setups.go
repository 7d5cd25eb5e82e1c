package discover

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shout/parser"
	"shout/project/dialect"
	"shout/project/plan"
	"shout/project/source"
)

// Uses is what one transcript says about setup files.
type Uses struct {
	// Setups are the real paths of the files that it names.
	Setups []string
	// Shell is the one that it runs them in, if it chooses.
	Shell *dialect.Command
}

// User is a transcript that names setup files.
type User struct {
	// Real is Path without symlinks.
	Path, Real string
	Uses
}

// UsesOf returns what a parsed transcript says about setup files.
func UsesOf(path string, file *parser.File) Uses {
	var uses Uses
	for _, d := range plan.Directives(path, file, -1) {
		switch d.Name {
		case "setup":
			uses.Setups = append(uses.Setups, source.Real(d.SetupPath()))
		case "shell":
			if command, err := dialect.ParseCommand(d.Value, filepath.Dir(path)); err == nil {
				uses.Shell = &command
			}
		}
	}
	return uses
}

// ReadUses is UsesOf for a file. One that cannot be read uses nothing.
func ReadUses(path string, files *source.Files) Uses {
	text, _ := files.Read(path)
	if !strings.Contains(text.Body, "@setup") {
		return Uses{}
	}
	// Directives end at the first command.
	header, body, _ := strings.Cut("\n"+text.Body, "\n$ ")
	// One that comes too late is an error, and no reason to run its setup file as a test.
	for _, after := range strings.Split(body, "\n@setup")[1:] {
		line, _, _ := strings.Cut(after, "\n")
		header = "@setup" + line + "\n" + header
	}
	return UsesOf(path, parser.Parse(header, parser.Options{}))
}

// Setups returns, by real path, the files that another of the targets names in
// @setup, and what the first such target says.
func Setups(targets []Target, files *source.Files) map[string]Uses {
	if len(targets) < 2 {
		return nil
	}
	var order []string
	uses, named := map[string]Uses{}, map[string]Uses{}
	for _, t := range targets {
		if !t.Format.Directives {
			continue
		}
		if u := ReadUses(t.Path, files); len(u.Setups) > 0 {
			path := source.Real(t.Path)
			uses[path], order = u, append(order, path)
		}
	}
	for _, path := range slices.Backward(order) {
		for _, setup := range uses[path].Setups {
			named[setup] = uses[path]
		}
	}

	// Files that only name each other would all vanish. They stay, to fail.
	reached := map[string]bool{}
	var reach func(path string)
	reach = func(path string) {
		if !reached[path] {
			reached[path] = true
			for _, setup := range uses[path].Setups {
				reach(setup)
			}
		}
	}
	for _, path := range order {
		if _, isSetup := named[path]; !isSetup {
			reach(path)
		}
	}
	for _, path := range order {
		if !reached[path] {
			delete(named, path)
		}
	}
	return named
}

// Tests returns the targets that none of among names as a setup file.
func Tests(targets, among []Target, files *source.Files) []Target {
	setups := Setups(among, files)
	if len(setups) == 0 {
		return targets
	}
	return slices.DeleteFunc(slices.Clone(targets), func(t Target) bool {
		_, isSetup := setups[source.Real(t.Path)]
		return isSetup
	})
}

// WithNeighbours returns the targets and the other transcripts in their directories.
func WithNeighbours(targets []Target) []Target {
	all, seen := slices.Clone(targets), map[string]bool{}
	for _, t := range targets {
		seen[t.Path] = true
	}
	for _, t := range targets {
		dir := filepath.Dir(t.Path)
		if seen[dir] {
			continue
		}
		seen[dir] = true
		entries, _ := os.ReadDir(dir) // without them, only less is known
		for _, entry := range entries {
			if path := filepath.Join(dir, entry.Name()); !seen[path] && plan.FormatOf(path).Directives {
				all = append(all, Target{Path: path, Format: plan.FormatOf(path), Line: -1})
			}
		}
	}
	return all
}
