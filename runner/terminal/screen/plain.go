package screen

import (
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

const tabWidth = 8

// skipPlainLines moves lines straight to the history if enough others follow to
// scroll them off. It returns how many bytes of output it took, and how many
// are plain lines. BenchmarkLines is ten times as fast with it.
func (s *Screen) skipPlainLines(output string) (skipped, plain int) {
	var lines []string
	for line := range strings.Lines(output) {
		if !s.isPlain(line) {
			break
		}
		plain += len(line)
		lines = append(lines, line)
	}
	// The last lines stay, as many as fill the screen twice, since a row that scrolls in takes the background colour.
	skipped = plain
	for i, rows := len(lines)-1, 0; i >= 0 && rows < 2*s.options.Rows; i-- {
		skipped -= len(lines[i])
		rows += max(1, ansi.StringWidth(valid(lines[i]))/s.options.Columns)
	}
	if skipped == 0 || !s.takesPlainLines() {
		return 0, plain
	}
	for y := range s.emulator.CursorPosition().Y {
		s.history.addRow(s.row(y), s.options.Columns)
	}
	s.emulate("\x1b[H")
	pen := s.pen()
	for line := range strings.Lines(output[:skipped]) {
		s.addPlainLine(line, &pen)
	}
	s.eraseInDisplay(2)
	return skipped, plain
}

// isPlain reports whether a line, started on an empty row, shows all its text and ends at the start of the next row.
func (s *Screen) isPlain(line string) bool {
	line, found := strings.CutSuffix(line, "\r\n")
	if !found {
		return false
	}
	// A tab does not wrap, so the text cannot say where one at the right edge leads, nor what colour the cells that it passes have.
	if last := strings.LastIndexByte(line, '\t'); last >= 0 && (s.options.Color || columnAfter(line[:last+1]) >= s.options.Columns) {
		return false
	}
	for line = strings.TrimRight(line, "\r"); line != ""; {
		token := nextToken(line)
		switch {
		case token == "":
			return false
		case !isControl(token[0]):
			// A mark that has no width joins the cell before it, in that cell's style.
			if _, width := ansi.FirstGraphemeCluster(valid(token), ansi.GraphemeWidth); width == 0 {
				return false
			}
		case token != "\t" && token != "\x1b[K" && token != "\x1b(B" && !isStyle(token):
			return false
		}
		line = line[len(token):]
	}
	return true
}

// columnAfter returns where the cursor is after the start of a plain line that does not wrap.
func columnAfter(text string) int {
	column := 0
	for part := range strings.SplitAfterSeq(text, "\t") {
		column += ansi.StringWidth(valid(part))
		if strings.HasSuffix(part, "\t") {
			column += tabWidth - column%tabWidth
		}
	}
	return column
}

// takesPlainLines reports whether the terminal has its usual modes, and nothing at or below the cursor.
func (s *Screen) takesPlainLines() bool {
	cursor := s.emulator.CursorPosition()
	if s.modes.unusual || s.modes.noWrap || s.emulator.IsAltScreen() || cursor.X > 0 {
		return false
	}
	for y := cursor.Y; y < s.options.Rows; y++ {
		if len(s.row(y)) > 0 {
			return false
		}
	}
	return true
}

func (s *Screen) addPlainLine(line string, pen *uv.Style) {
	line = strings.TrimRight(line, "\r\n")
	for done := 0; done < len(line); {
		token := nextToken(line[done:])
		switch {
		case token == "\t":
			s.history.addBlanks(tabWidth-columnAfter(line[:done])%tabWidth, &uv.Style{})
		case token[0] != ansi.ESC:
			s.history.add(valid(token), pen)
		case s.options.Color && isStyle(token):
			s.style(token)
			*pen = s.pen()
		}
		done += len(token)
	}
	s.history.endLine()
}

// pen returns the current style, which the emulator shows only by drawing with it. The cursor must be in the corner.
func (s *Screen) pen() uv.Style {
	s.emulate("x\r")
	return s.emulator.CellAt(0, 0).Style
}
