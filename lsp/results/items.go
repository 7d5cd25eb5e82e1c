package results

import (
	"iter"
	"slices"

	"shout/parser"
)

type itemKind uint8

const (
	// noItem is a block that nothing but its own command's result depends on.
	noItem itemKind = iota
	// commandItem is a command, or a file that the run writes on its way.
	commandItem
	// directiveItem only carries notes. What it says is part of the Basis.
	directiveItem
	headingItem
	markItem
)

// identity is what must be the same for a block to stand for one that ran.
type identity struct {
	kind itemKind
	text string
	// depth is a heading's, whose name changes no result.
	depth int
}

// item is a block that has a result, or that the results of others depend on.
type item struct {
	identity
	line int
}

func (s *Set) readItems(ran *parser.File) {
	for _, b := range ran.Blocks(0) {
		s.hasMarks = s.hasMarks || s.kindOf(b) == markItem
	}
	for _, b := range ran.Blocks(0) {
		if s.kindOf(b) != noItem {
			s.items = append(s.items, item{s.identityOf(b), ran.LineOf(b)})
		}
	}
}

func (s *Set) kindOf(b *parser.Block) itemKind {
	switch b.Kind {
	case parser.Command, parser.Attachment:
		return commandItem
	case parser.Setting:
		return directiveItem
	case parser.Marker:
		// A mark on an expected line is part of that expectation.
		if b.Mark().Targets != parser.AboveLine {
			return markItem
		}
	case parser.Heading:
		// Headings say where cases end, and how far a mark reaches.
		if s.Run.Isolated || s.hasMarks {
			return headingItem
		}
	default:
	}
	return noItem
}

func (s *Set) identityOf(b *parser.Block) identity {
	id := identity{kind: s.kindOf(b)}
	switch {
	case b.Kind == parser.Command:
		id.text = b.Code()
	case b.Kind == parser.Attachment:
		// No command has a NUL, so none reads the same.
		id.text = b.AttachmentPath() + "\x00" + b.Text()
	case id.kind == markItem:
		id.text = b.Mark().String()
	case id.kind == headingItem:
		_, id.depth = b.Title()
	default:
		id.text = b.Text()
	}
	return id
}

func (s *Set) hasItems(blocks []*parser.Block) bool {
	return slices.ContainsFunc(blocks, func(b *parser.Block) bool { return s.kindOf(b) != noItem })
}

// commandsWithin yields the commands that start in the lines [from, to).
func commandsWithin(file *parser.File, from, to int) iter.Seq[*parser.Block] {
	return func(yield func(*parser.Block) bool) {
		for _, b := range file.Blocks(max(file.IndexAt(from), 0)) {
			line := file.LineOf(b)
			if line >= to || b.Kind == parser.Command && line >= from && !yield(b) {
				return
			}
		}
	}
}
