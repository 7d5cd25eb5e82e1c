package screen

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"shout/parser/keys"
)

// view is the lines of the active screen. On the normal one they start with those that scrolled off.
type view struct {
	lines []string
	// cursor is the line that the cursor is on, and top the first that is on the screen, if only in part.
	cursor, top int
}

// baseline is what a frame on the normal screen is compared with.
type baseline struct {
	lines  []string
	cursor int
	// typed is what has been sent since.
	typed []byte
}

// Frame returns what has been shown since the last input.
func (s *Screen) Frame() keys.Frame {
	v := s.view()
	shown := v.lines
	for len(shown) > 0 && shown[len(shown)-1] == "" {
		shown = shown[:len(shown)-1]
	}
	prompted := v.cursor == len(shown)-1
	if !s.emulator.IsAltScreen() {
		echoed := s.baseline.isEchoed(shown)
		prompted = prompted && (!echoed || v.cursor != s.baseline.cursor)
		shown = s.baseline.changes(shown, echoed)
	}
	if len(shown) == 0 {
		return keys.Frame{}
	}
	return keys.Frame{Text: strings.Join(shown, "\n") + "\n", Prompted: prompted}
}

// Cut starts a new frame. While the alternate screen shows, what the normal one has gained waits for its next frame.
func (s *Screen) Cut() {
	v := s.view()
	if s.emulator.IsAltScreen() {
		return
	}
	end := len(v.lines)
	for end > v.cursor+1 && v.lines[end-1] == "" {
		end--
	}
	s.baseline = baseline{lines: slices.Clone(v.lines[v.top:end]), cursor: v.cursor - v.top}
	// The history keeps the start of a line that is still partly on the screen.
	s.history.text = s.history.text[bytes.LastIndexByte(s.history.text, '\n')+1:]
	s.history.count = 0
	s.lastView = nil
}

// Typed notes bytes that were sent to the program, so that their echo can be known.
func (s *Screen) Typed(input string) {
	if !s.emulator.IsAltScreen() {
		s.baseline.typed = append(s.baseline.typed, input...)
	}
}

func (s *Screen) view() view {
	s.drawTo(len(s.undrawn))
	if s.lastView != nil {
		return *s.lastView
	}
	var all lines
	if !s.emulator.IsAltScreen() {
		all = s.history
		all.text = slices.Clip(all.text)
		all.blanks = slices.Clone(all.blanks)
	}
	v := view{top: all.count}
	for y := range s.options.Rows {
		if y == s.emulator.CursorPosition().Y {
			v.cursor = all.count
		}
		all.addRow(s.row(y), s.options.Columns)
	}
	all.endLine()
	v.lines = strings.Split(string(all.text), "\n")
	s.lastView = &v
	return v
}

// changes returns the lines from the first that differs, less the cursor's old line if it only echoed the input.
func (b *baseline) changes(now []string, echoed bool) []string {
	first := 0
	for first < min(len(b.lines), len(now)) && (now[first] == b.lines[first] || echoed && first == b.cursor) {
		first++
	}
	if echoed && first < b.cursor {
		return slices.Concat(now[first:b.cursor], now[b.cursor+1:])
	}
	return now[first:]
}

// isEchoed reports whether the cursor's old line has gained just the input.
// Blanks do not count, since a prompt's last ones are not kept and a tab becomes several.
func (b *baseline) isEchoed(now []string) bool {
	if b.cursor >= min(len(b.lines), len(now)) {
		return false
	}
	before := withoutBlanks(ansi.Strip(b.lines[b.cursor]))
	after := withoutBlanks(ansi.Strip(now[b.cursor]))
	return before != after && (isInsertion(before, after, echo(b.typed, true)) || isInsertion(before, after, echo(b.typed, false)))
}

func withoutBlanks(text string) string { return strings.Join(strings.Fields(text), "") }

// isInsertion reports whether after is before with text put in at one place.
func isInsertion(before, after, text string) bool {
	if len(after) != len(before)+len(text) {
		return false
	}
	start, end := 0, 0
	for start < len(before) && before[start] == after[start] {
		start++
	}
	for end < len(before) && before[len(before)-1-end] == after[len(after)-1-end] {
		end++
	}
	// Any place will do that has only shared text on both sides.
	earliest := len(before) - end
	return earliest <= start && strings.Contains(after[earliest:start+len(text)], text)
}

// echo returns what typing shows on its first line. The kernel shows a control
// character as "^C", and a line editor shows nothing.
func echo(typed []byte, carets bool) string {
	var kept []byte
	for _, character := range typed {
		if character == '\r' || character == '\n' {
			break
		}
		if character == ansi.DEL {
			_, size := utf8.DecodeLastRune(kept)
			kept = kept[:len(kept)-size]
		} else {
			kept = append(kept, character)
		}
	}
	if !carets {
		return withoutBlanks(strings.Map(func(r rune) rune { return max(r, ' ') }, ansi.Strip(string(kept))))
	}
	var shown strings.Builder
	for _, character := range kept {
		switch {
		case character == ansi.EOT:
		case isControl(character) && character != '\t':
			shown.WriteString("^" + string(rune(character+'@')))
		default:
			shown.WriteByte(character)
		}
	}
	return withoutBlanks(shown.String())
}
