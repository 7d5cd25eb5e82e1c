package parser

import (
	"iter"
	"slices"
	"strings"
)

// Kind says what a block is.
type Kind uint8

// The kinds of block.
const (
	// Text is lines that mean nothing: blanks and a title above the first command.
	Text Kind = iota
	// Prose is lines that belong to the document around a test. They end an expectation.
	Prose
	// Comment is lines that start with "#".
	Comment
	// Marker is one comment line that is a mark.
	Marker
	// Heading names a section.
	Heading
	// Setting is a directive and its continuation lines.
	Setting
	// Command is a command, its continuation lines and any comments among them.
	Command
	// Output is expected lines, with the status and the blank lines that may end them.
	Output
	// Attachment is the text of a file to write in the test's directory.
	Attachment
)

// A block of text, comments or output has at most maxRun lines, unless it is within maxStretch
// bytes. Cutting long runs keeps an edit cheap; where the cuts fall means nothing.
const (
	maxRun     = 32
	maxStretch = 1024
)

// Block is one or more whole lines of a file. An edit never changes a block; it
// replaces it. So a pointer to one stands for that text for as long as it lasts.
type Block struct {
	// Source is the lines as written, with their endings.
	Source string
	// Problems have lines counted from the block's first.
	Problems []Problem
	Kind     Kind
	// Continues is set on a command that a "> " line would continue.
	Continues bool
	// Foreign is set on the lines of a document that has tools of its own, which an editor should leave to those.
	Foreign bool

	isPlain   bool // the block is a command without prompts, in a setup file
	inBody    bool // a "$ " command stands above the block
	inComment bool // the block stands in a comment of the document around it
	resumes   bool // a scan of that document can start at this block
	// indent is the margin of a block of one line, in place of an inset. That halves the time to parse a cram file.
	indent uint8
	id     int32
	height int32
	inset  *inset
}

// inset is the content of a block whose format puts a margin before each line.
type inset struct {
	text string
	// margins holds the column at which each line's content starts.
	margins []int32
	// path is where an Attachment goes.
	path string
}

// Height returns the number of lines in the block.
func (b *Block) Height() int { return int(b.height) }

// Lines yields each line as written, without its ending, and its number within the block.
func (b *Block) Lines() iter.Seq2[int, string] { return eachLine(b.Source, 0) }

// Text returns the block's lines without their margins, as a .shout file would have them.
func (b *Block) Text() string {
	if b.inset != nil {
		return b.inset.text
	}
	return b.Source[b.indent:]
}

// Margin returns the column at which the content of the block's nth line starts.
func (b *Block) Margin(n int) int {
	if b.inset != nil && n < len(b.inset.margins) {
		return int(b.inset.margins[n])
	}
	if n == 0 {
		return int(b.indent)
	}
	return 0
}

// Fragment is a part of one line of a block.
type Fragment struct {
	// Pos is where Text starts, with the line counted from the block's first.
	Pos
	Text string
}

// Span returns the range of the bytes [from, to) of the fragment.
func (f Fragment) Span(from, to int) Range { return Span(f.Line, f.Col+from, f.Col+to) }

// Content yields each line without its margin.
func (b *Block) Content() iter.Seq[Fragment] {
	return func(yield func(Fragment) bool) {
		for n, line := range eachLine(b.Text(), 0) {
			if !yield(Fragment{Pos{n, b.Margin(n)}, line}) {
				return
			}
		}
	}
}

// CodeLines yields a command's lines of shell, without prompts and comments.
func (b *Block) CodeLines() iter.Seq[Fragment] {
	return func(yield func(Fragment) bool) {
		for line := range b.Content() {
			width := 0
			switch {
			case b.isPlain:
			case line.Line == 0:
				width = commandPrefix(line.Text)
			case isComment(line.Text):
				continue
			default:
				width = continuationPrefix(line.Text)
			}
			if !yield(Fragment{Pos{line.Line, line.Col + width}, line.Text[width:]}) {
				return
			}
		}
	}
}

// HasPrompts reports whether the block is a command whose lines start with "$" or ">".
func (b *Block) HasPrompts() bool { return b.Kind == Command && !b.isPlain }

// Code returns a command as the shell gets it, before macros.
func (b *Block) Code() string {
	var code strings.Builder
	for line := range b.CodeLines() {
		if b.height == 1 {
			return line.Text
		}
		if line.Line > 0 {
			code.WriteByte('\n')
		}
		code.WriteString(line.Text)
	}
	return code.String()
}

// Title returns a heading's name, and its depth: 2 for "##".
func (b *Block) Title() (name string, depth int) {
	line := firstLine(b.Text())
	rest := strings.TrimLeft(line, "#")
	return strings.TrimSpace(rest), len(line) - len(rest)
}

// AttachmentPath returns where an Attachment's Text is to be written, relative to the test's directory.
func (b *Block) AttachmentPath() string { return b.inset.path }

// NotationProblems returns what is wrong with the block's expected lines under notations that a directive has switched on.
func (b *Block) NotationProblems(notations Notations) []Problem {
	if b.Kind != Output || !notations.MayHaveProblems() {
		return nil
	}
	var all []Problem
	for n, line := range eachLine(b.Text(), 0) {
		for _, p := range notations.Problems(n, line) {
			all = append(all, b.InSource(p))
		}
	}
	return all
}

// inSource moves a range from the block's Text to its Source.
func (b *Block) inSource(r Range) Range {
	// A range that ends at the start of a later line covers whole lines, with their margins.
	if r.Start.Col == 0 && r.End.Col == 0 && r.End.Line > r.Start.Line {
		return r
	}
	r.Start.Col += b.Margin(r.Start.Line)
	r.End.Col += b.Margin(r.End.Line)
	return r
}

// InSource moves a problem that was found in the block's Text, and its fix, to the block's Source.
func (b *Block) InSource(p Problem) Problem { return p.mapRanges(b.inSource) }

// sameAs reports whether two blocks would serve alike, wherever they stand.
func (b *Block) sameAs(c *Block) bool {
	sameRole := b.Kind == c.Kind && b.inBody == c.inBody && b.Continues == c.Continues && b.inComment == c.inComment && b.resumes == c.resumes
	sameProblems := slices.EqualFunc(b.Problems, c.Problems, func(p, q Problem) bool { return p.Range == q.Range && p.Message == q.Message })
	return sameRole && b.Source == c.Source && b.indent == c.indent && b.inset.sameAs(c.inset) && sameProblems
}

func (i *inset) sameAs(other *inset) bool {
	if i == nil || other == nil {
		return i == other
	}
	return i.text == other.text && slices.Equal(i.margins, other.margins)
}
