package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"shout/runner/shell"
)

// Console joins a running shell to the user's own terminal. The shell's session can only have a
// terminal that no other session has, so its commands get a pseudo-terminal, and the bytes are passed on.
type Console struct {
	loan    *shell.Loan
	session shell.Session
	device  *device
	// background is the session's streams, if they are not the device. Its jobs write to them.
	background shell.Streams
	unhandled  string
	// size is what the device had before.
	size unix.Winsize

	keyboard int
	display  *os.File
	// typed is what the user has typed and nothing has taken yet.
	typed []byte
	// interrupter is nil between commands.
	interrupter *interrupter
	started     time.Time
}

// OpenConsole takes over a session until Close. keyboard must be in raw mode, and the caller restores its modes afterwards.
func OpenConsole(ctx context.Context, session shell.Session, keyboard, display *os.File) (*Console, error) {
	c := &Console{session: session, keyboard: int(keyboard.Fd()), display: display}
	if err := neverWait(c.keyboard); err != nil {
		return nil, err
	}
	var err error
	c.loan, err = shell.Lend(ctx, session)
	if err != nil {
		return nil, err
	}
	traps := shell.Spec{Command: c.loan.Spec().Command}
	if own, ok := c.loan.Streams().(*streams); ok {
		own.Drain()
		c.device = own.device
		c.unhandled = own.unhandled
	} else {
		if err := c.openDevice(); err != nil {
			return nil, fmt.Errorf("cannot open a terminal: %w", err)
		}
		trapInterrupts(&traps, c.device.path, c.unhandled)
	}
	c.size = c.device.size
	if err := c.loan.UseTerminal(ctx, c.device.path, traps.Prelude, traps.BeforeEach); err != nil {
		c.Close(ctx)
		return nil, err
	}
	return c, nil
}

// neverWait makes a read return at once. O_NONBLOCK would do that to every program that shares the terminal.
func neverWait(terminal int) error {
	modes, err := unix.IoctlGetTermios(terminal, getModes)
	if err != nil {
		return err
	}
	modes.Lflag &^= unix.ICANON
	modes.Cc[unix.VMIN] = 0
	modes.Cc[unix.VTIME] = 0
	return unix.IoctlSetTermios(terminal, setModes, modes)
}

func (c *Console) openDevice() error {
	scratch, err := c.loan.Spec().Pool.Scratch()
	if err != nil {
		return err
	}
	c.unhandled = scratch + "unhandled"
	c.background = c.loan.Streams()
	c.device, err = openDevice(80, 24)
	return err
}

// Spec returns what the shell was started with.
func (c *Console) Spec() shell.Spec { return c.loan.Spec() }

// Variables returns those of the named variables that the shell has.
func (c *Console) Variables(ctx context.Context, names ...string) map[string]string {
	return c.loan.Read(ctx, names...)
}

// Resize gives the commands' terminal the size of the user's, and returns that. Any goroutine may call it.
func (c *Console) Resize() (columns, rows int) {
	size, err := unix.IoctlGetWinsize(c.keyboard, unix.TIOCGWINSZ)
	if err != nil || size.Col == 0 || size.Row == 0 {
		size = &c.size
	}
	_ = unix.IoctlSetWinsize(c.device.master, unix.TIOCSWINSZ, size) // programs then keep the old size
	return int(size.Col), int(size.Row)
}

// NextByte waits for the user to type, and meanwhile shows what jobs print. It returns io.EOF if the shell ends.
func (c *Console) NextByte(ctx context.Context) (byte, error) {
	for len(c.typed) == 0 {
		if !c.session.Alive() {
			return 0, io.EOF
		}
		if err := c.loan.Wait(ctx, relay{c}); err != nil {
			return 0, err
		}
	}
	next := c.typed[0]
	c.typed = c.typed[1:]
	return next, nil
}

// Run runs a command, with the user's keys as its input. What it leaves unread is there for NextByte.
func (c *Console) Run(ctx context.Context, code string) shell.Outcome {
	columns, rows := c.Resize()
	c.device.size = unix.Winsize{Col: uint16(columns), Row: uint16(rows)}
	if err := c.device.reset(); err != nil {
		return shell.Outcome{Err: fmt.Errorf("cannot reset the terminal: %w", err)}
	}
	c.interrupter = newInterrupter(c.loan.ShellPID(), c.device, c.unhandled)
	c.started = time.Now()
	outcome := c.loan.Run(ctx, code, relay{c})
	c.interrupter.finish()
	c.interrupter = nil
	outcome.Err = errors.Join(outcome.Err, c.show())
	c.takeBackInput()
	return outcome
}

// takeBackInput puts the input that no program has read before what was typed since.
func (c *Console) takeBackInput() {
	if err := neverWait(c.device.slave); err != nil {
		return
	}
	unread := make([]byte, longestLine+1)
	n, _ := unix.Read(c.device.slave, unread)
	c.typed = append(unread[:max(n, 0)], c.typed...)
}

// Close gives the session back, as the user has left it.
func (c *Console) Close(ctx context.Context) {
	c.device.size = c.size
	if c.background == nil {
		c.loan.Return(ctx, ":", func() {})
		return
	}
	// bash's trap for Ctrl-c may have left the terminal as its standard input.
	c.loan.Return(ctx, "trap - INT QUIT; exec </dev/null", c.device.close)
}

// show passes on what programs have printed.
func (c *Console) show() (err error) {
	c.device.read(func(output []byte) {
		if err == nil {
			_, err = c.display.Write(output)
		}
	})
	return err
}

// relay is the shell.Pumper of a Console.
type relay struct{ console *Console }

// typeAheadDelay is how long keys that were typed before a command wait for it. A short
// command has ended by then, so pasted lines are not echoed both by its terminal and at the prompt.
const typeAheadDelay = 50 * time.Millisecond

func (r relay) Watch(fds []unix.PollFd) (all []unix.PollFd, within time.Duration) {
	c := r.console
	if c.background != nil {
		fds, _ = c.background.Watch(fds)
	}
	if c.interrupter != nil && len(c.typed) > 0 {
		within = typeAheadDelay
	}
	return append(fds, unix.PollFd{Fd: int32(c.keyboard), Events: unix.POLLIN}, unix.PollFd{Fd: int32(c.device.master), Events: unix.POLLIN}), within
}

func (r relay) Pump() error {
	c := r.console
	if c.background != nil {
		c.background.Drain()
	}
	if err := c.show(); err != nil {
		return err
	}
	var buffer [4096]byte
	n, _ := unix.Read(c.keyboard, buffer[:])
	if n <= 0 {
		// A terminal that has gone also reads as empty.
		if _, err := unix.IoctlGetTermios(c.keyboard, getModes); err != nil {
			return fmt.Errorf("cannot read the terminal: %w", err)
		}
	}
	c.typed = append(c.typed, buffer[:max(n, 0)]...)
	if c.interrupter == nil || n <= 0 && time.Since(c.started) < typeAheadDelay {
		return nil
	}
	return c.send()
}

// send passes the user's keys to the command, as far as its terminal takes them.
func (c *Console) send() error {
	modes := c.device.modes()
	for i := len(c.typed) - 1; i >= 0; i-- {
		key := c.typed[i]
		signal := signalOf(&modes, string([]byte{key}))
		if !slices.Contains(keyboardSignals, signal) {
			continue
		}
		// As on any terminal, the key discards what was typed before it.
		c.typed = c.typed[i:]
		signalled, err := c.interrupter.interrupt(signal, c.device.foreground())
		if err == nil {
			err = discardInput(c.device.slave)
		}
		if err == nil && signalled {
			c.typed = c.typed[1:]
			_, err = c.display.Write(caretNotation(key))
		}
		if err != nil {
			return err
		}
		break
	}
	if len(c.typed) == 0 {
		return nil
	}
	var err error
	c.typed, err = c.device.write(c.typed)
	return err
}
