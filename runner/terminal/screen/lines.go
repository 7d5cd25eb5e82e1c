package screen

import (
	"image/color"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

const resetStyle = "\x1b[0m"

// lines builds text from rows of cells. Text that looks the same is spelled the same:
// each run of one style is a sequence that sets all of it, the text, and resetStyle.
type lines struct {
	text  []byte
	count int
	// style is the one that is open at the end of text.
	style uv.Style
	// blanks holds the spaces that are left out unless something follows them on their line.
	blanks []blanks
}

type blanks struct {
	count int
	style uv.Style
}

// addRow adds a row, which may lack empty cells at its end, and ends the line unless the row wrapped.
func (l *lines) addRow(row uv.Line, columns int) {
	for i := range row {
		if row[i].Link != wrappedEarly {
			l.add(row[i].Content, &row[i].Style)
		}
	}
	if len(row) < columns || row[columns-1].Link.IsZero() {
		l.endLine()
	}
}

func (l *lines) add(text string, style *uv.Style) {
	rest := strings.TrimLeft(text, " ")
	l.addBlanks(len(text)-len(rest), style)
	if rest == "" {
		return
	}
	next := canonical(style)
	for _, b := range l.blanks {
		// A space that shows nothing of its style stays inside a run, and otherwise has none.
		if !b.style.IsZero() || l.style != next || showsOnBlank(&next) {
			l.setStyle(b.style)
		}
		l.text = append(l.text, strings.Repeat(" ", b.count)...)
	}
	l.blanks = l.blanks[:0]
	l.setStyle(next)
	word := strings.TrimRight(rest, " ")
	l.text = append(l.text, word...)
	l.addBlanks(len(rest)-len(word), style)
}

func (l *lines) addBlanks(count int, style *uv.Style) {
	if count == 0 {
		return
	}
	var shown uv.Style
	if showsOnBlank(style) {
		shown = canonical(style)
	}
	if last := len(l.blanks) - 1; last >= 0 && l.blanks[last].style == shown {
		l.blanks[last].count += count
	} else {
		l.blanks = append(l.blanks, blanks{count, shown})
	}
}

func (l *lines) endLine() {
	l.blanks = l.blanks[:0]
	l.setStyle(uv.Style{})
	l.text = append(l.text, '\n')
	l.count++
}

func (l *lines) setStyle(style uv.Style) {
	if style == l.style {
		return
	}
	if !l.style.IsZero() {
		l.text = append(l.text, resetStyle...)
	}
	if !style.IsZero() {
		l.text = append(l.text, style.String()...)
	}
	l.style = style
}

func showsOnBlank(style *uv.Style) bool {
	return style.Bg != nil || style.Underline != uv.UnderlineNone || style.Attrs&(uv.AttrReverse|uv.AttrStrikethrough) != 0
}

func canonical(style *uv.Style) uv.Style {
	result := *style
	result.Fg = canonicalColor(style.Fg)
	result.Bg = canonicalColor(style.Bg)
	if style.Underline == uv.UnderlineNone {
		result.UnderlineColor = nil
	}
	return result
}

// canonicalColor gives the first 16 of the 256 colours their short codes.
func canonicalColor(c color.Color) color.Color {
	if number, ok := c.(ansi.IndexedColor); ok && number < 16 {
		return ansi.BasicColor(number)
	}
	return c
}
