package update

import (
	"slices"
	"strings"

	"shout/parser"
)

// editor collects the edits of one case, in order.
type editor struct {
	edits []parser.LineEdit
	// lastText builds the text of the last edit.
	lastText strings.Builder
	// rows are the lines that are yet to be dealt with.
	rows []line
	// next is where new lines go: straight after the line before them.
	next int
}

// edits returns the changes that turn the old expectation into the draft.
func (d *draft) edits() []parser.LineEdit {
	e := editor{rows: d.layOut(), next: d.old.Body}
	if d.unordered && !d.old.Unordered() {
		e.edits = append(e.edits, parser.LineEdit{From: d.old.Line, To: d.old.Line, Text: markLines("unordered"), AboveCommand: true})
	}
	enabled := d.notation.Enabled()
	for _, run := range d.old.Expected {
		marks := run.Marks
		for n, written := range run.Lines() {
			e.insertNewRows()
			if len(e.rows) == 0 || int(e.rows[0].origin) != n {
				e.changeMarks(n, marks, nil)
				e.change(n, n+1, "")
			} else {
				row := e.rows[0]
				e.rows = e.rows[1:]
				e.changeMarks(n, marks, row.marks())
				if row.text != written && !sameMeaning(enabled.Split(row.text), enabled.Split(written)) {
					e.change(n, n+1, row.text+"\n")
				}
			}
			e.next = n + 1
			marks = nil
		}
	}
	e.insertNewRows()

	switch at := d.old.StatusLine; {
	case d.status == d.old.Status:
	case at < 0:
		e.change(e.next, e.next, statusLine(d.status))
	case d.status == 0:
		e.change(at, at+1, "")
	default:
		e.change(at, at+1, statusLine(d.status))
	}
	return e.edits
}

// sameMeaning reports whether two lines differ only in the blanks around an input.
func sameMeaning(a, b parser.ExpectedLine) bool {
	return a.Stderr == b.Stderr && a.Output == b.Output && a.Input == b.Input
}

// change replaces some lines. Neighbours share one edit, since there may be millions of them.
func (e *editor) change(from, to int, text string) {
	if from == to && text == "" {
		return
	}
	if len(e.edits) == 0 || e.edits[len(e.edits)-1].To != from {
		e.edits = append(e.edits, parser.LineEdit{From: from})
		e.lastText.Reset()
	}
	e.lastText.WriteString(text)
	last := &e.edits[len(e.edits)-1]
	last.To = to
	last.Text = e.lastText.String()
}

func (e *editor) insertNewRows() {
	if len(e.rows) == 0 || e.rows[0].origin != isNew {
		return
	}
	var text strings.Builder
	for len(e.rows) > 0 && e.rows[0].origin == isNew {
		text.WriteString(markLines(e.rows[0].marks()...))
		text.WriteString(e.rows[0].text)
		text.WriteByte('\n')
		e.rows = e.rows[1:]
	}
	e.change(e.next, e.next, text.String())
}

// changeMarks leaves line n with the marks that have the names.
func (e *editor) changeMarks(n int, old []parser.Mark, names []string) {
	if len(old) == 0 && len(names) == 0 {
		return
	}
	for _, mark := range old {
		if !slices.Contains(names, mark.Name) {
			e.change(mark.Line, mark.Line+1, "")
		}
	}
	missing := slices.DeleteFunc(names, func(name string) bool { return parser.HasMark(old, name) })
	e.change(n, n, markLines(missing...))
}

func markLines(names ...string) string {
	text := ""
	for _, name := range names {
		text += markNamed(name).String() + "\n"
	}
	return text
}
