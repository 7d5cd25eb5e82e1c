package prompt

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"shout/parser/lazy"
	"shout/project/dialect"
)

var (
	// lastWord is the word before the cursor. A backslash quotes the character after it.
	lastWord = lazy.Regexp(`(?:\\.|[^\s;&|<>()=\\↵])*$`)
	// commandStart is what comes before a command's name.
	commandStart = lazy.Regexp(`(^|[;&|(↵])\s*$`)
	quoted       = lazy.Regexp(`\\(.)`)
	special      = lazy.Regexp("[\\s;&|<>()=\\\\'\"`$*?\\[\\]{}#~!^]")
)

// complete returns what Tab adds to the text before the cursor, and the names that fit there.
func (e *editor) complete(text string) (added string, choices []string) {
	written := lastWord().FindString(text)
	dir, start := filepath.Split(quoted().ReplaceAllString(written, "$1"))
	if dir == "" && start != "" && commandStart().MatchString(text[:len(text)-len(written)]) {
		choices = e.commands(start)
	} else {
		choices = namesIn(e.resolve(dir), start)
	}
	if len(choices) == 0 {
		return "", nil
	}

	// The names are sorted, so what the first and last share, all do.
	shared, last := choices[0], choices[len(choices)-1]
	for !strings.HasPrefix(last, shared) {
		_, size := utf8.DecodeLastRuneInString(shared)
		shared = shared[:len(shared)-size]
	}
	added = special().ReplaceAllString(picture(shared[len(start):]), `\$0`)
	if len(choices) == 1 && !strings.HasSuffix(shared, "/") {
		added += " "
	}
	return added, choices
}

// resolve returns the path of a directory as the shell would find it.
func (e *editor) resolve(dir string) string {
	if rest, ok := strings.CutPrefix(dir, "~/"); ok {
		return filepath.Join(e.variables["HOME"], rest)
	}
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(e.variables["PWD"], dir)
}

// commands returns the builtins and programs whose names have a prefix, sorted.
func (e *editor) commands(prefix string) []string {
	names := slices.Clone(e.console.Spec().Dialect.Builtins)
	for _, dir := range filepath.SplitList(e.variables["PATH"]) {
		for _, name := range dialect.Programs(e.resolve(dir), prefix) {
			names = append(names, name)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) })
	slices.Sort(names)
	return slices.Compact(names)
}

// namesIn returns the names in dir that have a prefix, sorted. A directory's ends in "/".
func namesIn(dir, prefix string) (names []string) {
	entries, _ := os.ReadDir(dir) // one that cannot be read offers nothing
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, prefix) || prefix == "" && name[0] == '.' {
			continue
		}
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.IsDir() {
			name += "/"
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

// listChoices returns lines of at most a width, unless one name is wider.
func listChoices(choices []string, width int) string {
	const most = 40
	if len(choices) > most {
		choices = append(choices[:most:most], fmt.Sprintf("and %d more", len(choices)-most))
	}
	list, line := "", picture(choices[0])
	for _, choice := range choices[1:] {
		longer := line + "  " + picture(choice)
		if utf8.RuneCountInString(longer) < width {
			line = longer
		} else {
			list += line + "\n"
			line = picture(choice)
		}
	}
	return list + line + "\n"
}
