// Package screen lets the interactive commands read single keys, and leaves the terminal as it found it.
//
// The terminal never enters raw mode. Ctrl-C stays a signal and output needs no translation,
// so a run behaves on these screens as it does anywhere else.
package screen

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"sync"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

const (
	stdin  = 0
	stdout = 1

	escape    = 0x1b
	endOfFile = 0x04 // Ctrl-D
)

// Width returns nil unless stdout is a terminal that can be drawn on.
func Width() func() int {
	if !term.IsTerminal(stdout) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return func() int {
		if width, _, err := term.GetSize(stdout); err == nil && width > 0 {
			return width
		}
		return 80
	}
}

// Terminal is the user's terminal while it gives each key at once, without echo.
type Terminal struct {
	usual   unix.Termios
	resumed chan os.Signal

	mu sync.Mutex
	// taken is false after Close, and while another program has the terminal.
	taken bool
	// menu is the line of choices that is showing, if any.
	menu string
}

// Open takes the terminal until Close. It returns nil unless both standard
// input and output are a terminal, and shout is in its foreground.
func Open() *Terminal {
	usual, err := unix.IoctlGetTermios(stdin, getModes)
	if err != nil || !term.IsTerminal(stdout) || inBackground() {
		return nil
	}
	t := &Terminal{usual: *usual, resumed: make(chan os.Signal, 1)}
	t.take(true)
	signal.Notify(t.resumed, unix.SIGCONT)
	go func() {
		for range t.resumed {
			t.resume()
		}
	}()
	return t
}

// resume follows Ctrl-Z and "fg", when the user's shell has set its own modes and printed over the menu.
func (t *Terminal) resume() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.taken && !inBackground() {
		t.setModes()
		_, _ = os.Stdout.WriteString(t.menu) // the next write will fail too, and be reported
	}
}

// Close restores the terminal. Keys that were not read are dropped, so that the user's shell does not get them.
func (t *Terminal) Close() {
	signal.Stop(t.resumed)
	close(t.resumed)
	t.take(false)
}

func inBackground() bool {
	group, err := unix.IoctlGetInt(stdin, unix.TIOCGPGRP)
	return err == nil && int32(group) != int32(unix.Getpgrp())
}

func (t *Terminal) take(taken bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.taken = taken
	t.setModes()
}

// setModes also drops the keys that are waiting.
func (t *Terminal) setModes() {
	if inBackground() {
		return // the system would stop the process for it
	}
	modes := t.usual
	if t.taken {
		modes.Lflag &^= unix.ICANON | unix.ECHO
		modes.Cc[unix.VMIN] = 1
		modes.Cc[unix.VTIME] = 0
	}
	_ = unix.IoctlSetTermios(stdin, setModesAndFlush, &modes) // it fails only once the terminal is gone
}

// DropKeys forgets the keys that were pressed and not yet read.
func (t *Terminal) DropKeys() { t.take(true) }

// Run lends the terminal, in its usual modes, to a program.
func (t *Terminal) Run(cmd *exec.Cmd) error {
	t.take(false)
	defer t.take(true)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

// Key waits for a key. Its error is io.EOF for Ctrl-D and for a terminal that is gone, or that of ctx.
// Nothing reads the terminal between calls.
func (t *Terminal) Key(ctx context.Context) (byte, error) {
	cancelled, cancel, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer cancelled.Close() //nolint:errcheck // it carries nothing
	defer cancel.Close()    //nolint:errcheck // likewise
	stop := context.AfterFunc(ctx, func() { _ = cancel.Close() })
	defer stop()
	for {
		// On macOS, poll does not work on a terminal.
		var ready unix.FdSet
		ready.Set(stdin)
		ready.Set(int(cancelled.Fd()))
		_, err := unix.Select(int(cancelled.Fd())+1, &ready, nil, nil, nil)
		switch {
		case ctx.Err() != nil:
			return 0, ctx.Err()
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return 0, err
		}
		key := make([]byte, 1)
		_, err = os.Stdin.Read(key)
		if err != nil || key[0] == endOfFile {
			return 0, io.EOF
		}
		if key[0] != escape {
			return key[0], nil
		}
		// The letter that ends the sequence of an arrow or of Alt-a is not an answer.
		t.DropKeys()
	}
}
