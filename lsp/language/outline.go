package language

import (
	"slices"

	"shout/parser"
	"shout/runner/report"
)

// Symbol is a section or a command.
type Symbol struct {
	Name      string
	IsSection bool
	// Range covers all its lines, and Head the first.
	Range, Head parser.Range
	Children    []Symbol
}

// lastContent returns the end of a block's last line that is not blank.
func lastContent(file *parser.File, b *parser.Block) (end parser.Pos, ok bool) {
	for n, line := range b.Lines() {
		if !parser.IsBlank(line) {
			end, ok = parser.Pos{Line: file.LineOf(b) + n, Col: len(line)}, true
		}
	}
	return end, ok
}

// Outline returns the file's sections and commands as a tree.
func Outline(file *parser.File) []Symbol {
	type open struct {
		Symbol
		depth int
	}
	const commandDepth = 1 << 30
	stack := []open{{}}
	var end parser.Pos
	closeTo := func(depth int) {
		for last := len(stack) - 1; last > 0 && stack[last].depth >= depth; last-- {
			stack[last].Range.End = end
			stack[last-1].Children, stack = append(stack[last-1].Children, stack[last].Symbol), stack[:last]
		}
	}
	for _, b := range file.Blocks(0) {
		next := open{depth: commandDepth}
		switch b.Kind {
		case parser.Heading:
			next.Name, next.depth = b.Title()
			next.Name, next.IsSection = report.FirstLine(next.Name, 200), true
		case parser.Command:
			next.Name = "$ " + report.FirstLine(b.Code(), 200)
		case parser.Comment, parser.Marker, parser.Text, parser.Prose:
			continue
		default:
		}
		if next.Name != "" {
			closeTo(next.depth)
			for _, line := range b.Lines() {
				next.Head = parser.Span(file.LineOf(b), 0, len(line))
				break
			}
			next.Range = next.Head
			stack = append(stack, next)
		}
		if last, ok := lastContent(file, b); ok {
			end = last
		}
	}
	closeTo(1)
	return stack[0].Children
}

// Fold is lines that an editor can hide, from the end of First through Last.
type Fold struct {
	First, Last int
	IsComment   bool
}

// Folds returns the sections, commands, long directives and runs of comments that span lines.
func Folds(file *parser.File) []Fold {
	var (
		folds []Fold
		add   func([]Symbol)
	)
	add = func(symbols []Symbol) {
		for _, s := range symbols {
			folds = append(folds, Fold{First: s.Range.Start.Line, Last: s.Range.End.Line})
			add(s.Children)
		}
	}
	add(Outline(file))
	for _, b := range file.Blocks(0) {
		first := file.LineOf(b)
		fold := Fold{first, first + b.Height() - 1, b.Kind == parser.Comment}
		if n := len(folds) - 1; fold.IsComment && n >= 0 && folds[n].IsComment && folds[n].Last == first-1 {
			folds[n].Last = fold.Last
		} else if fold.IsComment || b.Kind == parser.Setting {
			folds = append(folds, fold)
		}
	}
	return slices.DeleteFunc(folds, func(f Fold) bool { return f.First == f.Last })
}
