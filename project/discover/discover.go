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
	// Err is set for a directory that could not be searched, and for a file whose shout.toml is at fault.
	Err error
}

// Found is the result of a search.
type Found struct {
	// Files are in the order to run, and include the setup files.
	Files    []Target
	Warnings []string
	// SettingsErr is the first fault in a shout.toml that the search came to.
	SettingsErr error

	// dirs are the directories that were named.
	dirs []string
	// excluded are the files that would have been found but for an exclude.
	excluded []Target
	// projects are the settings that the search came to.
	projects []*config.Settings
	// hint says how to find what the search passed over, if it found nothing.
	hint string
}

// Find searches paths, which are files, "file:line" or directories. With none, it searches where the run was started.
func Find(ctx context.Context, paths []string, tree *config.Tree, files *source.Files) (*Found, error) {
	s := newSearch(tree, files)
	if len(paths) == 0 {
		paths = []string{s.start.Dir}
	}
	for _, written := range paths {
		if err := s.addArgument(ctx, written); err != nil {
			return nil, err
		}
	}
	s.warnOfIdleGlobs(ctx)
	if len(s.found.Files) == 0 {
		s.found.hint = s.hint(s.passedOver)
	} else {
		s.warnOfIdleDirectories()
	}
	return s.found, ctx.Err()
}

// Empty returns the error for a search that found no file, or else nil.
func (f *Found) Empty() error {
	if len(f.Files) > 0 {
		return nil
	}
	return errors.New("nothing to run: " + f.hint)
}

func (s *search) addArgument(ctx context.Context, written string) error {
	path, lines, info, err := locate(written, s.start.Dir)
	if err != nil {
		return err
	}
	if info.IsDir() {
		s.addDirectory(ctx, path)
		return nil
	}
	target := s.target(path)
	target.Lines = lines
	if err := s.checkIsTest(target); err != nil {
		return fmt.Errorf("%s: %w", written, err)
	}
	for _, line := range lines {
		if err := s.checkLine(target, line); err != nil {
			return fmt.Errorf("%s: %w", written, err)
		}
	}
	s.add(target)
	return nil
}

// locate reads one argument. A file whose name ends like ":12" is still that file.
func locate(written, dir string) (path string, lines []int, info fs.FileInfo, err error) {
	path = config.Resolve(dir, written)
	info, err = os.Stat(path)
	if colon := strings.LastIndexByte(path, ':'); err != nil && colon >= 0 {
		if number, notNumber := strconv.Atoi(path[colon+1:]); notNumber == nil {
			path = path[:colon]
			lines = []int{number - 1}
			info, err = os.Stat(path)
		}
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil, nil, fmt.Errorf("%s: %w%s", written, source.Cause(err), plan.SiblingHint(path))
	case err != nil:
		return "", nil, nil, fmt.Errorf("%s: %w", written, source.Cause(err))
	case info.IsDir() && lines != nil:
		return "", nil, nil, fmt.Errorf("%s: a directory has no lines", written)
	}
	return path, lines, info, nil
}

// checkIsTest returns why a file is an ordinary document, if its format has those.
// A file that cannot be read counts as a test, so that its run reports the cause.
func (s *search) checkIsTest(t Target) error {
	if !t.Format.AsksFirst() {
		return nil
	}
	if text, err := s.files.Read(t.Path); err == nil {
		return t.Format.IsTest(text.Body)
	}
	return nil
}

func (s *search) checkLine(t Target, line int) error {
	text, err := s.files.Read(t.Path)
	if err != nil {
		return err
	}
	if _, _, ok := t.Format.Parse(text.Body, s.start.Dir).Target(line); !ok {
		return errors.New("there is no command at that line")
	}
	return nil
}

// target describes the file at an absolute path.
func (s *search) target(path string) Target {
	settings, err := s.tree.For(filepath.Dir(path))
	return Target{Path: path, Name: source.Name(s.start.Dir, path), Format: plan.FormatOf(path), Settings: settings, Err: err}
}

// add lists a file once, however often it is named, with all the lines that were named.
func (s *search) add(t Target) {
	s.enter(filepath.Dir(t.Path))
	i, seen := s.index[t.Path]
	if !seen {
		i = len(s.found.Files)
		s.index[t.Path] = i
		s.found.Files = append(s.found.Files, t)
	}
	known := &s.found.Files[i]
	if t.Lines == nil || known.Lines == nil {
		known.Lines = nil
		return
	}
	known.Lines = slices.Concat(known.Lines, t.Lines)
	slices.Sort(known.Lines)
	known.Lines = slices.Compact(known.Lines)
}
