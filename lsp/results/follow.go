package results

import (
	"slices"

	"shout/parser"
	"shout/runner/report"
)

// Attach binds the set to the file as it is now. edited says whether that may differ from what ran.
func (s *Set) Attach(file *parser.File, edited bool) {
	s.file = file
	s.edited = s.edited || edited
	s.gaps = nil
	s.attached = nil
	s.moved = make(map[*parser.Block]int, len(s.items))
	clear(s.blocks)
	s.align(s.unbound(0, file.Len()), -1, len(s.items), true)
	s.attached = s.moved
	s.moved = map[*parser.Block]int{}
	s.findStale()
	for i := range s.entries {
		s.recheck(i)
	}
}

// Follow brings the results up to date after changes to the file. It reports whether
// any result came, went or turned stale, or a command came or went. That they moved does not count.
func (s *Set) Follow(changes []parser.Change) bool {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c parser.Change) bool { return len(c.Added)+len(c.Removed) == 0 })
	if len(changes) == 0 {
		return false
	}
	// The file was read anew after the edit, so the first change no longer describes its blocks.
	if len(changes) > 1 {
		s.Attach(s.file, true)
		return true
	}
	turnedStale := s.refused && !s.edited
	s.edited = true
	change := changes[0]

	// wasShown holds the items that the change touches.
	wasShown := map[int]bool{}
	if above := s.file.CommandAt(change.Index - 1); above >= 0 {
		if i := s.itemOf(s.file.Block(above)); i >= 0 {
			wasShown[i] = s.shown(i) != nil
		}
	}
	gaps, diverging := s.gaps, s.diverging
	if s.hasItems(change.Removed) || s.hasItems(change.Added) {
		s.gaps = slices.Clone(gaps)
		s.rebind(change, wasShown)
		s.findStale()
	}
	// Among commands that read alike, undoing may have left a block bound to its neighbour's item, with a gap on either side.
	if len(s.gaps) > 1 && s.file.Size() == s.ranSize {
		s.Attach(s.file, true)
		return true
	}
	changed := turnedStale || !slices.Equal(gaps, s.gaps)
	for i, was := range wasShown {
		s.recheck(i)
		changed = changed || was != (s.shown(i) != nil)
	}
	return changed || !slices.Equal(diverging, s.diverging)
}

// rebind frees the items of the blocks that a change removed, and looks for them and their free neighbours
// among the blocks around it. It adds to wasShown the items that it frees or binds.
func (s *Set) rebind(change parser.Change, wasShown map[int]bool) {
	for _, b := range change.Removed {
		if i := s.itemOf(b); i >= 0 {
			wasShown[i] = s.shown(i) != nil
			s.blocks[i] = nil
			delete(s.moved, b)
		}
	}
	from, above := s.nearestBound(change.Index-1, -1)
	to, below := s.nearestBound(change.Index+len(change.Added), +1)
	if below < 0 {
		below = len(s.items)
	}
	s.gaps = slices.DeleteFunc(s.gaps, func(g gap) bool { return above <= g.above && g.above < below })
	blocks := s.unbound(from+1, to)
	// A keystroke changes a block or two, and must not pay for a search of all that was deleted before it.
	s.align(blocks, above, below, len(change.Added)+len(change.Removed) > 2)
	for _, b := range blocks {
		if i := s.itemOf(b); i >= 0 && !wasShown[i] {
			wasShown[i] = false
		}
	}
}

// nearestBound steps from a block's index to the first block that stands for an item.
// If there is none, the index is just outside the file and the item is -1.
func (s *Set) nearestBound(index, step int) (blockIndex, item int) {
	for ; index >= 0 && index < s.file.Len(); index += step {
		if b := s.file.Block(index); s.kindOf(b) != noItem && s.itemOf(b) >= 0 {
			return index, s.itemOf(b)
		}
	}
	return index, -1
}

// unbound returns the blocks with indexes in [from, to) that could stand for an item.
func (s *Set) unbound(from, to int) []*parser.Block {
	var blocks []*parser.Block
	for i := from; i < to; i++ {
		if b := s.file.Block(i); s.kindOf(b) != noItem {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// align binds blocks to the items between above and below that read the same, in order, and records the
// gaps that are left. It works inwards from both ends. With search, it also binds what is unmistakable between.
func (s *Set) align(blocks []*parser.Block, above, below int, search bool) {
	for len(blocks) > 0 && above+1 < below && s.identityOf(blocks[0]) == s.items[above+1].identity {
		above++
		s.bind(above, blocks[0])
		blocks = blocks[1:]
	}
	for len(blocks) > 0 && above+1 < below && s.identityOf(blocks[len(blocks)-1]) == s.items[below-1].identity {
		below--
		s.bind(below, blocks[len(blocks)-1])
		blocks = blocks[:len(blocks)-1]
	}
	if search && len(blocks) > 0 && above+1 < below {
		unique := s.uniqueItems(blocks, above, below)
		start := 0
		for n, b := range blocks {
			if i, ok := unique[s.identityOf(b)]; ok && i > above {
				s.bind(i, b)
				s.align(blocks[start:n], above, i, false)
				start = n + 1
				above = i
			}
		}
		s.align(blocks[start:], above, below, false)
		return
	}
	s.addGap(blocks, above, below)
}

// uniqueItems returns the items between above and below that read like no other there, and like just one of the blocks.
func (s *Set) uniqueItems(blocks []*parser.Block, above, below int) map[identity]int {
	inFile := map[identity]int{}
	for _, b := range blocks {
		inFile[s.identityOf(b)]++
	}
	inRun := map[identity]int{}
	for _, it := range s.items[above+1 : below] {
		inRun[it.identity]++
	}
	unique := map[identity]int{}
	for i := above + 1; i < below; i++ {
		if id := s.items[i].identity; inFile[id] == 1 && inRun[id] == 1 {
			unique[id] = i
		}
	}
	return unique
}

func (s *Set) bind(i int, b *parser.Block) {
	s.blocks[i] = b
	s.moved[b] = i
}

// recheck hides an item's result if its expectation differs from the one that ran. Otherwise it
// shows the result, and finds the lines of its notes again.
func (s *Set) recheck(i int) {
	e := s.entries[i]
	if e == nil || e.rows == 0 || s.blocks[i] == nil {
		return
	}
	now := s.Case(e)
	now.Marks = e.expected.Marks // a change to those above the command makes its result stale
	checked := *e
	// Comparing line by line takes long for a long output, and is not worth it for every further keystroke in one.
	checked.hidden = e.hidden && size(&now) != size(e.expected) || !now.SameExpectation(e.expected)
	if !checked.hidden {
		checked.Notes = slices.Clone(e.Notes)
		for n, note := range checked.Notes {
			checked.Notes[n].Offset = report.FailureLine(&now, note.comparison) - now.Line
		}
	}
	s.entries[i] = &checked
	s.checkSteering(&checked, &now)
}

func size(c *parser.Case) int {
	bytes := 0
	for _, run := range c.Expected {
		bytes += len(run.Text)
	}
	return bytes
}
