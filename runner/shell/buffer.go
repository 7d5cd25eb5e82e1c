package shell

import (
	"errors"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// buffer collects what a pipe gives.
type buffer struct{ bytes []byte }

// mostAtOnce is how much readFrom takes before it returns, even if a writer never pauses. No pipe holds more.
const mostAtOnce = 1 << 20

// largeOutput is the size from which a copy is worth avoiding.
const largeOutput = 64 << 10

// readFrom takes what a non-blocking pipe holds, and reports whether it has ended.
func (b *buffer) readFrom(pipe int) (ended bool) {
	limit := len(b.bytes) + mostAtOnce
	for len(b.bytes) < limit {
		if cap(b.bytes)-len(b.bytes) < 256 {
			b.grow(pipe)
		}
		room := b.bytes[len(b.bytes):cap(b.bytes)]
		n, err := unix.Read(pipe, room)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if n <= 0 {
			return n == 0
		}
		b.bytes = b.bytes[:len(b.bytes)+n]
		if n < len(room) {
			break
		}
	}
	return false
}

// reserve makes room for large output at once. Growing to 3 MB takes about a tenth of the time to check it.
func (b *buffer) reserve(pipe, size int) {
	if size >= largeOutput {
		widen(pipe)
		b.bytes = append(make([]byte, 0, len(b.bytes)+size+largeOutput), b.bytes...)
	}
}

// grow makes room in few steps, since each copies the bytes and leaves garbage.
func (b *buffer) grow(pipe int) {
	if len(b.bytes) >= 16<<10 {
		widen(pipe)
	}
	size := max(512, 4*len(b.bytes))
	if size >= MaxOutput/2 {
		size = max(MaxOutput, len(b.bytes)) + 3*mostAtOnce // the last size that it needs
	}
	b.bytes = append(make([]byte, 0, size), b.bytes...)
}

// take empties the buffer and returns what it held.
func (b *buffer) take() string {
	if len(b.bytes) < largeOutput {
		text := string(b.bytes)
		b.bytes = b.bytes[:0]
		return text
	}
	// The bytes are given away. A copy would double the memory that the largest output takes, from 64 MiB.
	text := unsafe.String(unsafe.SliceData(b.bytes), len(b.bytes))
	b.bytes = nil
	return text
}

// tailSize is how much of the background's output is kept for a report.
const tailSize = 16 << 10

// Tail keeps the end of what processes print outside their commands.
type Tail struct{ kept buffer }

// Add appends text.
func (t *Tail) Add(text string) {
	t.kept.bytes = append(t.kept.bytes, text[max(0, len(text)-tailSize):]...)
	t.trim()
}

func (t *Tail) String() string { return string(t.kept.bytes) }

// readFrom appends what a non-blocking pipe holds, and reports whether it has ended.
func (t *Tail) readFrom(pipe int) (ended bool) {
	ended = t.kept.readFrom(pipe)
	t.trim()
	return ended
}

func (t *Tail) trim() {
	if extra := len(t.kept.bytes) - tailSize; extra > 0 {
		t.kept.bytes = slices.Delete(t.kept.bytes, 0, extra)
	}
}
