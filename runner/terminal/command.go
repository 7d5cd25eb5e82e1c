package terminal

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"shout/parser/keys"
	"shout/runner/shell"
	"shout/runner/terminal/screen"
)

// Why a dialogue may be cut short.
var (
	ErrUnexpected = errors.New("the program is waiting for input, but it does not show what the transcript expects, so nothing more was typed")
	ErrNoInput    = errors.New("the program is waiting for input, and the transcript has no more; add (type …) or (press …)")
	ErrLongLine   = fmt.Errorf("the input was not typed: the terminal would drop all but %d bytes of its line", longestLine)
)

// The pause before the next look at the program doubles from the one to the other while nothing happens.
const (
	shortestPause = 50 * time.Microsecond
	longestPause  = 20 * time.Millisecond
)

// command is one command's time on the terminal.
type command struct {
	device   *device
	screen   *screen.Screen
	observer observer
	dialogue keys.Dialogue
	pace     pace
	// interrupter is nil unless the dialogue may interrupt.
	interrupter *interrupter

	// frames holds the frame before each input that has been begun.
	frames []keys.Frame
	// verdict is whether the frame is the expected one, or nil if that has not been asked since it changed.
	verdict *bool
	// keys is the rest of the current input, and unsent the bytes that the terminal has not taken yet.
	keys   []keys.Key
	unsent []byte
	// replies holds answers to queries that would be echoed if they were sent now.
	replies []byte
	// lineLength is how many bytes have been typed into the kernel's line editor.
	lineLength int

	// printed counts bytes of output. The others count the lines and bytes in frames.
	printed, keptLines, keptBytes int

	nextLook time.Time
	pause    time.Duration
}

func newCommand(device *device, screen *screen.Screen, observer observer, dialogue keys.Dialogue) *command {
	c := &command{device: device, screen: screen, observer: observer, dialogue: dialogue, pace: newPace()}
	c.lookSoon()
	return c
}

func (c *command) lookSoon() {
	c.pause = shortestPause
	c.nextLook = time.Now().Add(c.pause)
}

// step does what is due: it reads, writes, or looks at the program.
func (c *command) step() error {
	if _, err := c.read(); err != nil {
		return err
	}
	if len(c.unsent) > 0 {
		c.nextLook = time.Now().Add(longestPause)
		return c.send("")
	}
	if time.Now().Before(c.nextLook) {
		return nil
	}
	c.pause = min(2*c.pause, longestPause)
	c.nextLook = time.Now().Add(c.pause)
	return c.look()
}

// read takes the program's output, and reports whether there was any.
func (c *command) read() (bool, error) {
	size := c.device.read(c.screen.Write)
	if size == 0 {
		return false, nil
	}
	c.printed += size
	c.verdict = nil
	c.pace.sawOutput()
	c.lookSoon()
	// After a prompt, the program has mostly begun to wait by the time that shout has woken.
	// Looking at once makes a dialogue a fifth faster.
	if !c.screen.EndsLine() {
		c.nextLook = time.Now()
	}

	lines, bytes := c.screen.Scrolled()
	switch {
	case max(c.printed, c.keptBytes+bytes) > shell.MaxOutput:
		return true, shell.ErrOverflow
	case c.keptLines+lines > MaxLines:
		return true, ErrTooManyLines
	}
	return true, nil
}

// look answers the program if it is waiting.
func (c *command) look() error {
	c.replies = append(c.replies, c.screen.Replies()...)
	key, hasKey := c.nextKey()
	if !hasKey && len(c.replies) == 0 && !c.pace.isQuiet() {
		return nil
	}
	seen := c.observer.observe()
	// What a waiting program printed last may not have been read before it was observed.
	printed, err := c.read()
	if printed {
		return err
	}
	c.pace.saw(seen)
	modes := c.device.modes()
	switch {
	case len(c.replies) > 0:
		return c.reply(&modes)
	case hasKey && c.pace.allows(key, &modes, len(c.keys) > 0) && c.isExpected():
		return c.typeKey(&modes)
	case c.pace.isStuck():
		return c.whyWaiting()
	}
	return nil
}

// reply sends the answers to queries. A script may ask first and turn echo off afterwards.
func (c *command) reply(modes *unix.Termios) error {
	if echoes(modes) && !c.pace.allows("", modes, true) {
		return nil
	}
	replies := string(c.replies)
	c.replies = nil
	return c.send(replies)
}

func (c *command) nextKey() (bytes string, found bool) {
	upcoming := c.keys
	if len(upcoming) == 0 && len(c.frames) < len(c.dialogue.Inputs) {
		upcoming = c.dialogue.Inputs[len(c.frames)].Keys
	}
	if len(upcoming) == 0 {
		return "", false
	}
	return upcoming[0].Bytes(c.screen.ApplicationCursorKeys()), true
}

// isExpected reports whether the screen shows what the next key answers.
func (c *command) isExpected() bool {
	if len(c.keys) > 0 || c.dialogue.Expects == nil {
		return true
	}
	if c.verdict == nil {
		c.verdict = new(c.dialogue.Expects(len(c.frames), c.screen.Frame().Text))
	}
	return *c.verdict
}

// whyWaiting says why nothing is typed for a program that is reading, or returns nil if something will be.
func (c *command) whyWaiting() error {
	if _, hasKey := c.nextKey(); !hasKey {
		return ErrNoInput
	}
	if !c.isExpected() {
		return ErrUnexpected
	}
	return nil
}

// typeKey sends the next key. Keys go one at a time, as from a person, because many programs take what one read returns for one key.
func (c *command) typeKey(modes *unix.Termios) error {
	if len(c.keys) == 0 {
		c.beginInput()
	}
	bytes, _ := c.nextKey()
	if readsLines(modes) && c.lineLength+len(bytes) > longestLine && !endsLine(modes, bytes) {
		return ErrLongLine
	}
	c.lineLength += len(bytes)
	if !readsLines(modes) || endsLine(modes, bytes) {
		c.lineLength = 0
	}
	c.keys = c.keys[1:]
	c.verdict = nil
	// A program that reads whole lines leaves the echo to the terminal. With that off, text like the input is its own output.
	if echoes(modes) || !readsLines(modes) {
		c.screen.Typed(bytes)
	}
	c.pace.sent(bytes)
	if c.lineLength > 0 && len(c.keys) > 0 && c.keys[0].Bytes(false) == "\r" {
		// The program sees nothing before the line ends, so Enter need not wait.
		c.unsent = append(c.unsent, bytes...)
		return c.typeKey(modes)
	}
	if signal := signalOf(modes, bytes); c.interrupter != nil && slices.Contains(keyboardSignals, signal) {
		return c.interrupt(signal, bytes, modes)
	}
	return c.send(bytes)
}

// beginInput ends the current frame, and takes the keys that answer it.
func (c *command) beginInput() {
	i := len(c.frames)
	c.keepFrame()
	c.screen.Cut()
	c.keys = c.dialogue.Inputs[i].Keys
	if c.dialogue.Answer != nil {
		c.keys = c.dialogue.Answer(i, c.frames[i].Text).Keys
	}
}

func (c *command) interrupt(signal unix.Signal, key string, modes *unix.Termios) error {
	signalled, err := c.interrupter.interrupt(signal, c.device.foreground())
	if err != nil {
		return fmt.Errorf("cannot interrupt the command: %w", err)
	}
	if !signalled {
		return c.send(key)
	}
	// The key is not sent, so the rest of what the terminal would do for it is done here.
	if echoes(modes) {
		c.screen.Write(caretNotation(key[0]))
	}
	return errors.Join(discardInput(c.device.slave), c.send(""))
}

// endsLine reports whether a key leaves the kernel's line editor empty.
func endsLine(modes *unix.Termios, key string) bool {
	return key == "\r" || key == "\n" || isSignal(modes, key) ||
		len(key) == 1 && (key[0] == modes.Cc[unix.VEOF] || key[0] == modes.Cc[unix.VKILL])
}

func (c *command) send(bytes string) error {
	unsent, err := c.device.write(append(c.unsent, bytes...))
	if err != nil {
		return fmt.Errorf("cannot write to the terminal: %w", err)
	}
	c.unsent = unsent
	c.pace.restart()
	c.lookSoon()
	return nil
}

func (c *command) keepFrame() {
	frame := c.screen.Frame()
	c.frames = append(c.frames, frame)
	c.keptLines += strings.Count(frame.Text, "\n")
	c.keptBytes += len(frame.Text)
}

// end returns all the frames. cause is what cut the command short, if anything did; it is returned with what is known of the reason.
func (c *command) end(cause error) ([]keys.Frame, error) {
	defer c.screen.Release()
	if c.interrupter != nil {
		c.interrupter.finish()
	}
	_, err := c.read()
	if cause == nil {
		cause = err
	}
	if _, timedOut := errors.AsType[shell.TimeoutError](cause); timedOut {
		cause = c.explain(cause)
	}
	c.keepFrame()
	return c.frames, cause
}

func (c *command) explain(timeout error) error {
	_, hasKey := c.nextKey()
	seen := c.pace.seen
	why := c.whyWaiting()
	switch {
	case len(c.unsent) > 0 || len(c.keys) > 0 || len(c.frames) > 0 && c.device.hasUnreadInput():
		return fmt.Errorf("%w; the program did not read all of input %d", timeout, len(c.frames))
	case why != nil && seen.reading:
		return fmt.Errorf("%w; %w", timeout, why)
	case hasKey && why != nil:
		return fmt.Errorf("%w; the program never showed what the transcript expects before input %d", timeout, len(c.frames)+1)
	case hasKey:
		return fmt.Errorf("%w; the program never waited for input %d", timeout, len(c.frames)+1)
	case seen.hidden:
		return fmt.Errorf("%w; if the program is waiting for input, add (type …) or (press …)", timeout)
	}
	return timeout
}
