package discover

import (
	"fmt"
	"hash/fnv"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"shout/parser/suggest"
	"shout/project/source"
)

// Filter returns the targets whose name contains text. It is an error if none does.
func Filter(targets []Target, text string) ([]Target, error) {
	kept := slices.DeleteFunc(slices.Clone(targets), func(t Target) bool { return !strings.Contains(t.Name, text) })
	if len(kept) > 0 || text == "" {
		return kept, nil
	}
	var words []string
	for _, t := range targets {
		stem := strings.TrimSuffix(t.Name, filepath.Ext(t.Name))
		words = append(words, strings.Split(stem, "/")...)
		words = append(words, stem, t.Name)
	}
	return nil, fmt.Errorf("nothing to run: no file's path contains %q%s", text, suggest.Hint(text, words))
}

// WithSection returns the targets that have a section whose heading path contains
// text, and those that cannot be read. It is an error if none has.
func WithSection(targets []Target, text string, files *source.Files) ([]Target, error) {
	names := map[string]bool{}
	found := false
	kept := slices.DeleteFunc(slices.Clone(targets), func(t Target) bool {
		if !t.Format.Directives {
			return t.Err == nil
		}
		body, err := files.Read(t.Path)
		for _, section := range t.Format.Parse(body.Body, t.Settings.Dir).Sections() {
			if section.Commands == 0 {
				continue
			}
			if strings.Contains(section.Path, text) {
				found = true
				return false
			}
			names[section.Name] = true
		}
		return err == nil
	})
	if found {
		return kept, nil
	}
	return nil, fmt.Errorf("nothing to run: no section with a command has %q in its name%s", text, suggest.Hint(text, slices.Sorted(maps.Keys(names))))
}

// Shard is one of Count parts of a suite. Index counts from 1.
type Shard struct{ Index, Count int }

// ParseShard reads "I/N".
func ParseShard(text string) (Shard, error) {
	first, second, _ := strings.Cut(strings.NewReplacer(":", "/", "-", "/", ",", "/").Replace(text), "/")
	index, _ := strconv.Atoi(first)
	count, _ := strconv.Atoi(second)
	nearest := Shard{max(1, min(index, count)), max(1, count)}
	if count < 1 {
		return Shard{}, fmt.Errorf("%q is not I/N, such as 1/4", text)
	}
	if nearest.Index != index || !strings.Contains(text, "/") {
		return Shard{}, fmt.Errorf(`%q is not I/N with I from 1 to N; did you mean "%d/%d"?`, text, nearest.Index, count)
	}
	return nearest, nil
}

// Of returns the shard's targets. A file's part depends only on its path from the
// working directory, so it is the same in every checkout, and adding other files never moves it.
func (s Shard) Of(targets []Target) []Target {
	return slices.DeleteFunc(slices.Clone(targets), func(t Target) bool {
		hash := fnv.New64a()
		_, _ = hash.Write([]byte(source.Relative(t.Settings.Dir, t.Path)))
		// FNV's low bits follow the low bits of its input; the multiplication mixes in the rest.
		const golden = 0x9e3779b97f4a7c15
		return int((hash.Sum64()*golden)>>33)%s.Count != s.Index-1
	})
}
