package sandbox

import (
	"errors"
	"strconv"

	"golang.org/x/sys/unix"
)

// lockPath is under /tmp because $TMPDIR differs between users, and ports do not.
func lockPath(port int) string { return "/tmp/.shout-port-" + strconv.Itoa(port) }

// claim locks a file named for the port. The lock goes when its process does.
func claim(port int) (int, error) {
	fd, err := unix.Open(lockPath(port), unix.O_RDONLY|unix.O_CREAT|unix.O_EXLOCK|unix.O_NONBLOCK|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0o444)
	if errors.Is(err, unix.EWOULDBLOCK) {
		err = unix.EADDRINUSE
	}
	return fd, err
}

func unclaim(port int) { _ = unix.Unlink(lockPath(port)) }

// trialAddresses include the loopbacks: on macOS a wildcard does not conflict with them.
func trialAddresses(port int) []unix.Sockaddr {
	return []unix.Sockaddr{
		&unix.SockaddrInet4{Port: port}, &unix.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}},
		&unix.SockaddrInet6{Port: port}, &unix.SockaddrInet6{Port: port, Addr: [16]byte{15: 1}},
	}
}
