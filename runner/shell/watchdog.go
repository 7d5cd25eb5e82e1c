package shell

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"shout/runner/proc"
)

// watchdogArgument makes the program end the sessions that its standard input lists, and exit.
const watchdogArgument = "--end-orphaned-sessions"

// watchdogScript waits on a pipe that only shout holds. A shell does the waiting because it starts
// faster than a second shout. The path is in a variable so that "pkill -f shout" spares it.
const watchdogScript = `read -r line || exec "$PROGRAM" ` + watchdogArgument + ` <&3`

// This is here, and not in main, so that it holds for any program that runs sessions, such as a test.
func init() {
	if len(os.Args) == 2 && os.Args[1] == watchdogArgument {
		endListedSessions(os.Stdin)
		os.Exit(0)
	}
}

// entrySize is the size of a session's id in the watchdog's list. An id of 0 is a free entry.
const entrySize = 4

func endListedSessions(list io.Reader) {
	entries, _ := io.ReadAll(list)
	var ending sync.WaitGroup
	for ; len(entries) >= entrySize; entries = entries[entrySize:] {
		if session := int(binary.NativeEndian.Uint32(entries)); session != 0 {
			ending.Go(func() { proc.End(session, func() {}) })
		}
	}
	ending.Wait()
}

// watchdog is a process that ends shout's sessions if shout is killed. The list
// of them is in a file, so that it sleeps through every change.
type watchdog struct {
	starting sync.WaitGroup

	mu       sync.Mutex
	pid      int // 0 until it has started
	list     int
	lifeline int
	sessions []int // as in the list
}

// startEarly starts the watchdog in the background.
func (w *watchdog) startEarly(scratch func() (string, error)) {
	w.starting.Go(func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		_ = w.start(scratch) // add tries again, and reports the error
	})
}

// add lists a session, and starts the watchdog if need be.
func (w *watchdog) add(session int, scratch func() (string, error)) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.start(scratch); err != nil {
		return fmt.Errorf("cannot start a watchdog: %w", err)
	}
	if !slices.Contains(w.sessions, 0) {
		w.sessions = append(w.sessions, 0)
	}
	return w.replace(0, session)
}

func (w *watchdog) remove(session int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_ = w.replace(session, 0) // the entry has its room on the disk already
}

func (w *watchdog) replace(old, session int) error {
	i := slices.Index(w.sessions, old)
	if i < 0 {
		return nil
	}
	w.sessions[i] = session
	_, err := unix.Pwrite(w.list, binary.NativeEndian.AppendUint32(nil, uint32(session)), int64(i*entrySize))
	return err
}

// start does nothing if the watchdog has started.
func (w *watchdog) start(scratch func() (string, error)) error {
	if w.pid != 0 {
		return nil
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	prefix, err := scratch()
	if err != nil {
		return err
	}
	list, err := openFile(prefix+"sessions", unix.O_RDWR|unix.O_CREAT|unix.O_EXCL)
	if err != nil {
		return err
	}
	_ = unix.Unlink(prefix + "sessions") // otherwise it goes with the scratch directory
	reader, writer, err := newPipe()
	if err != nil {
		closeAll(list)
		return err
	}
	defer closeAll(reader)
	// It has a session of its own, and none of shout's streams, so nothing that ends or waits for shout meets it.
	pid, err := syscall.ForkExec("/bin/sh", []string{"sh", "-c", watchdogScript}, &syscall.ProcAttr{
		Dir:   "/",
		Env:   []string{"PROGRAM=" + program},
		Files: []uintptr{uintptr(reader), closed, closed, uintptr(list)},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		closeAll(list, writer)
		return err
	}
	w.pid = pid
	w.list = list
	w.lifeline = writer
	return nil
}

func (w *watchdog) close() {
	w.starting.Wait()
	if w.pid == 0 {
		return
	}
	_ = unix.Kill(w.pid, unix.SIGKILL)
	closeAll(w.list, w.lifeline)
	go reap(w.pid)
}
