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

// TextEdits returns the edits that make changes to expectations, which are in order and do not overlap.
// The new lines get the margin and the line ending of their command.
func (f *File) TextEdits(changes []LineEdit) []Edit {
	return f.Syntax.textEdits(f, mergeAdjacent(changes))
}

func mergeAdjacent(changes []LineEdit) []LineEdit {
	var merged []LineEdit
	for len(changes) > 0 {
		n := 1
		for n < len(changes) && changes[n].From == changes[n-1].To && changes[n].AboveCommand == changes[0].AboveCommand {
			n++
		}
		texts := make([]string, n)
		for i := range n {
			texts[i] = changes[i].Text
		}
		merged = append(merged, LineEdit{From: changes[0].From, To: changes[n-1].To, AboveCommand: changes[0].AboveCommand, Text: strings.Join(texts, "")})
		changes = changes[n:]
	}
	return merged
}

// writeLines turns each change into one edit. marginOf is given the index of the change's command.
func (f *File) writeLines(changes []LineEdit, marginOf func(command int) string) []Edit {
	edits := make([]Edit, len(changes))
	command, searched := -1, 0
	for i, change := range changes {
		within := change.From - 1
		if change.AboveCommand {
			within = change.From
		}
		// The search goes on from the last change, since one command may have a great many.
		for above := f.IndexAt(within); searched <= above; searched++ {
			if f.Block(searched).Kind == Command {
				command = searched
			}
		}
		edits[i] = f.writeChange(change, marginOf(command), f.NewlineAt(command))
	}
	return edits
}

func (f *File) writeChange(change LineEdit, margin, newline string) Edit {
	edit := Edit{Range: Range{Start: Pos{Line: change.From}, End: Pos{Line: change.To}}, Text: change.Text}
	if edit.Text != "" && (margin != "" || newline != "\n") {
		edit.Text = margin + strings.ReplaceAll(strings.TrimSuffix(edit.Text, "\n"), "\n", newline+margin) + newline
	}
	// A file whose last line has no ending stays so.
	if end := f.End(); end.Before(edit.Range.End) {
		edit.Range.End = end
		edit.Text = strings.TrimSuffix(edit.Text, newline)
		if end.Before(edit.Range.Start) {
			edit.Range.Start = end
			edit.Text = newline + edit.Text
		}
	}
	return edit
}

// NewlineAt returns the line ending in use at the block with an index.
func (f *File) NewlineAt(index int) string {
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
