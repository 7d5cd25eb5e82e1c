package prompt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/term"

	"shout/runner/terminal"
)

const (
	ctrlC = 0x03
	ctrlE = 0x05
)

// longestLine is where the library starts to drop what is typed. What is left may be another command altogether.
const longestLine = 4096

// errAbandoned is for a line that Ctrl-C ended, or that is too long.
var errAbandoned = errors.New("the line was abandoned")

// editor reads the user's commands.
type editor struct {
	console *terminal.Console
	history history
	// variables are the shell's, as the last command left them.
	variables map[string]string
	// line is the library's editor, while a line is being read.
	line atomic.Pointer[term.Terminal]
}

// readLine returns io.EOF for Ctrl-D on an empty line.
func (e *editor) readLine(ctx context.Context, label string) (string, error) {
	// The library cannot drop a line that is half typed, so each gets a new editor.
	line := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{&keyReader{ctx: ctx, console: e.console}, os.Stdout}, label)
	line.History = &e.history
	line.AutoCompleteCallback = func(text string, pos int, key rune) (string, int, bool) {
		if key != '\t' {
			return "", 0, false
		}
		added, choices := e.complete(text[:pos])
		if added == "" && len(choices) > 1 {
			columns, _ := e.console.Resize()
			_, _ = io.WriteString(line, listChoices(choices, columns)) // the next read meets the same failure
		}
		return text[:pos] + added + text[pos:], pos + len(added), true
	}
	_ = line.SetSize(e.console.Resize()) // nothing is drawn yet
	e.line.Store(line)
	defer e.line.Store(nil)

	text, err := line.ReadLine()
	switch {
	case errors.Is(err, errAbandoned):
		show("^C\n")
	case errors.Is(err, term.ErrPasteIndicator):
		err = nil
	case err != nil:
		show("\n")
	case utf8.RuneCountInString(text) == longestLine:
		show(fmt.Sprintf("not run: a line must have fewer than %d characters\n", longestLine))
		err = errAbandoned
	}
	return e.history.original(text), err
}

// keyReader gives one byte at a time, so that what follows Enter is left for the command.
// The library takes Ctrl-C for the end of input, so that becomes a move to the line's end, and then errAbandoned.
type keyReader struct {
	ctx       context.Context
	console   *terminal.Console
	abandoned bool
}

func (r *keyReader) Read(buffer []byte) (int, error) {
	if r.abandoned {
		return 0, errAbandoned
	}
	key, err := r.console.NextByte(r.ctx)
	if err != nil {
		return 0, err
	}
	if key == ctrlC {
		r.abandoned = true
		key = ctrlE
	}
	return copy(buffer, []byte{key}), nil
}

// history holds whole commands, oldest first. The library's own would hold their lines one by one.
type history struct{ commands []string }

func (h *history) add(command string) {
	if command != "" && (len(h.commands) == 0 || h.commands[len(h.commands)-1] != command) {
		h.commands = append(h.commands, command)
	}
}

// Add ignores the lines that the library offers.
func (*history) Add(string) {}

func (h *history) Len() int { return len(h.commands) }

// At returns a command as it is edited. 0 is the newest.
func (h *history) At(age int) string { return picture(h.commands[len(h.commands)-1-age]) }

// original returns the command that an edited line stands for.
func (h *history) original(line string) string {
	for _, command := range h.commands {
		if picture(command) == line {
			return command
		}
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == newlinePicture:
			return '\n'
		case r > controlPictures && r < controlPictures+' ':
			return r - controlPictures
		}
		return r
	}, line)
}

const (
	newlinePicture  = '↵'
	controlPictures = '␀' // Unicode has one for each control character, in their order
)

// picture makes text safe to show on one line.
func picture(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n':
			return newlinePicture
		case r < ' ':
			return controlPictures + r
		case r >= 0x7f && r < 0xa0:
			return '\uFFFD'
		}
		return r
	}, text)
}
