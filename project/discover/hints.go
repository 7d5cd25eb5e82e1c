package discover

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"shout/parser/suggest"
	"shout/project/config"
	"shout/project/source"
)

// warnOfIdleGlobs warns of each include that matched no file.
func (s *search) warnOfIdleGlobs(ctx context.Context) {
	warned := map[config.Glob]bool{}
	for _, settings := range s.found.projects {
		for _, glob := range settings.Include {
			// A search of part of a project need not find what its settings include.
			covers := func(dir string) bool { return glob.FromOption || config.Within(dir, glob.Dir) }
			if s.matched[glob] || warned[glob] || !slices.ContainsFunc(s.found.dirs, covers) {
				continue
			}
			warned[glob] = true
			message := fmt.Sprintf("include %q matches no file%s", glob.Pattern, globHint(ctx, glob, s.found.dirs))
			if !glob.FromOption && settings != s.start {
				message = source.Name(s.start.Dir, settings.File) + ": " + message
			}
			s.found.Warnings = append(s.found.Warnings, message)
		}
	}
}

// globHint suggests the glob, of those that would match something, nearest to one that matches nothing.
func globHint(ctx context.Context, glob config.Glob, dirs []string) string {
	var options []string
	seen := map[string]bool{}
	for _, dir := range dirs {
		walk(ctx, dir, func(path string) {
			subject := glob.Subject(path)
			option := filepath.Join(filepath.Dir(subject), "*"+filepath.Ext(subject))
			if !seen[option] && filepath.Ext(subject) != "" {
				seen[option] = true
				options = append(options, option)
			}
		})
	}
	return suggest.Hint(glob.Pattern, options)
}

// warnOfIdleDirectories warns of each named directory that gave nothing, although an include would find tests there.
func (s *search) warnOfIdleDirectories() {
	for _, dir := range s.found.dirs {
		if slices.ContainsFunc(s.found.Files, func(t Target) bool { return config.Within(dir, t.Path) }) {
			continue
		}
		within := slices.DeleteFunc(slices.Clone(s.passedOver), func(path string) bool { return !config.Within(dir, path) })
		if hint := s.includeHint(within); hint != "" {
			s.found.Warnings = append(s.found.Warnings, source.Name(s.start.Dir, dir)+" has no .shout file; "+hint)
		}
	}
}

// hint says why a search found nothing, and what to do about it.
func (s *search) hint(passedOver []string) string {
	if len(s.found.excluded) > 0 {
		return "every file found is excluded; one that is named still runs, such as " + s.found.excluded[0].Name
	}
	if hint := s.includeHint(passedOver); hint != "" {
		return "found no .shout file; " + hint
	}
	return `found no .shout file; "shout example" prints one to start from`
}

// includeHint gives the option that would find the first test among some files, or "".
func (s *search) includeHint(paths []string) string {
	for _, path := range paths {
		if s.checkIsTest(s.target(path)) == nil {
			extension := filepath.Ext(path)
			return fmt.Sprintf("to run the %s files, add --include '*%s'", extension, extension)
		}
	}
	return ""
}
