package terminal

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	getModes   = unix.TIOCGETA
	setModes   = unix.TIOCSETA
	countInput = 0x4004667f // FIONREAD in sys/filio.h
	// longestLine is how many bytes the kernel's line editor takes, besides the newline. A write stops two short of its 1024.
	longestLine = 1021
)

// unlockSlave lets a master's other side be opened, and returns its path.
func unlockSlave(master int) (string, error) {
	for _, request := range []uint{unix.TIOCPTYGRANT, unix.TIOCPTYUNLK} {
		if err := unix.IoctlSetInt(master, request, 0); err != nil {
			return "", err
		}
	}
	// x/sys has no call that returns a name. Go keeps an address valid only if it is converted within this call.
	var name [128]byte
	_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, uintptr(master), unix.TIOCPTYGNAME, uintptr(unsafe.Pointer(&name)))
	if errno != 0 {
		return "", errno
	}
	return unix.ByteSliceToString(name[:]), nil
}

func discardInput(slave int) error {
	return unix.IoctlSetPointerInt(slave, unix.TIOCFLUSH, unix.TCIFLUSH)
}

// awaitDelivery does nothing: macOS delivers input within the write.
func awaitDelivery(int) {}
