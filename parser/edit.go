package parser

import "strings"

// Change says which blocks an edit replaced. All others are the same pointers as before.
type Change struct {
	// Index and Line are where the removed blocks started and the added ones start.
	Index, Line    int
	Removed, Added []*Block
}

// Apply edits the text and parses again as far as the edit reaches. Positions
// past the end of a line, or of the file, stand for that end.
func (f *File) Apply(edit Edit) Change {
	from, to := f.restart(edit.Range.Start.Line), f.IndexAt(edit.Range.End.Line)+1
	top, inBody := 0, false
	if from < f.Len() {
		top, inBody = f.LineOf(f.Block(from)), f.Block(from).inBody
	}
	text := ApplyEdits(f.source(from, to), []Edit{{edit.Range.Shift(-top), edit.Text}})

	// Take in twice as many blocks each time, so that a far reach stays linear.
	for more := 1; ; more *= 2 {
		s := scanner{Options: f.Options, text: text, inBody: inBody}
		s.scan()
		if to == f.Len() || s.inBody == f.Block(to).inBody && !s.wouldTake(f.Block(to)) && (text == "" || strings.HasSuffix(text, "\n")) {
			return f.replace(from, to, top, s.blocks)
		}
		next := min(to+more, f.Len())
		text, to = text+f.source(to, next), next
	}
}

// Reparse reads the text again under other options, and keeps the blocks that stay the same.
func (f *File) Reparse(options Options) Change {
	s := scanner{Options: options, text: f.String()}
	s.scan()
	f.Options = options
	return f.replace(0, f.Len(), 0, s.blocks)
}

// restart returns the index of the first block that an edit of line could change.
func (f *File) restart(line int) int {
	at := max(f.IndexAt(line), 0)
	for i := at - 1; i >= 0; i-- {
		switch b := f.Block(i); {
		case b.Continues, b.Kind == Setting:
			return i
		case b.Kind != Comment && b.Kind != Heading:
			return at
		}
	}
	return at
}

// replace puts blocks in place of those in [from, to), which start on line top.
func (f *File) replace(from, to, top int, blocks []*Block) Change {
	for from < to && len(blocks) > 0 && f.Block(from).sameAs(blocks[0]) {
		from, top, blocks = from+1, top+blocks[0].Height(), blocks[1:]
	}
	for from < to && len(blocks) > 0 && f.Block(to-1).sameAs(blocks[len(blocks)-1]) {
		to, blocks = to-1, blocks[:len(blocks)-1]
	}
	change := Change{Index: from, Line: top, Added: blocks}
	for i := from; i < to; i++ {
		change.Removed = append(change.Removed, f.Block(i))
		f.size -= len(f.Block(i).Source)
	}
	for _, b := range blocks {
		f.size += len(b.Source)
	}

	// Typing within a line renumbers nothing, wherever the stacks meet.
	if len(blocks) == 1 && to-from == 1 && blocks[0].height == f.Block(from).height {
		blocks[0].line, blocks[0].fromEnd = f.Block(from).line, f.Block(from).fromEnd
		*f.slot(from) = blocks[0]
		return change
	}
	f.meetAt(to)
	clear(f.above[from:])
	f.above = append(f.above[:from], blocks...)
	for _, b := range blocks {
		b.line = int32(top)
		top += b.Height()
	}
	f.height += change.Growth()
	return change
}

// Growth returns by how many lines the change made the file longer.
func (c Change) Growth() int {
	lines := 0
	for _, b := range c.Added {
		lines += b.Height()
	}
	for _, b := range c.Removed {
		lines -= b.Height()
	}
	return lines
}

// meetAt moves blocks between the stacks until index is the first one below.
func (f *File) meetAt(index int) {
	move := func(from, to *[]*Block) {
		last := len(*from) - 1
		b := (*from)[last]
		(*from)[last] = nil
		*from, *to = (*from)[:last], append(*to, b)
		b.line, b.fromEnd = int32(f.height)-b.line, !b.fromEnd
	}
	for len(f.above) > index {
		move(&f.above, &f.below)
	}
	for len(f.above) < index {
		move(&f.below, &f.above)
	}
}
