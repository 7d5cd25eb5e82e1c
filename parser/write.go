package parser

import "strings"

// LineEdit replaces the lines [From, To) of a command's expectation.
type LineEdit struct {
	From, To int
	// AboveCommand is set for a mark to insert above the command that starts on the line From.
	AboveCommand bool
	// Text is the new lines, without margins. Each ends in a line feed.
	Text string
}

// anchor returns a line of the case that the change belongs to.
func (e LineEdit) anchor() int {
	if e.AboveCommand {
		return e.From
	}
	return e.From - 1
}

// DirectiveEdit returns the edit that adds a directive to a file that is not empty, if it can have one.
func (f *File) DirectiveEdit(directive string) (Edit, bool) {
	return f.Syntax.directiveEdit(f, directive)
}

// TextEdits returns the edits that make changes to expectations, which are in order and do not touch.
// The new lines get the margin and the line ending of their command.
func (f *File) TextEdits(changes []LineEdit) []Edit {
	return f.Syntax.textEdits(f, changes)
}

// lineStyle is how new lines are written.
type lineStyle struct {
	// margin starts each line, and blankMargin an empty one.
	margin, blankMargin string
	newline             string
}

// write returns lines that end in line feeds as the file must have them.
func (s lineStyle) write(lines string) string {
	if s == (lineStyle{newline: "\n"}) {
		return lines
	}
	var text strings.Builder
	for line := range strings.Lines(lines) {
		if line == "\n" {
			text.WriteString(s.blankMargin)
		} else {
			text.WriteString(s.margin)
		}
		text.WriteString(strings.TrimSuffix(line, "\n"))
		text.WriteString(s.newline)
	}
	return text.String()
}

// writeLines turns each change into one edit, for a file in which all lines have one margin.
func (f *File) writeLines(changes []LineEdit, margin string) []Edit {
	edits := make([]Edit, len(changes))
	command, searched := -1, 0
	for i, change := range changes {
		// The search goes on from the last change, since one command may have a great many.
		for anchor := f.IndexAt(change.anchor()); searched <= anchor; searched++ {
			if f.Block(searched).Kind == Command {
				command = searched
			}
		}
		edits[i] = f.writeChange(change, lineStyle{margin: margin, blankMargin: margin, newline: f.newlineAt(command)})
	}
	return edits
}

func (f *File) writeChange(change LineEdit, style lineStyle) Edit {
	edit := Edit{Range: Range{Start: Pos{Line: change.From}, End: Pos{Line: change.To}}, Text: style.write(change.Text)}
	// A file whose last line has no ending stays so.
	if end := f.End(); end.Before(edit.Range.End) {
		edit.Range.End = end
		edit.Text = strings.TrimSuffix(edit.Text, style.newline)
		if end.Before(edit.Range.Start) {
			edit.Range.Start = end
			edit.Text = style.newline + edit.Text
		}
	}
	return edit
}

// newlineAt returns the line ending in use at the block with an index.
func (f *File) newlineAt(index int) string {
	source := f.Block(index).Source
	// The last line may have no ending to go by.
	if !strings.Contains(source, "\n") && index > 0 {
		source = f.Block(index - 1).Source
	}
	if end := strings.LastIndexByte(source, '\n'); end > 0 && source[end-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}
