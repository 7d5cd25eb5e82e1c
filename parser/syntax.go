package parser

import "shout/parser/shellscan"

// Syntax is how one format cuts its text into blocks, and how it writes expected lines.
type Syntax interface {
	// scan reads a whole text.
	scan(text string, options Options) []*Block
	// rescan returns the blocks that take the place of those in [from, to) after an edit.
	rescan(f *File, edit Edit) (from, to int, blocks []*Block)
	// withExpectation returns the case of the command at an index, with what is expected of it filled in.
	withExpectation(f *File, index int, c Case) Case
	// textEdits returns the edits of the file's text that make the changes.
	textEdits(f *File, changes []LineEdit) []Edit
	// directiveEdit returns the edit that adds a directive, if the file can have one.
	directiveEdit(f *File, directive string) (Edit, bool)
}

// Options say how to read a file. The zero value reads a transcript for sh.
type Options struct {
	Syntax Syntax
	// Flavor decides when a command is unfinished.
	Flavor shellscan.Flavor
	// IsSetup is set for a setup file, which may start with plain shell.
	IsSetup bool
}

func (o Options) withDefaults() Options {
	if o.Syntax == nil {
		o.Syntax = Transcript{}
	}
	return o
}
