package expect

import "strings"

// Lines is text with an index of its lines: four bytes for each, where a slice of strings takes sixteen.
type Lines struct {
	text   string
	starts []int32 // and the end of the last
}

// splitLines indexes text that is empty or ends in a newline.
func splitLines(text string) Lines {
	starts := make([]int32, 1, strings.Count(text, "\n")+1)
	for at := 0; at < len(text); {
		at += strings.IndexByte(text[at:], '\n') + 1
		starts = append(starts, int32(at))
	}
	return Lines{text, starts}
}

// Len returns the number of lines.
func (l Lines) Len() int { return len(l.starts) - 1 }

// At returns a line without its newline.
func (l Lines) At(i int) string { return l.text[l.starts[i] : l.starts[i+1]-1] }

// reordered returns the lines at some indexes, which are each index once.
func (l Lines) reordered(order []int32) Lines {
	var text strings.Builder
	text.Grow(len(l.text))
	for _, i := range order {
		text.WriteString(l.text[l.starts[i]:l.starts[i+1]])
	}
	return splitLines(text.String())
}
