package language

import (
	"slices"
	"strings"

	"shout/parser"
	"shout/parser/shellscan"
	"shout/project/check"
	"shout/project/shellcode"
)

// NameKind is a kind of thing that can be renamed. Each has names of its own.
type NameKind uint8

// The kinds of name. Patterns count as variables, since expected output names both alike.
const (
	macroName NameKind = iota
	functionName
	variableName
)

// Name is a macro, a function or a variable.
type Name struct {
	Kind NameKind
	Text string
}

// Mention is a place where a name is defined or used.
type Mention struct {
	parser.Location
	Name    string
	Defines bool

	kind NameKind
}

// NameAt returns the macro, function or variable that is mentioned at a position.
func NameAt(checker *check.Checker, at parser.Pos) (Name, parser.Range, bool) {
	c := locate(checker, at)
	if c == nil || c.block == nil {
		return Name{}, parser.Range{}, false
	}
	if d, r, ok := c.macro(); ok {
		return Name{macroName, d.Key}, r, true
	}
	for _, m := range mentionsIn(checker, c.block) {
		r := m.Range.Shift(c.top)
		if m.kind == macroName || !r.Touches(at) {
			continue
		}
		if _, isFunction := c.function(m.Name); isFunction || m.kind == variableName {
			return Name{m.kind, m.Name}, r, true
		}
	}
	return Name{}, parser.Range{}, false
}

// macroMention returns the word of a block that defines a macro, or stands where one
// would be replaced. Like all mentions in a block, its lines count from the block's first.
func macroMention(b *parser.Block) (Mention, bool) {
	if b.Kind == parser.Setting {
		if d, ok := b.Directive(); ok && d.Name == "def" {
			return Mention{Location: parser.Location{Range: d.KeyRange}, Name: d.Key, Defines: true}, true
		}
	}
	code, ok := b.Shell()
	if !ok || code.IsBody {
		return Mention{}, false
	}
	start, end := shellscan.FirstWord(code.Text)
	return Mention{Location: parser.Location{Range: code.Range(start, end)}, Name: code.Text[start:end]}, start < end
}

// mentionsIn returns every mention in a block. Any call counts as one of a function, and any first word as one of a macro.
func mentionsIn(c *check.Checker, b *parser.Block) []Mention {
	var all []Mention
	first, hasFirst := macroMention(b)
	if hasFirst {
		all = append(all, first)
	}
	_, isMacro := c.Header.Macro(first.Name)
	if code, ok := b.Shell(); ok {
		for _, m := range mentionsInCode(code, c.File.Flavor) {
			// The shell never sees a word that a macro replaces.
			if !isMacro || m.Range != first.Range {
				all = append(all, m)
			}
		}
	}
	if b.Kind == parser.Setting {
		return append(all, mentionsInDirective(b)...)
	}
	if b.Kind == parser.Output && c.Format.Directives {
		return append(all, mentionsInOutput(b, c.Header.Notations)...)
	}
	return all
}

func mentionsInCode(code parser.Code, flavor shellscan.Flavor) []Mention {
	names, _ := shellcode.Names(code.Text, flavor) // a rename looks at code that does not parse by itself
	var all []Mention
	for _, name := range names {
		m := Mention{Location: parser.Location{Range: code.Range(name.Start, name.End)}, Name: name.Text, kind: functionName}
		m.Defines = name.Kind == shellcode.DefinesFunction || name.Kind == shellcode.Assigns
		if name.IsVariable() {
			m.kind = variableName
		}
		if name.Kind != shellcode.Evaluates {
			all = append(all, m)
		}
	}
	return all
}

func mentionsInDirective(b *parser.Block) []Mention {
	d, ok := b.Directive()
	switch {
	case ok && namesVariable(&d):
		return []Mention{{Location: parser.Location{Range: d.KeyRange}, Name: d.Key, Defines: true, kind: variableName}}
	case ok && d.Name == "each":
		// A row is written as assignments are, but nothing in its values is a variable.
		return slices.DeleteFunc(mentionsInCode(parser.NewCode(d.ValueLines, ""), shellscan.POSIX), func(m Mention) bool { return !m.Defines })
	}
	return nil
}

func mentionsInOutput(b *parser.Block, notations parser.Notations) []Mention {
	var all []Mention
	for line := range b.Content() {
		for piece := range notations.Pieces(line.Text) {
			if piece.Kind == parser.Placeholder {
				start := piece.Start + strings.Index(line.Text[piece.Start:], piece.Text)
				all = append(all, Mention{Location: parser.Location{Range: line.Span(start, start+len(piece.Text))}, Name: piece.Text, kind: variableName})
			}
		}
	}
	return all
}
