package shell

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// keptBackground is how much of the background's output is kept for a report.
const keptBackground = 16 << 10

// fifo is a named pipe, which a running shell can be told to open. Output cannot
// go to a file, because ">/dev/stderr" would truncate that.
type fifo struct {
	path string
	// w is held while the shell may be using the pipe, so that r sees no end.
	r, w int
}

func newFIFO(path string) (*fifo, error) {
	f := &fifo{path: path, r: -1, w: -1}
	err := unix.Mkfifo(path, 0o600)
	if err == nil {
		f.r, err = unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	}
	if err == nil {
		f.w, err = unix.Open(path, unix.O_WRONLY|unix.O_CLOEXEC, 0)
	}
	if err != nil {
		f.remove()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func (f *fifo) letGo() {
	closeAll(f.w)
	f.w = -1
}

func (f *fifo) remove() {
	closeAll(f.r, f.w)
	_ = unix.Unlink(f.path) // otherwise it goes with the scratch directory
}

// buffer collects output.
type buffer struct{ bytes []byte }

// readFrom takes what a non-blocking pipe holds, and reports whether it has
// ended. It returns soon even if a writer never pauses.
func (b *buffer) readFrom(pipe int) (ended bool) {
	const widest = 1 << 20
	for limit := len(b.bytes) + widest; len(b.bytes) < limit; {
		if cap(b.bytes)-len(b.bytes) < 256 {
			if len(b.bytes) >= 16<<10 {
				widen(pipe)
			}
			size := max(512, 4*len(b.bytes))
			if size >= MaxOutput/2 {
				size = max(MaxOutput, len(b.bytes)) + 3*widest // the last size that it needs
			}
			b.bytes = append(make([]byte, 0, size), b.bytes...)
		}
		room := b.bytes[len(b.bytes):cap(b.bytes)]
		n, err := unix.Read(pipe, room)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if n <= 0 {
			return n == 0
		}
		if b.bytes = b.bytes[:len(b.bytes)+n]; n < len(room) {
			break
		}
	}
	return false
}

// take empties the buffer and returns what it held.
func (b *buffer) take() string {
	if len(b.bytes) < 64<<10 {
		text := string(b.bytes)
		b.bytes = b.bytes[:0]
		return text
	}
	// The bytes are given away, not copied: they may be 64 MiB.
	text := unsafe.String(unsafe.SliceData(b.bytes), len(b.bytes))
	b.bytes = nil
	return text
}

// background is the pipes left to processes that outlived their commands, and what they printed.
type background struct {
	pipes []*fifo
	buffer
}

func (b *background) add(text string) {
	b.bytes = append(b.bytes, text[max(0, len(text)-keptBackground):]...)
	b.trim()
}

func (b *background) trim() {
	if extra := len(b.bytes) - keptBackground; extra > 0 {
		b.bytes = slices.Delete(b.bytes, 0, extra)
	}
}

// drain reads every pipe, and removes those that no process holds any more.
func (b *background) drain() {
	b.pipes = slices.DeleteFunc(b.pipes, func(f *fifo) bool {
		ended := b.readFrom(f.r)
		if b.trim(); ended {
			f.remove()
		}
		return ended
	})
}
