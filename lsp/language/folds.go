package language

import (
	"slices"

	"shout/parser"
)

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
	unnamed := func(*parser.Block) Symbol { return Symbol{} }
	add(outline(file, unnamed))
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
