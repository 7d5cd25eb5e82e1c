package language

import (
	"path/filepath"
	"slices"
	"strings"

	"shout/parser"
	"shout/parser/keys"
	"shout/parser/shellscan"
	"shout/project/check"
	"shout/project/config"
	"shout/project/dialect"
	"shout/project/environ"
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
	// Insert, if set, is what to insert in place of Label. Snippet is better still, for a client that takes one.
	Insert, Snippet string
}

// Complete returns what could stand at a position, best first, and the range that it would replace.
// The index, which may be nil, gives the subcommands and flags of programs.
func (x *Index) Complete(checker *check.Checker, at parser.Pos) ([]Item, parser.Range) {
	c := locate(checker, at)
	if c == nil {
		return nil, parser.Range{Start: at, End: at}
	}
	items, replaced := c.complete(x)
	return items, c.lastTyped(len(replaced))
}

// complete also returns the end of what is typed, which the items would replace.
func (c *cursor) complete(index *Index) (items []Item, replaced string) {
	name, afterDollar := c.nameAfterDollar()
	switch {
	case c.checker.Format.Directives && c.startsDirective():
		return c.directives(), c.typed
	case c.checker.Format.Directives && c.startsMark():
		return c.marks()
	case afterDollar && c.inCode:
		return c.variableItems(nil), name
	case afterDollar && c.is(parser.Output) && c.checker.Format.Directives && len(c.typed) > 1:
		return c.variableItems(slices.Concat(c.checker.Header.Notations.Placeholders, c.checker.Header.Notations.Declared)), name
	case c.is(parser.Output) && c.checker.Header.Notations.Terminal:
		return c.inputs()
	case c.inDirective("mock") && len(c.typed) > len("@mock") && c.directive.KeyRange.Shift(c.top).Touches(c.pos):
		prefix := c.typed[c.directive.KeyRange.Start.Col-c.line.Col:]
		return c.programs(prefix, nil), prefix
	case c.inCode:
		return c.completeCode(index)
	case c.directive != nil && c.pos.Line == c.top && len(c.typed) > 1+len(c.directive.Name):
		return c.directiveValue(strings.TrimLeft(c.typed[1+len(c.directive.Name):], " \t"))
	}
	return nil, ""
}

// nameAfterDollar returns the part of a name that is typed, and whether "$" or "${" comes before it.
func (c *cursor) nameAfterDollar() (string, bool) {
	text := c.typed
	if c.inCode {
		text = c.codeBefore()
	}
	before := strings.TrimRightFunc(text, func(r rune) bool { return shellscan.IsName("_" + string(r)) })
	return text[len(before):], strings.HasSuffix(strings.TrimSuffix(before, "{"), "$")
}

// startsDirective reports whether what is typed starts a directive where one may stand.
func (c *cursor) startsDirective() bool {
	if c.typed == "" {
		return c.line.Text == "" && (c.is(parser.Text) || c.block == nil) && c.checker.File.CommandAt(c.index) < 0
	}
	return c.typed[0] == '@' && !strings.ContainsAny(c.typed, " \t") && (c.is(parser.Setting) || c.is(parser.Output))
}

func (c *cursor) atLineEnd() bool { return c.typed == c.line.Text }

func (c *cursor) directives() []Item {
	var items []Item
	for i := range parser.Directives {
		d := &parser.Directives[i]
		item := Item{Label: "@" + d.Name, Kind: DirectiveItem, Detail: d.Usage, Doc: Text{}.doc(d.Doc)}
		if c.atLineEnd() {
			item.Snippet = d.Snippet
		}
		if d.Name != "setup" || !c.checker.File.IsSetup {
			items = append(items, item)
		}
	}
	return items
}

func (c *cursor) startsMark() bool {
	word, ok := strings.CutPrefix(c.typed, parser.MarkPrefix)
	return ok && !strings.ContainsAny(strings.TrimLeft(word, " \t"), " \t")
}

func (c *cursor) marks() (items []Item, replaced string) {
	replaced = strings.TrimLeft(c.typed[len(parser.MarkPrefix):], " \t")
	space := ""
	if len(c.typed) == len(parser.MarkPrefix)+len(replaced) {
		space = " "
	}
	for i := range parser.Marks {
		m := &parser.Marks[i]
		item := Item{Label: m.Name, Kind: DirectiveItem, Detail: m.Usage, Doc: Text{}.doc(m.Doc), Insert: space + m.Name}
		if c.atLineEnd() {
			item.Snippet = space + strings.TrimPrefix(m.Snippet, parser.MarkPrefix+" ")
		}
		items = append(items, item)
	}
	return items, replaced
}

// directiveValue completes a directive's value, given what is typed of it.
func (c *cursor) directiveValue(value string) (items []Item, replaced string) {
	word := value[strings.LastIndexAny(value, " \t")+1:]
	switch name := c.directive.Name; {
	case name == "setup", name == "copy":
		dir, file := filepath.Split(value)
		return c.paths(config.Resolve(filepath.Dir(c.checker.Path), dir), file), file
	case name == "tty":
		return plainItems([]string{"80x24", "color"}, DirectiveItem, ""), word
	case name == "shell" && word == value:
		return plainItems(dialect.Names(), ProgramItem, "shell"), word
	case name == "pattern" && word == value:
		for _, p := range parser.BuiltinPatterns {
			items = append(items, Item{Label: p.Name, Kind: VariableItem, Detail: p.Example, Doc: Text{}.doc(p.Doc)})
		}
		return items, word
	}
	return nil, ""
}

func plainItems(labels []string, kind ItemKind, detail string) []Item {
	items := make([]Item, len(labels))
	for i, label := range labels {
		items[i] = Item{Label: label, Kind: kind, Detail: detail}
	}
	return items
}

// inputs completes the word after "(", and the names of keys within "(press ".
func (c *cursor) inputs() (items []Item, replaced string) {
	open := strings.LastIndexByte(c.typed, '(')
	if open < 0 || open > 0 && c.typed[open-1] != ' ' {
		return nil, ""
	}
	word := c.typed[open+1:]
	if !strings.ContainsAny(word, " )") {
		return plainItems([]string{"type", "press"}, DirectiveItem, "input"), word
	}
	if !strings.HasPrefix(c.typed[open:], parser.PressPrefix) || strings.Count(word, `"`)%2 == 1 || strings.HasSuffix(word, ")") {
		return nil, ""
	}
	word = word[strings.LastIndexAny(word, " -")+1:]
	return slices.Concat(plainItems(keys.Names, DirectiveItem, "key"), plainItems(keys.Modifiers, DirectiveItem, "modifier")), word
}

// variableItems returns the variables that reach the cursor, or those of them that are listed.
func (c *cursor) variableItems(only []string) []Item {
	var items []Item
	seen := map[string]bool{}
	for v := range c.variables("") {
		if !seen[v.name] && (only == nil || slices.Contains(only, v.name)) {
			seen[v.name] = true
			items = append(items, Item{Label: v.name, Kind: VariableItem, Doc: c.describeVariable(v)})
		}
	}
	if only != nil {
		return items
	}
	for _, inherited := range environ.Inherit(c.checker.Settings.CleanEnv, nil) {
		if name, _, _ := strings.Cut(inherited, "="); !seen[name] && shellscan.IsName(name) {
			items = append(items, Item{Label: name, Kind: VariableItem, Detail: "inherited"})
		}
	}
	return items
}
