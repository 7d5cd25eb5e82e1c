package language

import (
	"shout/parser"
	"shout/project/check"
	"shout/project/config"
)

// Complete is Index.Complete.
func Complete(c *check.Checker, at parser.Pos) ([]Item, parser.Range) {
	return (*Index)(nil).Complete(c, at)
}

// Macro is Usage.
type Macro = Usage

// MacroAt is NameAt.
func MacroAt(c *check.Checker, at parser.Pos) (string, parser.Range, bool) {
	name, r, ok := NameAt(c, at)
	return name.Text, r, ok && name.Kind == macroName
}

// FindMacro is Find.
func (p Project) FindMacro(path string, _ parser.Options, name string) *Usage {
	text, _ := p.Files.Read(path)
	settings, _ := config.Load(path)
	return p.Find(check.New(check.Context{Path: path, Files: p.Files, Settings: settings}, text.Body), Name{macroName, name})
}
