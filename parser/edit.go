package parser

// Change says which blocks an edit replaced. All others are the same pointers as before.
type Change struct {
	// Index and Line are where the removed blocks started and the added ones start.
	Index, Line    int
	Removed, Added []*Block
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

// Apply edits the text and parses again as far as the edit reaches. Positions
// past the end of a line, or of the file, stand for that end.
func (f *File) Apply(edit Edit) Change {
	return f.replace(f.Syntax.rescan(f, edit))
}

// Reparse reads the text again under other options, and keeps the blocks that stay the same.
func (f *File) Reparse(options Options) Change {
	f.Options = options.withDefaults()
	return f.replace(0, f.Len(), f.Syntax.scan(f.String(), f.Options))
}

// startOf returns the line on which the block at an index starts, or would start after the last.
func (f *File) startOf(index int) int {
	if index == f.Len() {
		return f.height
	}
	return f.LineOf(f.Block(index))
}

// replace puts blocks in place of those in [from, to). It keeps the old ones at either end that read the same.
func (f *File) replace(from, to int, blocks []*Block) Change {
	for from < to && len(blocks) > 0 && f.Block(from).sameAs(blocks[0]) {
		from++
		blocks = blocks[1:]
	}
	for from < to && len(blocks) > 0 && f.Block(to-1).sameAs(blocks[len(blocks)-1]) {
		to--
		blocks = blocks[:len(blocks)-1]
	}
	change := Change{Index: from, Line: f.startOf(from), Added: blocks}
	for i := from; i < to; i++ {
		change.Removed = append(change.Removed, f.Block(i))
		f.size -= len(f.Block(i).Source)
	}
	for _, b := range blocks {
		f.size += len(b.Source)
	}

	// Typing within a line renumbers nothing, wherever the stacks meet.
	if len(blocks) == 1 && to-from == 1 && blocks[0].height == f.Block(from).height {
		blocks[0].id = f.Block(from).id
		*f.slot(from) = blocks[0]
		return change
	}
	f.meetAt(to)
	for _, b := range change.Removed {
		f.freeIDs = append(f.freeIDs, b.id)
	}
	clear(f.above[from:])
	f.above = append(f.above[:from], blocks...)
	line := change.Line
	for _, b := range blocks {
		b.id = f.newID()
		f.starts[b.id] = int32(line)
		line += b.Height()
	}
	f.height += change.Growth()
	return change
}

func (f *File) newID() int32 {
	if last := len(f.freeIDs) - 1; last >= 0 {
		id := f.freeIDs[last]
		f.freeIDs = f.freeIDs[:last]
		return id
	}
	f.starts = append(f.starts, 0)
	return int32(len(f.starts) - 1)
}

// meetAt moves blocks between the stacks until index is the first one below.
func (f *File) meetAt(index int) {
	for len(f.above) > index {
		b := pop(&f.above)
		f.below = append(f.below, b)
		f.starts[b.id] -= int32(f.height)
	}
	for len(f.above) < index {
		b := pop(&f.below)
		f.above = append(f.above, b)
		f.starts[b.id] += int32(f.height)
	}
}

func pop(stack *[]*Block) *Block {
	last := len(*stack) - 1
	b := (*stack)[last]
	(*stack)[last] = nil // or the stack would keep a removed block alive
	*stack = (*stack)[:last]
	return b
}
