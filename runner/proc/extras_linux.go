//go:build !portable

package proc

import (
	"bytes"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// mostForks is how many new process ids are worth trying one by one.
const mostForks = 256

// idWatch finds new processes by the id that the kernel gave out last.
type idWatch struct {
	last int
	// listing serves where the kernel does not tell that id.
	listing listing
}

func newIDWatch() idWatch {
	w := idWatch{last: lastID()}
	if w.last == 0 {
		w.listing.next()
	}
	return w
}

// next returns ids that include every process started since the last call.
func (w *idWatch) next() []int {
	from := w.last
	w.last = lastID()
	if w.last == 0 {
		return w.listing.next()
	}
	if w.last < from || w.last-from > mostForks {
		return all()
	}
	ids := make([]int, 0, w.last-from)
	for id := from + 1; id <= w.last; id++ {
		ids = append(ids, id)
	}
	return ids
}

// isNewSince reports whether id may have been given out since an earlier state of the watch.
func (w *idWatch) isNewSince(before idWatch, id int) bool {
	if w.last == 0 {
		return w.listing.isNewSince(before.listing, id)
	}
	wrapped := w.last < before.last
	return id > before.last || wrapped
}

var lastIDFile = sync.OnceValue(func() int {
	procDir()
	fd, _ := unix.Open("/proc/sys/kernel/ns_last_pid", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	return fd
})

// lastID returns the id that the kernel gave out last, or 0 if it does not say.
func lastID() int {
	var buffer [16]byte
	n, _ := unix.Pread(lastIDFile(), buffer[:], 0)
	id, _ := strconv.Atoi(string(bytes.TrimSpace(buffer[:max(n, 0)])))
	return id
}

func sleepsOnTimer(pid int) bool {
	where, _ := readFile(procPath(pid, "wchan"))
	return strings.Contains(where, "nanosleep")
}
