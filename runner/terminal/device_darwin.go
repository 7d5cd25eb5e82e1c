package terminal

import "golang.org/x/sys/unix"

const (
	getModes   = unix.TIOCGETA
	setModes   = unix.TIOCSETA
	countInput = 0x4004667f // FIONREAD in sys/filio.h
	// longestLine is how many bytes the kernel's line editor takes, besides the newline. A write stops two short of its 1024.
	longestLine = 1021
)

func discardInput(slave int) error {
	return unix.IoctlSetPointerInt(slave, unix.TIOCFLUSH, unix.TCIFLUSH)
}

// awaitDelivery does nothing: macOS delivers input within the write.
func awaitDelivery(int) {}
