package parser

import (
	"slices"
	"sort"
	"strings"
)

func (Markdown) textEdits(f *File, changes []LineEdit) []Edit {
	if len(changes) == 0 {
		return nil
	}
	regions := slices.DeleteFunc(documentRegions(f.String()), func(r region) bool { return len(r.lines) == 0 })
	// regionOf returns the index of the region that holds a change's command.
	regionOf := func(change LineEdit) int {
		return sort.Search(len(regions), func(i int) bool { return regions[i].start.Line > change.anchor() }) - 1
	}
	var edits []Edit
	for len(changes) > 0 {
		index := regionOf(changes[0])
		n := 1
		for n < len(changes) && regionOf(changes[n]) == index {
			n++
		}
		edits = append(edits, f.editRegion(&regions[index], changes[:n])...)
		changes = changes[n:]
	}
	return edits
}

// directiveEdit gives the directive a comment of its own, above the first.
func (Markdown) directiveEdit(f *File, directive string) (Edit, bool) {
	regions := documentRegions(f.String())
	first := firstComment(regions)
	if first < 0 {
		return Edit{}, false
	}
	start := regions[first].start
	text := commentOpening + " " + directive + " " + commentClosing + f.newlineAt(f.IndexAt(start.Line)) + marginAt(f, start)
	return Edit{Range{start, start}, text}, true
}

// marginAt returns what must start a line for it to be within the same lists and quotes as a position.
func marginAt(f *File, at Pos) string {
	prefix := f.Line(at.Line)[:at.Col]
	var withTabs, withSpaces strings.Builder
	column := 0
	for i, c := range []byte(prefix) {
		width := 1
		switch c {
		case '\t':
			width = 4 - column%4
			withTabs.WriteByte('\t')
			withSpaces.WriteString(strings.Repeat(" ", width))
		case '>':
			withTabs.WriteByte('>')
			withSpaces.WriteByte('>')
			// A quote takes one space if there is any, which must not be the content's.
			if !strings.ContainsAny(prefix[i+1:min(i+2, len(prefix))], blanks) {
				withSpaces.WriteByte(' ')
			}
		default: // a space, or a list's marker
			withTabs.WriteByte(' ')
			withSpaces.WriteByte(' ')
		}
		column += width
	}
	// Tabs keep their width only if nothing before them has moved.
	if withSpaces.Len() == column {
		return withTabs.String()
	}
	return withSpaces.String()
}

func (f *File) editRegion(r *region, changes []LineEdit) []Edit {
	style := lineStyle{margin: marginAt(f, r.start), newline: f.newlineAt(f.IndexAt(r.start.Line))}
	style.blankMargin = strings.TrimRight(style.margin, blanks)
	edits := make([]Edit, len(changes))
	for i, change := range changes {
		if r.kind == commentRegion {
			edits[i] = f.writeInComment(r, change, style)
		} else {
			edits[i] = f.writeChange(change, style)
		}
	}
	if r.kind == fenceRegion {
		return f.growFence(r, changes, edits)
	}
	return edits
}

// writeInComment keeps the opening and the closing, which may share their lines with the content.
func (f *File) writeInComment(r *region, change LineEdit, style lineStyle) Edit {
	first, last := r.lines[0], r.lines[len(r.lines)-1]
	text := style.write(change.Text)
	if change.From == first.Line {
		return Edit{Range{first.Pos, first.Pos}, strings.TrimPrefix(text, style.margin) + style.margin}
	}
	if change.To <= last.Line {
		return f.writeChange(change, style)
	}
	end := Pos{last.Line, last.Col + len(last.Text)}
	if change.From > last.Line {
		return Edit{Range{end, end}, style.newline + text + style.margin}
	}
	return Edit{Range{Pos{Line: change.From}, end}, text + style.margin}
}

// growFence adds the edits that make a fence longer than any new line that would close it.
func (f *File) growFence(r *region, changes []LineEdit, edits []Edit) []Edit {
	char := f.Line(r.start.Line)[r.start.Col:][:1]
	needed := 0
	for _, change := range changes {
		for _, line := range eachLine(change.Text, 0) {
			// Four spaces would keep a line from closing the fence.
			if run := strings.Trim(line, blanks); strings.Trim(run, char) == "" && !strings.HasPrefix(line, "    ") {
				needed = max(needed, len(run)+1)
			}
		}
	}
	grow := func(line int) []Edit {
		text := f.Line(line)
		col := strings.Index(text, char)
		length := len(text[col:]) - len(strings.TrimLeft(text[col:], char))
		if length >= needed {
			return nil
		}
		// At the end of the run, this stays clear of new lines that go just above.
		return []Edit{{Span(line, col+length, col+length), strings.Repeat(char, needed-length)}}
	}
	edits = append(grow(r.start.Line), edits...)
	if r.closed {
		edits = append(edits, grow(r.closingLine())...)
	}
	return edits
}
