package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// cramSkipStatus is the status with which a cram file asks to be skipped.
const cramSkipStatus = 80

// cramSession is driven exactly as cram drives a shell: the whole script goes
// down standard input, with a line that echoes a marker before each command.
// Existing cram files depend on what follows from that, such as the line
// numbers in the shell's messages, and commands that read the script.
type cramSession struct {
	process *process
	ending  Ending
	input   *os.File
	pipe    int
	marker  []byte
	output  buffer

	script  []string
	next    int // index of the command that the next request is for
	reached int // index in the last marker
	// ended is set once all output is read, and stopped if a command was cut short.
	ended, stopped bool
}

// Ending is how a cram file ends, on which two of cram's verdicts turn.
type Ending struct {
	// Optional is the index of a command that passes unrun if the one before it ends the shell, or -1.
	Optional int
	// RefusesLateOutput is set if output after the last command has no place to go, as when prose follows it.
	RefusesLateOutput bool
}

// Piped returns a Starter that pipes the whole script to the shell, as cram does. Its sessions take
// the commands of Spec.Script in order, and no others. Nothing runs before the first request.
func Piped(ending Ending) Starter {
	return func(spec Spec) (Session, error) {
		s := &cramSession{ending: ending, marker: fmt.Appendf(nil, "CRAM%d", rand.Uint64()), script: slices.Collect(spec.Script), reached: -1}
		if err := s.start(spec); err != nil {
			return nil, fmt.Errorf("cannot start the shell: %w", err)
		}
		return s, nil
	}
}

func (s *cramSession) start(spec Spec) error {
	stdin, input, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdin.Close() //nolint:errcheck // a read end loses nothing
	pipe, stdout, err := newPipe()
	if err != nil {
		_ = input.Close()
		return err
	}
	defer closeAll(stdout)
	err = unix.SetNonblock(pipe, true)
	if err == nil {
		s.process, err = startProcess(spec, []string{"-"}, []uintptr{stdin.Fd(), uintptr(stdout), uintptr(stdout)}, false)
	}
	if err != nil {
		_ = input.Close()
		closeAll(pipe)
		return err
	}
	s.input = input
	s.pipe = pipe
	return nil
}

func (s *cramSession) feed() {
	var text strings.Builder
	for i, code := range s.script {
		fmt.Fprintf(&text, "echo %s %d $?\n%s\n", s.marker, i, code)
	}
	fmt.Fprintf(&text, "echo %s %d $?\n", s.marker, len(s.script))
	_, _ = s.input.WriteString(text.String()) // the shell may exit before it has read it all
	_ = s.input.Close()
}

func (s *cramSession) Alive() bool {
	if s.ended {
		return !s.stopped && s.next == s.ending.Optional && s.reached == s.next-1
	}
	return !s.stopped && s.next >= s.reached
}

// errNotInScript is the Err of a request for anything but the script's next command.
var errNotInScript = errors.New("a cram file's shell runs only the file's own commands, in order")

func (s *cramSession) Run(ctx context.Context, request Request) Outcome {
	asksMore := len(request.Assign) > 0 || len(request.Read) > 0 || request.Status != nil || request.KeepStatus
	if s.next >= len(s.script) || request.Code != s.script[s.next] || asksMore {
		return Outcome{Err: errNotInScript}
	}
	defer context.AfterFunc(ctx, s.process.wake)()
	if s.next == 0 {
		go s.feed()
	}
	s.next++
	clock := startTimer(request.Timeout)
	text, status, err := s.readCommand(ctx, clock)
	if err != nil {
		s.stopped = true
		s.process.endAll(func() {})
	}
	return Outcome{Output: string(text), Status: status, Duration: time.Since(clock.start), Err: err}
}

// readCommand returns the output and status of the command before s.next.
func (s *cramSession) readCommand(ctx context.Context, clock timer) (text []byte, status int, err error) {
	for s.reached < s.next && !s.ended && err == nil {
		var before []byte
		before, status, err = s.readMarker(ctx, clock)
		text = append(text, before...)
	}
	if s.next < len(s.script) || s.ended || err != nil {
		return text, status, err
	}
	// What an EXIT trap or a job prints afterwards lands on the last command.
	after, _, err := s.readMarker(ctx, clock)
	// cram puts it after the status and the prose, on a line of its own.
	fits := !s.ending.RefusesLateOutput && status == 0 && (len(text) == 0 || text[len(text)-1] == '\n')
	if len(after) > 0 && !fits && err == nil {
		err = errors.New("something printed after the file's last command had ended")
	}
	return append(text, after...), status, err
}

// readMarker returns the output up to the next marker, and the status in it. At
// the end of the output it returns the rest, less the last byte, which cram drops.
func (s *cramSession) readMarker(ctx context.Context, clock timer) (before []byte, status int, err error) {
	var (
		searched         int
		atEnd, lingering bool
	)
	for {
		data := s.output.bytes
		if at := bytes.Index(data[searched:], s.marker); at < 0 {
			searched = max(0, len(data)-len(s.marker))
		} else if line, rest, whole := bytes.Cut(data[searched+at+len(s.marker):], []byte{'\n'}); whole {
			s.output.bytes = rest
			status = s.parseMarker(line)
			return data[:searched+at], status, nil
		}

		exited := s.process.hasExited()
		switch {
		case len(data) > MaxOutput+len(s.marker):
			return data, 0, ErrOverflow
		case atEnd && exited:
			s.ended = true
			return data[:max(0, len(data)-1)], 0, nil
		case exited && !lingering:
			// cram waits for every job that holds the pipe. A moment's wait gives its verdict on all but slow ones.
			clock = startTimer(exitGrace)
			lingering = true
		}

		var fds []unix.PollFd
		if !atEnd {
			fds = append(fds, readable(s.pipe))
		}
		err := s.process.wait(ctx, clock, fds, 0)
		switch {
		case err != nil && (!lingering || ctx.Err() != nil):
			return data, 0, err
		case err != nil:
			atEnd = true
		case !atEnd:
			atEnd = s.output.readFrom(s.pipe)
		}
	}
}

// parseMarker notes the index that follows a marker, and returns the status after that.
func (s *cramSession) parseMarker(line []byte) (status int) {
	fields := strings.Fields(string(line))
	if len(fields) < 2 {
		return 0
	}
	index, _ := strconv.Atoi(fields[0])
	s.reached = max(s.reached, index)
	status, _ = strconv.Atoi(fields[1])
	return status
}

func (s *cramSession) Close() Remains {
	_ = s.input.Close() // also stops feed
	s.process.endAll(func() {})
	closeAll(s.pipe)
	remains := Remains{Status: s.process.release()}
	if remains.Status == cramSkipStatus {
		remains.Skip = fmt.Sprintf("the shell exited with status %d", cramSkipStatus)
	}
	return remains
}
