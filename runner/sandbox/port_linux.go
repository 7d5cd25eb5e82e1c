package sandbox

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// claim binds an abstract socket named for the port. Such a name is shared by
// exactly those who share the port, and goes when its process does.
func claim(port int) (fd int, err error) {
	if fd, err = unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0); err != nil {
		return -1, err
	}
	if err = unix.Bind(fd, &unix.SockaddrUnix{Name: "@shout-port-" + strconv.Itoa(port)}); err != nil {
		_ = unix.Close(fd)
	}
	return fd, err
}

func unclaim(int) {}

// trialAddresses are the wildcards, which on Linux conflict with a listener on any address.
func trialAddresses(port int) []unix.Sockaddr {
	return []unix.Sockaddr{&unix.SockaddrInet4{Port: port}, &unix.SockaddrInet6{Port: port}}
}
