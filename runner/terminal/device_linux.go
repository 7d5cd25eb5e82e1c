package terminal

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

const (
	getModes   = unix.TCGETS
	setModes   = unix.TCSETS
	countInput = unix.TIOCINQ
	// longestLine is how many bytes the kernel's line editor holds, besides the newline. It drops the rest.
	longestLine = 4095
)

// unlockSlave lets a master's other side be opened, and returns its path.
func unlockSlave(master int) (string, error) {
	if err := unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0); err != nil {
		return "", err
	}
	number, err := unix.IoctlGetUint32(master, unix.TIOCGPTN)
	return fmt.Sprint("/dev/pts/", number), err
}

func discardInput(slave int) error { return unix.IoctlSetInt(slave, unix.TCFLSH, unix.TCIFLUSH) }

// awaitDelivery returns once written input has woken its reader, which would otherwise still seem to be waiting.
// Linux delivers input in the background, and finishes that before it answers a poll.
func awaitDelivery(slave int) {
	for {
		if _, err := unix.Poll([]unix.PollFd{{Fd: int32(slave), Events: unix.POLLIN}}, 0); !errors.Is(err, unix.EINTR) {
			return
		}
	}
}
