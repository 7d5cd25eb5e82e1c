package language

import (
	"shout/parser"
	"shout/project/shellcode"
	"shout/runner/report"
)

// Symbol is a section, a command, or a function that a command defines.
type Symbol struct {
	Name      string
	IsSection bool
	// Range covers all its lines, and Head the first.
	Range, Head parser.Range
	Children    []Symbol
}

// commandDepth puts a command within any section.
const commandDepth = 1 << 30

// openSymbol is a symbol whose end has not been read.
type openSymbol struct {
	Symbol
	depth int
}

// outliner builds the tree of symbols. The first on its stack is the root.
type outliner struct {
	stack []openSymbol
	// end is the end of the last line that is not blank.
	end parser.Pos
}

// closeTo ends the open symbols that are at least as deep as depth.
func (o *outliner) closeTo(depth int) {
	for last := len(o.stack) - 1; last > 0 && o.stack[last].depth >= depth; last-- {
		o.stack[last].Range.End = o.end
		o.stack[last-1].Children = append(o.stack[last-1].Children, o.stack[last].Symbol)
		o.stack = o.stack[:last]
	}
}

// Outline returns the file's sections and commands as a tree. A document's own headings are left to its own tools.
func Outline(file *parser.File) []Symbol {
	return outline(file, func(b *parser.Block) Symbol {
		if b.Kind == parser.Heading {
			name, _ := b.Title()
			return Symbol{Name: report.FirstLine(name, 200)}
		}
		return Symbol{Name: "$ " + report.FirstLine(b.Code(), 200), Children: functionsIn(file, b)}
	})
}

// outline builds the tree. describe gives the name of a heading or a command, and any symbols within a command.
func outline(file *parser.File, describe func(*parser.Block) Symbol) []Symbol {
	o := outliner{stack: []openSymbol{{}}}
	for _, b := range file.Blocks(0) {
		var next openSymbol
		switch {
		case b.Foreign:
			o.closeTo(1)
			continue
		case b.Kind == parser.Heading:
			_, depth := b.Title()
			next = openSymbol{describe(b), depth}
			next.IsSection = true
		case b.Kind == parser.Command:
			next = openSymbol{describe(b), commandDepth}
		case b.Kind != parser.Output && b.Kind != parser.Setting:
			continue
		}
		for line := range b.Content() {
			whole := line.Span(0, len(line.Text)).Shift(file.LineOf(b))
			if line.Line == 0 && next.depth > 0 {
				o.closeTo(next.depth)
				next.Head = whole
				next.Range = whole
				o.stack = append(o.stack, next)
			}
			if !parser.IsBlank(line.Text) {
				o.end = whole.End
			}
		}
	}
	o.closeTo(1)
	return o.stack[0].Children
}

// functionsIn returns the functions that a block defines.
func functionsIn(file *parser.File, b *parser.Block) []Symbol {
	if b.Kind != parser.Command || !shellcode.MayDefineFunction(b.Source) {
		return nil
	}
	code, _ := b.Shell()
	var functions []Symbol
	for _, name := range shellcode.Functions(code.Text, file.Flavor) {
		whole := parser.Range{Start: code.Range(name.Whole.Start, name.Whole.End).Start, End: code.Range(name.Whole.End-1, name.Whole.End).End}
		head := code.Range(name.Start, name.End)
		functions = append(functions, Symbol{Name: report.Visible(name.Text), Range: whole.Shift(file.LineOf(b)), Head: head.Shift(file.LineOf(b))})
	}
	return functions
}
