// Package parser reads transcripts into a lossless tree of blocks, and keeps
// that tree current under edits.
//
// Parsing always succeeds: what is wrong comes back as problems on the blocks.
// The package knows nothing of files, processes or LSP.
package parser

import (
	"iter"
	"sort"
	"strings"

	"shout/parser/shellscan"
)

// Syntax is a kind of file.
type Syntax uint8

// The syntaxes.
const (
	Transcript Syntax = iota
	// Setup is a transcript that may start with plain shell.
	Setup
	// Cram is the format of cram's .t files.
	Cram
)

// Options say how to read a file.
type Options struct {
	Syntax Syntax
	// Flavor decides when a command is unfinished.
	Flavor shellscan.Flavor
}

// File is a parsed text. Its blocks, joined, are that text.
//
// The blocks lie on two stacks that meet at the last edit. Those above count
// their lines from the top and those below from the end, so an edit renumbers none.
type File struct {
	Options
	above, below []*Block // below is in reverse order
	height       int      // lines in all blocks
	size         int      // bytes in all blocks
}

// Parse reads text, which has no byte-order mark.
func Parse(text string, options Options) *File {
	s := scanner{Options: options, text: text}
	s.scan()
	f := &File{Options: options, above: s.blocks, size: len(text)}
	for _, b := range f.above {
		b.line = int32(f.height)
		f.height += b.Height()
	}
	return f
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
	if b.fromEnd {
		return f.height - int(b.line)
	}
	return int(b.line)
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
			if b.Kind == Command && b.prompt != noPrompt || !yield(b) {
				return
			}
		}
	}
}

// Problems returns the problems of every block, with lines counted from the top.
func (f *File) Problems() []Problem {
	var all []Problem
	for _, b := range f.Blocks(0) {
		for _, p := range b.Problems {
			all = append(all, p.Shift(f.LineOf(b)))
		}
	}
	return all
}
