package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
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
	// input is the pipe to the shell, and is -1 once all of unsent has gone down it.
	input  int
	unsent []byte
	pipe   int
	marker string
	output buffer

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
		s := &cramSession{ending: ending, marker: fmt.Sprintf("CRAM%d", rand.Uint64()), script: slices.Collect(spec.Script), reached: -1}
		if err := s.start(spec); err != nil {
			return nil, fmt.Errorf("cannot start the shell: %w", err)
		}
		return s, nil
	}
}

func (s *cramSession) start(spec Spec) error {
	stdin, input, err := newPipe()
	if err != nil {
		return err
	}
	defer closeAll(stdin)
	pipe, stdout, err := newPipe()
	if err != nil {
		closeAll(input)
		return err
	}
	defer closeAll(stdout)
	err = errors.Join(unix.SetNonblock(pipe, true), unix.SetNonblock(input, true))
	if err == nil {
		s.process, err = startProcess(spec, []string{"-"}, []uintptr{uintptr(stdin), uintptr(stdout), uintptr(stdout)}, false)
	}
	if err != nil {
		closeAll(input, pipe)
		return err
	}
	s.input = input
	s.pipe = pipe
	s.unsent = s.markedScript()
	return nil
}

// markedScript returns the commands, each between two lines that echo a marker.
func (s *cramSession) markedScript() []byte {
	var text bytes.Buffer
	mark := func(index int) { text.WriteString("echo " + s.marker + " " + strconv.Itoa(index) + " $?\n") }
	for i, code := range s.script {
		mark(i)
		text.WriteString(code)
		text.WriteByte('\n')
	}
	mark(len(s.script))
	return text.Bytes()
}

// feed gives the shell as much more of the script as its pipe takes.
func (s *cramSession) feed() {
	n, err := unix.Write(s.input, s.unsent)
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) {
		return
	}
	s.unsent = s.unsent[max(n, 0):]
	// The shell may exit before it has read it all.
	if err != nil || len(s.unsent) == 0 {
		closeAll(s.input)
		s.input = -1
	}
}

// exchange waits until it can feed the shell or read its output, and does so. It reports whether the output has ended.
func (s *cramSession) exchange(ctx context.Context, clock timer, atEnd bool) (bool, error) {
	defer context.AfterFunc(ctx, s.process.wake)()
	var fds []unix.PollFd
	if s.input >= 0 {
		fds = append(fds, unix.PollFd{Fd: int32(s.input), Events: unix.POLLOUT})
	}
	if !atEnd {
		fds = append(fds, readable(s.pipe))
	}
	if err := s.process.wait(ctx, clock, fds, 0); err != nil {
		return atEnd, err
	}
	if s.input >= 0 && fds[0].Revents != 0 {
		s.feed()
	}
	if !atEnd {
		atEnd = s.output.readFrom(s.pipe)
	}
	return atEnd, nil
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
		if at := bytes.Index(data[searched:], []byte(s.marker)); at < 0 {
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

		ended, err := s.exchange(ctx, clock, atEnd)
		if err != nil && (!lingering || ctx.Err() != nil) {
			return data, 0, err
		}
		atEnd = ended || err != nil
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
	closeAll(s.input)
	s.process.endAll(func() {})
	closeAll(s.pipe)
	remains := Remains{Status: s.process.release()}
	if remains.Status == cramSkipStatus {
		remains.Skip = fmt.Sprintf("the shell exited with status %d", cramSkipStatus)
	}
	return remains
}
