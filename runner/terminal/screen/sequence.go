package screen

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// largestParameter is more than any count that a screen can use or any mode that the emulator knows.
const largestParameter = 9999

func (s *Screen) control(character byte) {
	s.modes.lastPrinted = ""
	switch character {
	case '\t':
		s.emulate("\t")
	case '\b', '\r':
		s.modes.wrapPending = false
		s.emulate(string(rune(character)))
	case '\n', '\v', '\f':
		s.modes.wrapPending = false
		s.scroll("\n")
	}
}

// sequence acts on an escape sequence. Each case says how the emulator differs from xterm.
func (s *Screen) sequence(sequence string) {
	switch body := sequence[1:]; {
	case isStyle(sequence):
		s.style(sequence)
	case strings.HasPrefix(body, "["):
		s.controlSequence(body[1:])
	case body == "]10;?" || body == "]11;?" || body == "]12;?":
		s.ask(sequence + "\a")
	case body == "D" || body == "M" || body == "8":
		s.modes.wrapPending = false
		s.scroll(sequence)
	case body == "E": // NEL is missing
		s.modes.wrapPending = false
		s.scroll("\r" + index)
	case body == "c":
		s.modes = modes{}
		s.emulate(fullReset)
	case body == "7" || body == "(B":
		s.emulate(sequence)
	case body == "H" || len(body) == 2 && body[0] == '(' && body[1] >= '0': // tab stops and character sets
		s.modes.unusual = true
		s.emulate(sequence)
	}
}

// isStyle reports whether a whole sequence is SGR.
func isStyle(sequence string) bool {
	parameters, found := strings.CutPrefix(sequence, "\x1b[")
	return found && strings.TrimLeft(parameters, "0123456789:;") == "m"
}

func (s *Screen) style(sequence string) {
	if s.options.Color {
		s.emulate(sequence)
	}
}

// controlSequence acts on what follows "ESC [".
func (s *Screen) controlSequence(body string) {
	name, numbers := parseControlSequence(body)
	count := max(1, numbers[0])
	if len(name) == 1 && strings.ContainsAny(name, "@ABCDEFGHJLMPXZ`adefru") {
		s.modes.wrapPending = false
	}
	switch name {
	case "@", "A", "B", "C", "D", "E", "F", "G", "I", "T", "X", "Z", "`", "a", "d", "e": // a count of 0 means 1
		s.emulate(fmt.Sprintf("\x1b[%d%s", count, name))
	case "H", "f":
		s.emulate(fmt.Sprintf("\x1b[%d;%dH", numbers[0], numbers[1]))
	case "S":
		s.scroll(fmt.Sprintf("\x1b[%dS", count))
	case "L", "M": // a deleted line is not one that scrolled off
		s.emulate(fmt.Sprintf("\x1b[%d%s", count, name))
		s.emulator.ClearScrollback()
	case "J":
		s.eraseInDisplay(numbers[0])
	case "K":
		// After a full row, as "grep --color" may print, there is nothing to the right to erase.
		if numbers[0] != 0 || !s.modes.wrapPending {
			s.modes.wrapPending = false
			s.emulate(fmt.Sprintf("\x1b[%dK", numbers[0]))
		}
	case "P":
		s.deleteCharacters(count)
	case "b":
		s.print(strings.Repeat(s.modes.lastPrinted, count))
	case "g":
		s.modes.unusual = true
		s.emulate(fmt.Sprintf("\x1b[%dg", numbers[0]))
	case "r": // a margin beyond the screen makes it panic
		s.setMargins(count, limit(numbers[1], s.options.Rows))
	case "s":
		s.emulate(fmt.Sprintf("\x1b[%d;%ds", count, limit(numbers[1], s.options.Columns)))
	case "u": // missing
		s.emulate(ansi.RestoreCursor)
	case "h", "l", "?h", "?l":
		for _, mode := range numbers {
			s.setMode(name[:len(name)-1]+strconv.Itoa(mode), strings.HasSuffix(name, "h"))
		}
	default:
		s.answer(name, numbers[0])
	}
}

// parseControlSequence splits "?1;7h" into the name "?h" and at least two numbers. A missing number is 0.
func parseControlSequence(body string) (name string, numbers []int) {
	rest := strings.TrimLeft(body, "<=>?")
	suffix := strings.TrimLeft(rest, "0123456789:;")
	for field := range strings.SplitSeq(rest[:len(rest)-len(suffix)], ";") {
		number, _ := strconv.Atoi(field)
		numbers = append(numbers, min(number, largestParameter))
	}
	return body[:len(body)-len(rest)] + suffix, append(numbers, 0)
}

// limit returns a margin that is within size, where 0 means all of it.
func limit(margin, size int) int {
	if margin == 0 {
		return size
	}
	return min(margin, size)
}

func (s *Screen) setMargins(top, bottom int) {
	if top < bottom && !s.emulator.IsAltScreen() {
		s.modes.topMargin = top > 1
		s.modes.unusual = s.modes.unusual || top > 1 || bottom < s.options.Rows
	}
	s.emulate(fmt.Sprintf("\x1b[%d;%dr", top, bottom))
}

func (s *Screen) setMode(mode string, on bool) {
	final := "l"
	if on {
		final = "h"
	}
	switch mode {
	case "4": // missing
		s.modes.insert = on
	case "?7":
		s.modes.noWrap = !on
	case "?1":
		s.modes.applicationCursorKeys = on
	case "?47": // missing
		s.setMode("?1047", on)
	case "?1047", "?1048", "?1049":
		s.usedAlternate = true
		s.modes.wrapPending = false
		s.emulate("\x1b[" + mode + final)
	case "20", "?6", "?69":
		s.modes.unusual = s.modes.unusual || on
		s.emulate("\x1b[" + mode + final)
	}
}

func (s *Screen) eraseInDisplay(part int) {
	switch part {
	case 0:
		s.emulate("\x1b[J")
	case 1: // it erases past the cursor
		for y := range s.emulator.CursorPosition().Y {
			for x := range s.options.Columns {
				s.emulator.SetCell(x, y, nil)
			}
		}
		s.emulate("\x1b[1K")
	case 2: // it keeps the erased rows as scrollback, and its 3 is xterm's 2 and 3 together
		s.emulate("\x1b[3J")
	case 3:
		s.history = lines{}
	}
}

// deleteCharacters is the sequence DCH, in which the emulator blanks the wide characters that it moves.
func (s *Screen) deleteCharacters(count int) {
	cursor := s.emulator.CursorPosition()
	count = min(count, s.options.Columns-cursor.X)
	s.emulate(fmt.Sprintf("\x1b[%dX", count))
	for x := cursor.X; x < s.options.Columns; x++ {
		moved := cmp.Or(s.emulator.CellAt(x+count, cursor.Y), &uv.EmptyCell)
		*s.emulator.CellAt(x, cursor.Y) = *moved
	}
}

func (s *Screen) answer(name string, number int) {
	switch query := fmt.Sprint(number, name); {
	case query == "5n": // its answer has a stray "?"
		s.replies = append(s.replies, "\x1b[0n"...)
	case query == "18t": // missing
		s.replies = fmt.Appendf(s.replies, "\x1b[8;%d;%dt", s.options.Rows, s.options.Columns)
	case name == "c" || name == "n" || name == "$p":
		s.ask("\x1b[" + query)
	case name == ">c" || name == "?n" || name == "?$p":
		s.ask(fmt.Sprint("\x1b[", name[:1], number, name[1:]))
	}
}
