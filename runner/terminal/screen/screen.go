// Package screen turns what programs write to a terminal into the lines that a
// person would see, and cuts those into frames. It knows nothing of processes.
//
// The cells, the cursor and most sequences are charmbracelet/x/vt's. This package
// reads the output first, to add what that emulator lacks: see print and sequence.
package screen

import (
	"bytes"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// batch is how much output may wait to be drawn. Lines can only skip the emulator if many come together.
const batch = 64 << 10

// longestSequence is how much of an unfinished escape sequence is kept. No longer one changes the screen.
const longestSequence = 4 << 10

// Options describes a screen.
type Options struct {
	Columns, Rows int
	// Color keeps colours and other styles in the lines.
	Color bool
}

// Screen is a terminal's display, from a clear start.
type Screen struct {
	options  Options
	emulator *vt.Emulator
	modes    modes
	// undrawn is output that the emulator has not seen yet.
	undrawn []byte
	// replies holds the answers to the program's queries.
	replies []byte
	// history holds the lines that have scrolled off since the last frame.
	history lines
	// baseline is the normal screen as its last frame left it.
	baseline baseline
	// lastView is nil if the screen has changed since. Each input needs three views.
	lastView *view
	// usedAlternate is set once the alternate screen may have shown.
	usedAlternate bool
}

// modes is the part of the terminal's state that the emulator does not keep or does not show.
type modes struct {
	applicationCursorKeys bool
	insert                bool
	noWrap                bool
	// wrapPending is set when the last column was written, so that the next character starts a row.
	wrapPending bool
	// topMargin is set when rows that scroll do not leave by the top of the screen.
	topMargin bool
	// unusual is set for good by anything that makes plain text come out differently.
	unusual bool
	// lastPrinted is the character that the sequence REP repeats.
	lastPrinted string
}

// emulators holds used emulators: making one takes a millisecond, and resetting it a hundredth of that.
var emulators sync.Pool

// clearAlternate empties the alternate screen's scrollback, which nothing reads and fullReset leaves.
const clearAlternate = "\x1b[?1047h\x1b[3J"

// New returns a clear screen.
func New(options Options) *Screen {
	emulator, _ := emulators.Get().(*vt.Emulator)
	if emulator == nil || emulator.Width() != options.Columns || emulator.Height() != options.Rows {
		emulator = vt.NewEmulator(options.Columns, options.Rows)
	}
	s := &Screen{options: options, emulator: emulator}
	s.emulate(fullReset)
	return s
}

// Release ends the use of the screen.
func (s *Screen) Release() {
	if s.usedAlternate {
		s.emulate(clearAlternate)
	}
	emulators.Put(s.emulator)
	s.emulator = nil
}

// Write adds a program's output.
func (s *Screen) Write(output []byte) {
	s.undrawn = append(s.undrawn, output...)
	if len(s.undrawn) < batch {
		return
	}
	// The last character may go on in the next write, as an emoji of several parts does.
	end := bytes.LastIndexFunc(s.undrawn, func(r rune) bool { return r < utf8.RuneSelf })
	if end < len(s.undrawn)/2 {
		end = len(s.undrawn)
	}
	s.drawTo(end)
}

// Replies returns the answers to the queries that came since the last call.
func (s *Screen) Replies() []byte {
	s.drawTo(len(s.undrawn))
	replies := s.replies
	s.replies = nil
	return replies
}

// ApplicationCursorKeys reports whether the program has asked for the cursor keys' other codes.
func (s *Screen) ApplicationCursorKeys() bool {
	s.drawTo(len(s.undrawn))
	return s.modes.applicationCursorKeys
}

// EndsLine reports whether the output that is yet to be drawn ends with a newline, as a prompt seldom does.
func (s *Screen) EndsLine() bool { return bytes.HasSuffix(s.undrawn, []byte("\n")) }

// Scrolled returns how many lines and bytes have scrolled off since the last frame.
func (s *Screen) Scrolled() (lines, size int) { return s.history.count, len(s.history.text) }

// drawTo draws the undrawn output up to end, less an unfinished character or sequence.
func (s *Screen) drawTo(end int) {
	if end == 0 {
		return
	}
	s.lastView = nil
	rest := s.draw(string(s.undrawn[:end]))
	if len(rest) > longestSequence {
		rest = rest[:len("\x1b]")]
	}
	s.undrawn = append([]byte(rest), s.undrawn[end:]...)
}

// draw returns the end of output that is too little to draw.
func (s *Screen) draw(output string) string {
	// Lines that were too few to skip are not counted again.
	counted := len(output)
	for output != "" {
		token := nextToken(output)
		switch {
		case token == "":
			return output
		case token[0] == ansi.ESC:
			s.sequence(token)
		case isControl(token[0]):
			s.control(token[0])
		default:
			s.print(token)
		}
		output = output[len(token):]
		if token == "\n" && len(output) < counted {
			skipped, plain := s.skipPlainLines(output)
			counted = len(output) - plain
			output = output[skipped:]
		}
	}
	return ""
}

func isControl(b byte) bool { return b < ' ' || b == ansi.DEL }

// nextToken returns the control character, escape sequence or run of text that
// output starts with, or "" if that is unfinished.
func nextToken(output string) string {
	switch {
	case output[0] != ansi.ESC && isControl(output[0]):
		return output[:1]
	case output[0] != ansi.ESC:
		return leadingText(output)
	case len(output) > 1 && strings.ContainsAny(output[1:2], "]PX^_"):
		// The library ends a string at the byte 0x9c, which is also part of "✓" in a window's title.
		end := strings.IndexAny(output[1:], "\a\x18\x1a\x1b")
		if end < 0 {
			return ""
		}
		return output[:1+end]
	}
	token, _, _, state := ansi.DecodeSequence(output, ansi.NormalState, nil)
	if state != ansi.NormalState {
		return ""
	}
	return token
}

func leadingText(output string) string {
	for i := range len(output) {
		if isControl(output[i]) {
			return output[:i]
		}
	}
	for i := max(0, len(output)-utf8.UTFMax); i < len(output); i++ {
		if !utf8.FullRuneInString(output[i:]) {
			return output[:i]
		}
	}
	return output
}

// emulate passes text to the emulator. It must hold no query, or the emulator would block on its answer.
func (s *Screen) emulate(text string) {
	_, _ = s.emulator.WriteString(text) // fails only once closed
}

// ask passes the emulator a sequence that it may answer. It does so through an
// unbuffered pipe, so a NUL is sent after it to show where the answer ends.
func (s *Screen) ask(sequence string) {
	go func() {
		s.emulate(sequence)
		s.emulator.SendText("\x00")
	}()
	for answer := make([]byte, 64); ; {
		n, _ := s.emulator.Read(answer) // fails only once closed
		if n == 1 && answer[0] == 0 {
			return
		}
		s.replies = append(s.replies, answer[:n]...)
	}
}
