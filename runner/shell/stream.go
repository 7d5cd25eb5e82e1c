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

// skipStatus is the status with which a cram file asks to be skipped.
const skipStatus = 80

// stream is a session driven exactly as cram drives one: the whole script goes
// down standard input, with a line that echoes a marker before each command.
// Existing cram files depend on what follows from that, such as the line
// numbers in the shell's messages, and commands that read the script.
type stream struct {
	*process
	Ending
	input  *os.File
	pipe   int
	marker []byte
	output buffer

	script  []string
	next    int // index of the command that Run is for
	reached int // index in the last marker
	ended   bool
	stopped bool
}

// Ending is how a cram file ends, on which two of cram's verdicts turn.
type Ending struct {
	// Optional is the index of a command that passes unrun if the one before it ends the shell, or -1.
	Optional int
	// Prose is set if prose follows the last command, so that later output has no place to go.
	Prose bool
}

// Stream returns the Starter for cram files. Nothing runs before the first Run.
func Stream(ending Ending) Starter {
	return func(spec Spec) (Session, error) { return startStream(spec, ending) }
}

func startStream(spec Spec, ending Ending) (Session, error) {
	stdin, input, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("cannot start the shell: %w", err)
	}
	defer stdin.Close() //nolint:errcheck // a read end loses nothing
	s := &stream{input: input, marker: fmt.Appendf(nil, "CRAM%d", rand.Uint64()), script: slices.Collect(spec.Script), Ending: ending, reached: -1}
	var out int
	if s.pipe, out, err = newPipe(); err == nil {
		defer closeAll(out)
		if err = unix.SetNonblock(s.pipe, true); err == nil {
			s.process, err = startProcess(spec, []string{"-"}, []uintptr{stdin.Fd(), uintptr(out), uintptr(out)})
		}
		if err != nil {
			closeAll(s.pipe)
		}
	}
	if err != nil {
		_ = input.Close()
		return nil, fmt.Errorf("cannot start the shell: %w", err)
	}
	return s, nil
}

func (s *stream) feed() {
	var text strings.Builder
	for i := 0; i <= len(s.script); i++ {
		fmt.Fprintf(&text, "echo %s %d $?\n", s.marker, i)
		if i < len(s.script) {
			text.WriteString(s.script[i] + "\n")
		}
	}
	_, _ = s.input.WriteString(text.String()) // the shell may exit before it has read it all
	_ = s.input.Close()
}

func (s *stream) Alive() bool {
	if s.ended {
		return !s.stopped && s.next == s.Optional && s.reached == s.next-1
	}
	return !s.stopped && s.next >= s.reached
}

func (s *stream) Run(ctx context.Context, request Request) Outcome {
	defer context.AfterFunc(ctx, s.ring)()
	if s.next == 0 {
		go s.feed()
	}
	s.next++
	clock := startTimer(request.Timeout)
	var (
		outcome Outcome
		text    []byte
	)
	for s.reached < s.next && !s.ended && outcome.Err == nil {
		var before []byte
		before, outcome.Status, outcome.Err = s.readMarker(ctx, clock)
		text = append(text, before...)
	}
	if s.next == len(s.script) && !s.ended && outcome.Err == nil {
		// What an EXIT trap or a job prints afterwards lands on the last command.
		var after []byte
		after, _, outcome.Err = s.readMarker(ctx, clock)
		// cram puts it after the status and the prose, on a line of its own.
		if fits := !s.Prose && outcome.Status == 0 && (len(text) == 0 || text[len(text)-1] == '\n'); len(after) > 0 && !fits && outcome.Err == nil {
			outcome.Err = errors.New("something printed after the file's last command had ended")
		}
		text = append(text, after...)
	}
	if s.stopped = outcome.Err != nil; s.stopped {
		s.endAll(func() {})
	}
	outcome.Output, outcome.Duration = string(text), time.Since(clock.start)
	return outcome
}

// readMarker returns the output up to the next marker, and the status in it. At
// the end of the output it returns the rest, less the last byte, which cram drops.
func (s *stream) readMarker(ctx context.Context, clock timer) (before []byte, status int, err error) {
	lingering := false
	for searched, atEnd := 0, false; ; {
		data := s.output.bytes
		if at := bytes.Index(data[searched:], s.marker); at < 0 {
			searched = max(0, len(data)-len(s.marker))
		} else if line, rest, whole := bytes.Cut(data[searched+at+len(s.marker):], []byte{'\n'}); whole {
			s.output.bytes = rest
			if fields := strings.Fields(string(line)); len(fields) >= 2 {
				index, _ := strconv.Atoi(fields[0])
				s.reached = max(s.reached, index)
				status, _ = strconv.Atoi(fields[1])
			}
			return data[:searched+at], status, nil
		}
		switch exited := s.hasExited(); {
		case len(data) > MaxOutput+len(s.marker):
			return data, 0, ErrOverflow
		case atEnd && exited:
			s.ended = true
			return data[:max(0, len(data)-1)], 0, nil
		case exited && !lingering:
			// cram waits for every job that holds the pipe. A moment's wait gives its verdict on all but slow ones.
			clock, lingering = startTimer(exitGrace), true
		}
		fds := []unix.PollFd{{Fd: int32(s.pipe), Events: unix.POLLIN}}
		if atEnd {
			fds = nil
		}
		if err := s.wait(ctx, clock, fds); err != nil && (!lingering || ctx.Err() != nil) {
			return data, 0, err
		} else if err != nil || !atEnd && s.output.readFrom(s.pipe) {
			atEnd = true
		}
	}
}

func (s *stream) Close() Remains {
	_ = s.input.Close() // also stops feed
	s.endAll(func() {})
	closeAll(s.pipe)
	remains := Remains{Status: s.release()}
	if remains.Status == skipStatus {
		remains.Skip = fmt.Sprintf("the shell exited with status %d", skipStatus)
	}
	return remains
}
