// Package discover finds the files that a call names, and tells tests from setup files.
package discover

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"shout/parser/suggest"
	"shout/project/config"
	"shout/project/plan"
	"shout/project/source"
)

// Target is a file to run.
type Target struct {
	// Path is absolute, and Name is how reports show it.
	Path, Name string
	Format     *plan.Format
	// Settings are those of the file's nearest shout.toml. Files that share one share the pointer.
	Settings *config.Settings
	// Lines are the zero-based lines that were named, in order. With none, the whole file runs.
	Lines []int
	// Line is the zero-based line to run up to, or -1 for the whole file.
	Line int
	// Err is set for a directory that could not be searched.
	Err error
}

// Found is the result of a search.
type Found struct {
	// Files are in the order to run, and include the setup files.
	Files    []Target
	Warnings []string
	// Projects are the directories searched that have a shout.toml.
	Projects []string

	seen    map[string]int
	matched []bool // for each glob of the settings
}

// Find searches paths, which are files, "file:line" or directories. With none, it searches the project.
func Find(ctx context.Context, paths []string, settings *config.Settings) (*Found, error) {
	if len(paths) == 0 {
		paths = []string{settings.Dir}
	}
	f := &Found{seen: map[string]int{}, matched: make([]bool, len(settings.Include))}
	var dirs []string
	for _, written := range paths {
		path, line, info, err := locate(written, settings.Dir)
		switch {
		case err != nil:
			return nil, err
		case info.IsDir():
			dirs = append(dirs, path)
			walk(ctx, path, func(path string, err error) { f.consider(path, err, settings) })
		default:
			f.add(Target{Path: path, Line: line}, settings)
		}
	}
	for i, glob := range settings.Include {
		// A search of part of a project need not find what its settings include.
		if !f.matched[i] && len(dirs) > 0 && (glob.FromOption || slices.Contains(dirs, glob.Dir)) {
			f.Warnings = append(f.Warnings, fmt.Sprintf("include %q matches no file%s", glob.Pattern, globHint(ctx, glob, dirs)))
		}
	}
	return f, ctx.Err()
}

// locate reads one argument. A file whose name ends like ":12" is still that file.
func locate(written, dir string) (path string, line int, info fs.FileInfo, err error) {
	path = config.Resolve(dir, written)
	if info, err = os.Stat(path); err == nil {
		return path, -1, info, nil
	}
	if colon := strings.LastIndexByte(path, ':'); colon >= 0 {
		if n, bad := strconv.Atoi(path[colon+1:]); bad == nil {
			path = path[:colon]
			if info, err = os.Stat(path); err == nil {
				return path, n - 1, info, checkLine(written, path, dir, n-1)
			}
		}
	}
	hint := ""
	if errors.Is(err, fs.ErrNotExist) {
		hint = plan.SiblingHint(path)
	}
	return "", 0, nil, fmt.Errorf("%s: %w%s", written, source.Cause(err), hint)
}

func checkLine(written, path, dir string, line int) error {
	text, err := source.Read(path)
	if err != nil {
		return fmt.Errorf("%s: %w", written, err)
	}
	if _, _, ok := plan.FormatOf(path).Parse(text.Body, dir).Target(line); !ok {
		return fmt.Errorf("%s: there is no command at that line", written)
	}
	return nil
}

// walk visits the files under dir in sorted order. It follows no symlink to a directory, so it cannot loop.
func walk(ctx context.Context, dir string, visit func(path string, err error)) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		visit(dir, err)
	}
	for _, entry := range entries {
		name := entry.Name()
		if name[0] == '.' || name == "node_modules" {
			continue
		}
		if path := strings.TrimSuffix(dir, "/") + "/" + name; !entry.IsDir() {
			visit(path, nil)
		} else if ctx.Err() == nil {
			walk(ctx, path, visit)
		}
	}
}

func (f *Found) consider(path string, err error, settings *config.Settings) {
	if filepath.Base(path) == config.FileName {
		f.Projects = append(f.Projects, filepath.Dir(path))
	}
	wanted := err != nil || plan.FormatOf(path).FoundByDefault
	for i, glob := range settings.Include {
		if glob.Match(path) {
			wanted, f.matched[i] = true, true
		}
	}
	if wanted {
		f.add(Target{Path: path, Line: -1, Err: source.Cause(err)}, settings)
	}
}

// add lists a file once, however often it is named, and to the furthest line.
func (f *Found) add(t Target, settings *config.Settings) {
	if i, seen := f.seen[t.Path]; !seen {
		t.Name, t.Format = source.Name(settings.Dir, t.Path), plan.FormatOf(t.Path)
		t.Settings = settings
		if t.Line >= 0 {
			t.Lines = []int{t.Line}
		}
		f.seen[t.Path] = len(f.Files)
		f.Files = append(f.Files, t)
	} else if known := &f.Files[i]; t.Line < 0 || known.Line < 0 {
		known.Line, known.Lines = -1, nil
	} else {
		known.Line = max(known.Line, t.Line)
		known.Lines = slices.Compact(slices.Sorted(slices.Values(append(known.Lines, t.Line))))
	}
}

// globHint suggests the glob, of those that would match something, nearest to one that matches nothing.
func globHint(ctx context.Context, glob config.Glob, dirs []string) string {
	var options []string
	seen := map[string]bool{}
	for _, dir := range dirs {
		walk(ctx, dir, func(path string, _ error) {
			subject := glob.Subject(path)
			if option := filepath.Join(filepath.Dir(subject), "*"+filepath.Ext(subject)); !seen[option] && filepath.Ext(subject) != "" {
				seen[option], options = true, append(options, option)
			}
		})
	}
	return suggest.Hint(glob.Pattern, options)
}
