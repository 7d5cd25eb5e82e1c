// Package parser reads transcripts into a lossless list of blocks, and keeps
// that list current under edits.
//
// Parsing always succeeds: what is wrong comes back as problems on the blocks.
// The package knows nothing of files, processes or LSP.
package parser

import (
	"iter"
	"slices"
	"sort"
	"strings"
)

// File is a parsed text. Its blocks, joined, are that text.
//
// The blocks lie on two stacks that meet at the last edit. Those above count
// their lines from the top and those below from the end, so an edit renumbers none.
type File struct {
	Options
	above []*Block
	below []*Block // in reverse order
	// starts holds each block's first line, by the block's id. A negative one counts back from the end.
	starts []int32
	// freeIDs are the ids of blocks that edits have removed.
	freeIDs []int32
	height  int // lines in all blocks
	size    int // bytes in all blocks
}

// Parse reads text, which has no byte-order mark.
func Parse(text string, options Options) *File {
	options = options.withDefaults()
	f := &File{Options: options, above: options.Syntax.scan(text, options), size: len(text)}
	f.starts = make([]int32, len(f.above))
	for i, b := range f.above {
		b.id = int32(i)
		f.starts[i] = int32(f.height)
		f.height += b.Height()
	}
	return f
}

// Clone returns a copy that later edits of f leave alone. The two share their blocks,
// so it costs only twelve bytes for each.
func (f *File) Clone() *File {
	clone := *f
	clone.above = slices.Clone(f.above)
	clone.below = slices.Clone(f.below)
	clone.starts = slices.Clone(f.starts)
	clone.freeIDs = slices.Clone(f.freeIDs)
	return &clone
}

// Len returns the number of blocks.
func (f *File) Len() int { return len(f.above) + len(f.below) }

// Size returns the length of the text in bytes.
func (f *File) Size() int { return f.size }

// Block returns the block at an index.
func (f *File) Block(i int) *Block { return *f.slot(i) }

func (f *File) slot(i int) **Block {
	if i < len(f.above) {
		return &f.above[i]
	}
	return &f.below[f.Len()-1-i]
}

// Blocks yields the blocks from an index on.
func (f *File) Blocks(from int) iter.Seq2[int, *Block] {
	return func(yield func(int, *Block) bool) {
		for i := from; i < f.Len(); i++ {
			if !yield(i, f.Block(i)) {
				return
			}
		}
	}
}

// LineOf returns the line on which one of the file's blocks starts.
func (f *File) LineOf(b *Block) int {
	start := int(f.starts[b.id])
	if start < 0 {
		return f.height + start
	}
	return start
}

// IndexAt returns the index of the block that holds a line: the last block for
// a line past the end, and -1 in an empty file.
func (f *File) IndexAt(line int) int {
	return sort.Search(f.Len(), func(i int) bool { return f.LineOf(f.Block(i)) > line }) - 1
}

// Line returns the text of a line without its ending, or "" past the end.
func (f *File) Line(line int) string {
	if i := f.IndexAt(line); i >= 0 {
		b := f.Block(i)
		for n, text := range eachLine(b.Source, f.LineOf(b)) {
			if n == line {
				return text
			}
		}
	}
	return ""
}

// ContentAt returns a line without its margin. Its position counts from the top of the file.
func (f *File) ContentAt(line int) Fragment {
	if i := f.IndexAt(line); i >= 0 {
		b := f.Block(i)
		for content := range b.Content() {
			if f.LineOf(b)+content.Line == line {
				return Fragment{Pos{line, content.Col}, content.Text}
			}
		}
	}
	return Fragment{Pos: Pos{Line: line}}
}

// End returns the position after the last byte.
func (f *File) End() Pos {
	if f.height == 0 || strings.HasSuffix(f.Block(f.Len()-1).Source, "\n") {
		return Pos{f.height, 0}
	}
	return Pos{f.height - 1, len(f.Line(f.height - 1))}
}

// String returns the text.
func (f *File) String() string { return f.source(0, f.Len()) }

func (f *File) source(from, to int) string {
	var text strings.Builder
	if to-from == f.Len() {
		text.Grow(f.size)
	}
	for i := from; i < to; i++ {
		text.WriteString(f.Block(i).Source)
	}
	return text.String()
}

// Header yields the blocks above the first "$ " command, where directives stand.
func (f *File) Header() iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		for _, b := range f.Blocks(0) {
			if b.HasPrompts() || !yield(b) {
				return
			}
		}
	}
}

// Problems returns the problems of every block, with lines counted from the top.
func (f *File) Problems() []Problem { return f.ProblemsUnder(Notations{}) }

// ProblemsUnder is Problems for a file whose directives have switched some notations on.
func (f *File) ProblemsUnder(notations Notations) []Problem {
	var all []Problem
	for i, b := range f.Blocks(0) {
		problems := slices.Concat(b.Problems, b.NotationProblems(notations))
		if b.Kind == Marker && !f.MarkApplies(i, notations) {
			problems = append(problems, b.MisplacedMark())
		}
		for _, p := range problems {
			all = append(all, p.Shift(f.LineOf(b)))
		}
	}
	return all
}

// HasCommand reports whether the file has any command.
func (f *File) HasCommand() bool { return f.CommandAt(f.Len()-1) >= 0 }
