package screen

import (
	"fmt"
	"strings"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// The emulator does not record which rows wrapped, and it loses a wide character
// at the right edge. So its own wrapping is off, and print wraps. It marks the
// row's last cell, in the field for a hyperlink, so that the mark scrolls and is
// erased with the text.
var (
	wrapped = uv.Link{Params: "wrapped"}
	// wrappedEarly is on a cell that stayed empty because a wide character did not fit.
	wrappedEarly = uv.Link{Params: "wrapped early"}
)

// fullReset is the sequence RIS, and then no wrapping by the emulator.
const fullReset = "\x1bc\x1b[?7l"

// index moves the cursor down, and scrolls at the bottom.
const index = "\x1bD"

// print draws text that has no control characters.
func (s *Screen) print(text string) {
	for text = valid(text); text != ""; {
		room := s.options.Columns - s.emulator.CursorPosition().X
		if s.modes.wrapPending {
			room = 0
		}
		piece, width := leadingASCII(text, room)
		s.modes.lastPrinted = piece[max(0, len(piece)-1):]
		if piece == "" {
			piece, width = ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
			s.modes.lastPrinted = piece
		}
		text = text[len(piece):]
		if width == 0 {
			s.combine(piece)
			continue
		}
		if width > room {
			s.wrap(width)
		}
		if s.modes.insert {
			s.emulate(fmt.Sprintf("\x1b[%d@", width))
		}
		s.modes.wrapPending = s.emulator.CursorPosition().X+width >= s.options.Columns
		s.emulate(piece)
	}
}

// valid replaces each byte that is not UTF-8, as terminals do, and drops the control characters above ASCII.
func valid(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= 0x80 && r < 0xa0 {
			return -1
		}
		return r
	}, text)
}

// leadingASCII returns the characters that start text, up to a limit, which are sure to take one cell each.
func leadingASCII(text string, limit int) (string, int) {
	n := 0
	// A character that is followed by one above ASCII may be the start of a cluster.
	for n < min(limit, len(text)) && text[n] < utf8.RuneSelf && (n+1 == len(text) || text[n+1] < utf8.RuneSelf) {
		n++
	}
	return text[:n], n
}

// combine adds a mark that has no width to the character before the cursor.
func (s *Screen) combine(mark string) {
	const longestCluster = 64
	cursor := s.emulator.CursorPosition()
	if !s.modes.wrapPending {
		cursor.X--
	}
	for x := cursor.X; x >= 0; x-- {
		if cell := s.emulator.CellAt(x, cursor.Y); cell.Width > 0 {
			if len(cell.Content) < longestCluster {
				cell.Content += mark
			}
			return
		}
	}
}

// wrap makes room for a character of the given width.
func (s *Screen) wrap(width int) {
	if s.modes.noWrap {
		s.emulate(fmt.Sprintf("\x1b[%dG", s.options.Columns-width+1))
		return
	}
	x, y := s.options.Columns-1, s.emulator.CursorPosition().Y
	if s.modes.wrapPending {
		s.emulator.CellAt(x, y).Link = wrapped
	} else {
		s.emulator.SetCell(x, y, &uv.Cell{Content: " ", Width: 1, Link: wrappedEarly})
	}
	s.scroll("\r" + index)
}

// scroll emulates something that may push rows off the top, and moves those to the history.
func (s *Screen) scroll(sequence string) {
	s.emulate(sequence)
	if !s.modes.topMargin {
		for _, row := range s.emulator.Scrollback().Lines() {
			s.history.addRow(row, s.options.Columns)
		}
	}
	s.emulator.ClearScrollback()
}

// row returns a copy of the cells of a row, less the empty ones at its end.
func (s *Screen) row(y int) uv.Line {
	end := s.options.Columns
	for end > 0 && isEmpty(s.emulator.CellAt(end-1, y)) {
		end--
	}
	row := make(uv.Line, end)
	for x := range row {
		row[x] = *s.emulator.CellAt(x, y)
	}
	return row
}

// isEmpty counts a space in any style, since blanks at the end of a line are dropped.
func isEmpty(cell *uv.Cell) bool { return cell.Content == " " && cell.Link.Params == "" }
