package check

import (
	"cmp"
	"maps"
	"slices"

	"shout/parser"
)

// candidate is a problem that a block has unless something outside the block excuses it.
type candidate struct {
	parser.Problem
	// excused is nil if nothing can.
	excused func(c *Checker, b *parser.Block) bool
}

func (c *Checker) checkBlock(b *parser.Block) []candidate {
	var found []candidate
	for _, p := range slices.Concat(b.Problems, b.NotationProblems(c.Header.Notations)) {
		found = append(found, candidate{Problem: p})
	}
	switch b.Kind {
	case parser.Command:
		return append(found, c.checkCommand(b)...)
	case parser.Setting:
		return append(found, c.checkDirective(b)...)
	case parser.Marker:
		return append(found, c.checkMark(b)...)
	case parser.Output:
		return append(found, c.checkOutput(b)...)
	default:
		return found
	}
}

func isStray(b *parser.Block) bool { return b.Kind == parser.Text && !parser.IsBlank(b.Text()) }

// Problems returns the file's problems in order. It may leave out warnings and hints past the first limit.
func (c *Checker) Problems(limit int) []parser.Problem {
	all := slices.Clone(c.headerProblems)
	errors := 0
	for _, b := range slices.SortedFunc(maps.Keys(c.candidates), c.compareLines) {
		top := c.File.LineOf(b)
		if isStray(b) && len(all) < limit {
			for p := range b.StrayText() {
				all = append(all, p.Shift(top))
			}
		}
		for _, found := range c.candidates[b] {
			hasRoom := len(all) < limit || found.Severity == parser.Error && errors < limit
			if !hasRoom || found.excused != nil && found.excused(c, b) {
				continue
			}
			if found.Severity == parser.Error {
				errors++
			}
			all = append(all, found.Shift(top))
		}
	}
	c.offerBash(all)
	slices.SortStableFunc(all, func(a, b parser.Problem) int {
		return cmp.Or(a.Range.Start.Line-b.Range.Start.Line, a.Range.Start.Col-b.Range.Start.Col)
	})
	return all
}

// offerBash gives each bashism its fix, which depends on the directives as they are now.
func (c *Checker) offerBash(problems []parser.Problem) {
	var fix *parser.Fix
	for i := range problems {
		if problems[i].Code != codeBashism {
			continue
		}
		if fix == nil {
			fix = c.useBash()
		}
		problems[i].Fix = fix
	}
}
