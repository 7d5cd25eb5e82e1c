package terminal

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

const openFlags = unix.O_RDWR | unix.O_NOCTTY | unix.O_CLOEXEC

// device is a pseudo-terminal. Programs have its slave side. That stays open here
// too, because some systems discard unread output when it is closed for the last time.
type device struct {
	master, slave int
	path          string
	size          unix.Winsize
	// usual is the modes that each command starts with.
	usual  unix.Termios
	buffer [4096]byte
}

// openDevice does not use creack/pty. Its Open (v1.1.24) gives the kernel a stack address that Go may
// move first. The terminal's number then stays 0, and it opens /dev/pts/0, which is often the user's own.
func openDevice(columns, rows int) (*device, error) {
	master, err := unix.Open("/dev/ptmx", openFlags, 0)
	if err != nil {
		return nil, fmt.Errorf("/dev/ptmx: %w", err)
	}
	d := &device{master: master, slave: -1, size: unix.Winsize{Col: uint16(columns), Row: uint16(rows)}}
	if err := d.prepare(); err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

// prepare opens the slave side, and sets the usual modes.
func (d *device) prepare() error {
	var err error
	d.path, err = unlockSlave(d.master)
	if err != nil {
		return err
	}
	d.slave, err = unix.Open(d.path, openFlags, 0)
	if err != nil {
		return fmt.Errorf("%s: %w", d.path, err)
	}
	modes, err := unix.IoctlGetTermios(d.slave, getModes)
	if err != nil {
		return err
	}
	d.usual = *modes
	d.usual.Iflag |= unix.IUTF8
	return errors.Join(unix.SetNonblock(d.master, true), d.reset())
}

// reset undoes what a program may have left: other modes, another size, unread input, and output stopped by Ctrl-s.
func (d *device) reset() error {
	flowing := d.usual
	flowing.Iflag &^= unix.IXON
	return errors.Join(
		discardInput(d.slave),
		unix.IoctlSetTermios(d.slave, setModes, &flowing),
		unix.IoctlSetTermios(d.slave, setModes, &d.usual),
		unix.IoctlSetWinsize(d.slave, unix.TIOCSWINSZ, &d.size),
		unix.SetNonblock(d.slave, false),
	)
}

// modes returns the modes that the program has set.
func (d *device) modes() unix.Termios {
	modes, err := unix.IoctlGetTermios(d.slave, getModes)
	if err != nil {
		return d.usual // macOS takes the terminal away when the shell exits
	}
	return *modes
}

// foreground returns the process group that gets the terminal's signals, or 0.
func (d *device) foreground() int {
	group, _ := unix.IoctlGetInt(d.master, unix.TIOCGPGRP)
	return group
}

// read passes on the output that has come, and returns its size. It reads more
// than a terminal can hold, but returns soon even if a program never pauses.
func (d *device) read(take func([]byte)) int {
	const most = 256 << 10
	total := 0
	for total < most {
		n, err := unix.Read(d.master, d.buffer[:])
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if n <= 0 {
			break
		}
		take(d.buffer[:n])
		total += n
	}
	return total
}

// write sends as much of input as the terminal takes now, and returns the rest.
func (d *device) write(input []byte) ([]byte, error) {
	n, err := unix.Write(d.master, input)
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) {
		return input, nil
	}
	if err != nil {
		return nil, err
	}
	awaitDelivery(d.slave)
	return input[n:], nil
}

func (d *device) hasUnreadInput() bool {
	count, _ := unix.IoctlGetInt(d.slave, countInput)
	return count > 0
}

func (d *device) close() {
	// Closing fails only for a descriptor that could not be made.
	_ = unix.Close(d.master)
	_ = unix.Close(d.slave)
}

func readsLines(modes *unix.Termios) bool { return modes.Lflag&unix.ICANON != 0 }

func echoes(modes *unix.Termios) bool { return modes.Lflag&unix.ECHO != 0 }

// signalOf returns the signal that the terminal turns key into, or 0. A program need not be reading to get one.
func signalOf(modes *unix.Termios, key string) unix.Signal {
	if modes.Lflag&unix.ISIG == 0 || len(key) != 1 || key[0] == 0 {
		return 0
	}
	switch key[0] {
	case modes.Cc[unix.VINTR]:
		return unix.SIGINT
	case modes.Cc[unix.VQUIT]:
		return unix.SIGQUIT
	case modes.Cc[unix.VSUSP]:
		return unix.SIGTSTP
	}
	return 0
}

func isSignal(modes *unix.Termios, key string) bool { return signalOf(modes, key) != 0 }
