package language

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shout/parser/shellscan"
	"shout/project/dialect"
	"shout/project/shellcode"
	"shout/runner/helpers"
)

// keywordsBeforeCommand are the words of syntax that a command follows.
var keywordsBeforeCommand = []string{"!", "do", "elif", "else", "if", "then", "time", "until", "while"}

// completeCode completes a word of shell. The code is half typed, so its words are only guessed at.
func (c *cursor) completeCode(index *Index) (items []Item, replaced string) {
	before := c.codeBefore()
	wordStart := strings.LastIndexAny(before, " \t;&|<>()`=") + 1
	// Quotes may enclose all of a path, or only the variable that starts it.
	word := strings.NewReplacer(`"`, "", "'", "").Replace(before[wordStart:])
	prefix := before[strings.LastIndexAny(before, wordEnds+"=/")+1:]
	if strings.Contains(word, "/") {
		return c.quotePaths(c.pathsInCode(word), before[wordStart:]), prefix
	}

	call := strings.Fields(before[strings.LastIndexAny(before[:wordStart], ";&|(`")+1 : wordStart])
	for len(call) > 0 && (call[0] == "{" || shellcode.PrecedesProgram(call[0]) || slices.Contains(keywordsBeforeCommand, call[0])) {
		call = call[1:]
	}
	switch {
	case strings.HasSuffix(before[:wordStart], "="):
		return nil, ""
	case len(call) == 0:
		return c.commands(prefix, strings.TrimSpace(c.code.Text[:c.offset-len(prefix)]) == ""), prefix
	case call[0] == "shout_calls":
		return c.definitions("mock", "mock"), prefix
	}
	return append(index.arguments(c.checker.Path, call, prefix), c.quotePaths(c.pathsInCode(word), before[wordStart:])...), prefix
}

// quotePaths has the shell read each name as it is, given what is typed of its word.
func (c *cursor) quotePaths(items []Item, typed string) []Item {
	if c.checker.File.Flavor == shellscan.PowerShell {
		return items
	}
	escape, special := `\`, " \t\\'\"`$;&|<>()[]{}*?#~"
	switch {
	case strings.Count(typed, `"`)%2 == 1:
		special = "\\\"`$"
	case strings.Count(typed, "'")%2 == 1:
		escape, special = `'\'`, "'"
	}
	for i, item := range items {
		var quoted strings.Builder
		for _, r := range item.Label {
			if strings.ContainsRune(special, r) {
				quoted.WriteString(escape)
			}
			quoted.WriteRune(r)
		}
		items[i].Insert = quoted.String()
	}
	return items
}

func (c *cursor) definitions(directive, detail string) []Item {
	var items []Item
	for d := range c.checker.Header.All(directive) {
		if last, _ := c.checker.Header.Last(directive, d.Key); last.Origin == d.Origin {
			items = append(items, Item{Label: d.Key, Kind: MacroItem, Detail: detail, Doc: c.describeDefinition(d)})
		}
	}
	return items
}

// commands returns what can be called. Only a command's first word can be a macro.
func (c *cursor) commands(prefix string, isFirstWord bool) []Item {
	var items []Item
	if isFirstWord && !c.code.IsBody {
		items = c.definitions("def", "macro")
	}
	seen := map[string]bool{}
	for _, f := range slices.Backward(c.checker.Functions()) {
		if !seen[f.Name] {
			seen[f.Name] = true
			items = append(items, Item{Label: f.Name, Kind: MacroItem, Detail: "function", Doc: c.describeFunction(f)})
		}
	}
	items = append(items, c.definitions("mock", "mock")...)
	if c.checker.Format.Directives {
		for _, h := range helpers.All {
			items = append(items, Item{Label: h.Name, Kind: MacroItem, Detail: "helper", Doc: describeHelper(h)})
		}
	}
	return c.programs(prefix, items)
}

// programs adds the programs on the test's PATH that start with the prefix's first letter.
// Clients narrow the list themselves, and may do it loosely.
func (c *cursor) programs(prefix string, items []Item) []Item {
	seen := map[string]bool{}
	for _, item := range items {
		seen[item.Label] = true
	}
	for dir, name := range dialect.Programs(c.checker.SearchPath(), prefix[:min(len(prefix), 1)]) {
		if !seen[name] {
			seen[name] = true
			items = append(items, Item{Label: name, Kind: ProgramItem, Detail: dir})
		}
	}
	return items
}

// pathsInCode completes a path that starts with a variable whose value is known, or a relative one, which leads into the fixtures.
func (c *cursor) pathsInCode(word string) []Item {
	dir, prefix := filepath.Split(word)
	known := true
	expanded := os.Expand(dir, func(name string) string {
		value, ok := c.checker.KnownValue(name)
		known = known && ok
		return value
	})
	if !known || strings.HasPrefix(word, "-") {
		return nil
	}
	if filepath.IsAbs(expanded) {
		return c.paths(expanded, prefix)
	}
	var items []Item
	for _, fixture := range c.checker.Header.Fixtures() {
		if info, err := os.Stat(fixture); err == nil && info.IsDir() {
			items = append(items, c.paths(filepath.Join(fixture, expanded), prefix)...)
		} else if err == nil && filepath.Clean(expanded) == "." {
			items = append(items, Item{Label: filepath.Base(fixture), Kind: FileItem})
		}
	}
	return items
}

// paths returns the entries of a directory. Hidden ones come only after a ".".
func (c *cursor) paths(dir, prefix string) []Item {
	entries, _ := os.ReadDir(dir) // it may be half typed
	var items []Item
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name[0] == '.' && !strings.HasPrefix(prefix, "."), filepath.Join(dir, name) == c.checker.Path:
		case entry.IsDir():
			items = append(items, Item{Label: name + "/", Kind: FolderItem})
		default:
			items = append(items, Item{Label: name, Kind: FileItem})
		}
	}
	return items
}
