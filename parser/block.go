package parser

import (
	"iter"
	"strings"
)

// Kind says what a block is.
type Kind uint8

// The kinds of block.
const (
	// Text is lines that mean nothing: blanks and a title above the first command, or prose.
	Text Kind = iota
	// Comment is lines that start with "#".
	Comment
	// Heading is one comment line that names a section.
	Heading
	// Setting is a directive and its continuation lines.
	Setting
	// Command is a command, its continuation lines and any comments among them.
	Command
	// Output is expected lines, with the status and the blank lines that may end them.
	Output
)

// maxRun is the most lines in a block of text, comments or output. Cutting long
// runs keeps an edit cheap; where the cuts fall means nothing.
const maxRun = 32

// prompt is how a command's lines are marked.
type prompt uint8

const (
	dollarPrompt prompt = iota // "$ " and "> "
	noPrompt                   // plain shell in a setup file
	cramPrompt                 // "  $ " and "  > "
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

	prompt  prompt
	inBody  bool // a "$ " command stands above this block
	fromEnd bool // line counts back from the end of the file
	line    int32
	height  int32
}

// Height returns the number of lines in the block.
func (b *Block) Height() int { return int(b.height) }

// Lines yields each line, without its ending, and its number within the block.
func (b *Block) Lines() iter.Seq2[int, string] { return eachLine(b.Source, 0) }

// CodeLine is one line of shell within a block.
type CodeLine struct {
	// Pos is where Text starts, with the line counted from the block's first.
	Pos
	Text string
}

// CodeLines yields a command's lines of shell, without prompts and comments.
func (b *Block) CodeLines() iter.Seq[CodeLine] {
	return func(yield func(CodeLine) bool) {
		for n, line := range b.Lines() {
			width := 0
			switch {
			case b.prompt == cramPrompt:
				width = len(cramCommand)
			case b.prompt == noPrompt:
			case n == 0:
				width = commandPrefix(line)
			case isComment(line):
				continue
			default:
				width = continuationPrefix(line)
			}
			if !yield(CodeLine{Pos{n, width}, line[width:]}) {
				return
			}
		}
	}
}

// Prompt returns the column of the "$" or ">" on a command's lines. Plain shell has none.
func (b *Block) Prompt() (col int, ok bool) {
	if b.prompt == cramPrompt {
		col = len(cramIndent)
	}
	return col, b.Kind == Command && b.prompt != noPrompt
}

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
	line, _ := cutLine(b.Source)
	return heading(line)
}

// sameAs reports whether two blocks would serve alike, wherever they stand.
func (b *Block) sameAs(c *Block) bool {
	return b.Kind == c.Kind && b.inBody == c.inBody && b.Continues == c.Continues && b.Source == c.Source
}
