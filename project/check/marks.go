package check

import "shout/parser"

func (c *Checker) checkMark(b *parser.Block) []suspect {
	applies := func(c *Checker, b *parser.Block) bool {
		return c.File.MarkApplies(c.File.IndexAt(c.File.LineOf(b)), c.Header.Notations)
	}
	found := []suspect{{b.MisplacedMark(), applies}}
	if code, ok := b.Mark().Code(); ok {
		if f := c.findFlaw(code.Text); f != nil {
			found = append(found, suspect{Problem: f.problem([]parser.Fragment{code}, 0)})
		}
	}
	return found
}
