// Package terminal runs a shell on a pseudo-terminal. It shows each command's
// output as a screen, and types the command's inputs when its program waits for
// them. It knows nothing of transcripts, or of how a frame is matched.
package terminal

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"shout/runner/shell"
	"shout/runner/terminal/screen"
)

// MaxLines is the most lines that one command may print. A terminal is far slower
// than a pipe, so endless short lines would take long to reach shell.MaxOutput.
const MaxLines = 1_000_000

// ErrTooManyLines is the Err of a command that printed more than MaxLines.
var ErrTooManyLines = fmt.Errorf("stopped after printing more than the limit of %d lines on a terminal", MaxLines)

// Options describes a terminal. A size of 0 stands for 80 columns or 24 rows.
type Options struct {
	Columns, Rows int
	// Color keeps colours and other styles in the frames.
	Color bool
}

// Start starts a shell whose commands run on such a terminal.
func (o Options) Start(spec shell.Spec) (shell.Session, error) {
	options := screen.Options{Columns: cmp.Or(o.Columns, 80), Rows: cmp.Or(o.Rows, 24), Color: o.Color}
	scratch, err := spec.Pool.Scratch()
	if err != nil {
		return nil, err
	}
	device, err := openDevice(options.Columns, options.Rows)
	if err != nil {
		return nil, fmt.Errorf("cannot open a terminal: %w", err)
	}
	s := &streams{options: options, device: device, unhandled: scratch + "unhandled", trapList: scratch + "traps"}
	restoreTraps(&spec, device.path, s.unhandled, s.trapList)
	trapInterrupts(&spec, device.path, s.unhandled)
	return shell.StartOn(spec, s)
}

// streams is the shell.Streams of a terminal.
type streams struct {
	options    screen.Options
	device     *device
	background shell.Tail
	// unhandled is the path of the interrupter's file.
	unhandled string
	// trapList is the path of the file that asks the shell to restore its traps.
	trapList string
	// command is nil between commands.
	command *command
}

func (s *streams) Files() (stdio [3]int, controlling bool) {
	return [3]int{s.device.slave, s.device.slave, s.device.slave}, true
}

func (s *streams) Begin(shellPID int, request shell.Request) error {
	if err := s.device.reset(); err != nil {
		return fmt.Errorf("cannot reset the terminal: %w", err)
	}
	s.Drain()
	s.command = newCommand(s.device, screen.New(s.options), newObserver(shellPID, s.device), request.Dialogue)
	if mayInterrupt(request.Dialogue) {
		s.command.interrupter = newInterrupter(shellPID, s.device, s.unhandled)
		if err := os.WriteFile(s.trapList, nil, 0o600); err != nil {
			return fmt.Errorf("cannot prepare for an interrupt: %w", err)
		}
	}
	return nil
}

func (s *streams) Watch(fds []unix.PollFd) (all []unix.PollFd, within time.Duration) {
	master := unix.PollFd{Fd: int32(s.device.master), Events: unix.POLLIN}
	if s.command == nil {
		return append(fds, master), 0
	}
	if len(s.command.unsent) > 0 {
		master.Events |= unix.POLLOUT
	}
	return append(fds, master), max(time.Until(s.command.nextLook), time.Microsecond)
}

func (s *streams) Pump() error {
	if s.command == nil {
		s.Drain()
		return nil
	}
	return s.command.step()
}

func (s *streams) End(outcome *shell.Outcome) {
	if s.command == nil {
		return
	}
	outcome.Frames, outcome.Err = s.command.end(outcome.Err)
	if s.command.interrupter != nil {
		_ = os.Remove(s.trapList) // if it stays, later commands are only slower
	}
	s.command = nil
	var output strings.Builder
	for _, frame := range outcome.Frames {
		output.WriteString(frame.Text)
	}
	outcome.Output = output.String()
}

func (s *streams) Drain() {
	s.device.read(func(output []byte) {
		s.background.Add(strings.ReplaceAll(string(output), "\r\n", "\n"))
	})
}

// Renew gives no new files, because a session cannot change its controlling terminal.
func (*streams) Renew() (paths []string, err error) { return nil, nil }

func (s *streams) Close() (background string) {
	s.device.close()
	return s.background.String()
}
