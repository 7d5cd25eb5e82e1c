package language

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"shout/parser"
	"shout/parser/shellscan"
	"shout/project/check"
	"shout/project/config"
	"shout/project/dialect"
	"shout/project/environ"
	"shout/runner/helpers"
)

// ItemKind says what a completion is.
type ItemKind uint8

// The kinds of completion.
const (
	DirectiveItem ItemKind = iota
	MacroItem
	ProgramItem
	VariableItem
	FileItem
	FolderItem
)

// Item is one completion.
type Item struct {
	Label  string
	Kind   ItemKind
	Detail string
	Doc    Text
	// Snippet, if set, is better to insert than Label.
	Snippet string
}

// Complete returns what could stand at a position, best first, and the range that it would replace.
func Complete(c *check.Checker, at parser.Pos) ([]Item, parser.Range) {
	s := locate(c, at)
	typed := s.line[:s.Col]
	from := func(col int) parser.Range { return parser.Span(s.Line, col, s.Col) }
	nameStart := len(strings.TrimRightFunc(typed, func(r rune) bool { return shellscan.IsName("_" + string(r)) }))
	dollar := len(strings.TrimSuffix(typed[:nameStart], "{")) - 1

	switch afterDollar := dollar >= 0 && typed[dollar] == '$'; {
	case s.Format.Directives && s.takesDirective(typed):
		return s.directives(), from(0)
	case afterDollar && s.inCode() && dollar >= s.codeStart:
		return s.variableItems(nil), from(nameStart)
	case afterDollar && s.is(parser.Output) && s.Format.Directives && s.Col > 1:
		return s.variableItems(c.Header.Notations.Placeholders), from(nameStart)
	case s.directive != nil && s.directive.Name == "mock" && s.onKey("mock") && s.Col > len("@mock"):
		col := s.directive.KeyRange.Start.Col
		return s.programs(typed[col:], nil), from(col)
	case s.inCode():
		_, word := s.word()
		return s.words(typed[s.codeStart:word.Start.Col], typed[word.Start.Col:]), from(word.Start.Col)
	case s.directive == nil || s.Col <= 1+len(s.directive.Name):
	case s.directive.Name == "setup":
		value := strings.TrimLeft(typed[len("@setup"):], " \t")
		dir, name := filepath.Split(value)
		return s.paths(dir, name), from(s.Col - len(name))
	case s.directive.Name == "shell":
		if value := strings.TrimLeft(typed[len("@shell"):], " \t"); !strings.Contains(value, " ") {
			return shells(), from(s.Col - len(value))
		}
	}
	return nil, from(s.Col)
}

// takesDirective reports whether what is typed starts a directive where one may stand.
func (s spot) takesDirective(typed string) bool {
	if typed == "" {
		return s.line == "" && (s.is(parser.Text) || s.block == nil && s.File.CommandAt(s.index) < 0)
	}
	return typed[0] == '@' && !strings.ContainsAny(typed, " \t") && (s.is(parser.Setting) || s.is(parser.Output))
}

func (s spot) directives() []Item {
	var items []Item
	for i := range parser.Directives {
		d := &parser.Directives[i]
		item := Item{Label: "@" + d.Name, Kind: DirectiveItem, Detail: d.Usage, Doc: Text{}.doc(d.Doc)}
		if s.Col == len(s.line) {
			item.Snippet = d.Snippet
		}
		if d.Name != "setup" || !s.File.IsSetup {
			items = append(items, item)
		}
	}
	return items
}

func shells() []Item {
	var items []Item
	for _, name := range dialect.Names() {
		items = append(items, Item{Label: name, Kind: ProgramItem, Detail: "shell"})
	}
	return items
}

// variableItems returns the variables that reach the position, or those of them that are listed.
func (s spot) variableItems(only []string) []Item {
	var items []Item
	seen := map[string]bool{}
	for v := range s.variables("") {
		if !seen[v.name] && (only == nil || slices.Contains(only, v.name)) {
			seen[v.name], items = true, append(items, Item{Label: v.name, Kind: VariableItem, Doc: s.describeVariable(v)})
		}
	}
	for _, inherited := range environ.Inherit(s.Settings.CleanEnv, nil) {
		if name, _, _ := strings.Cut(inherited, "="); only == nil && !seen[name] && shellscan.IsName(name) {
			items = append(items, Item{Label: name, Kind: VariableItem, Detail: "inherited"})
		}
	}
	return items
}

// beforeCommand are the words that a command follows.
var beforeCommand = strings.Fields("! command do elif else env exec if shout_until then time until while")

// words completes a word of shell code, given the code before it on its line.
func (s spot) words(before, prefix string) []Item {
	definitions := func(directive, detail string) (items []Item) {
		for d := range s.Header.All(directive) {
			if last, _ := s.Header.Last(directive, d.Key); last.Origin == d.Origin {
				items = append(items, Item{Label: d.Key, Kind: MacroItem, Detail: detail, Doc: s.describeDefinition(d)})
			}
		}
		return items
	}
	before = strings.TrimSpace(before)
	if strings.HasSuffix(before, "shout_calls") {
		return definitions("mock", "mock")
	}
	for word := range strings.FieldsSeq(before[strings.LastIndexAny(before, ";&|(`{")+1:]) {
		isAssignment := strings.HasPrefix(word[shellscan.NameLength(word):], "=")
		if !isAssignment && !slices.Contains(beforeCommand, word) {
			return nil
		}
	}
	var items []Item
	if before == "" && s.Line == s.top {
		items = definitions("def", "macro")
	}
	items = append(items, definitions("mock", "mock")...)
	for _, h := range helpers.All {
		if s.Format.Directives {
			items = append(items, Item{Label: h.Name, Kind: MacroItem, Detail: "helper", Doc: describeHelper(h)})
		}
	}
	return s.programs(prefix, items)
}

// programs adds the programs on the test's PATH that start with the prefix's first letter.
// Clients narrow the list themselves, and may do it loosely.
func (s spot) programs(prefix string, items []Item) []Item {
	seen := map[string]bool{}
	for _, item := range items {
		seen[item.Label] = true
	}
	for _, dir := range filepath.SplitList(s.SearchPath()) {
		entries, _ := os.ReadDir(dir) // PATH may name what does not exist
		for _, entry := range entries {
			name := entry.Name()
			if !seen[name] && strings.HasPrefix(name, prefix[:min(len(prefix), 1)]) && !entry.IsDir() && unix.Access(dir+"/"+name, unix.X_OK) == nil {
				seen[name], items = true, append(items, Item{Label: name, Kind: ProgramItem, Detail: dir})
			}
		}
	}
	return items
}

func (s spot) paths(dir, prefix string) []Item {
	dir = config.Resolve(filepath.Dir(s.Path), dir)
	entries, _ := os.ReadDir(dir) // it may be half typed
	var items []Item
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name[0] == '.' && !strings.HasPrefix(prefix, "."), filepath.Join(dir, name) == s.Path:
		case entry.IsDir():
			items = append(items, Item{Label: name + "/", Kind: FolderItem})
		default:
			items = append(items, Item{Label: name, Kind: FileItem})
		}
	}
	return items
}
