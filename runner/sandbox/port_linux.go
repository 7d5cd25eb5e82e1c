package sandbox

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// claim binds an abstract socket named for the port. Like ports, such names
// belong to a network namespace, and the system frees one when its process ends.
func claim(port int) (int, error) {
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return -1, err
	}
	if err := unix.Bind(fd, &unix.SockaddrUnix{Name: "@shout-port-" + strconv.Itoa(port)}); err != nil {
		_ = unix.Close(fd)
		return -1, err
	}
	return fd, nil
}

func unclaim(int) {}

// trialAddresses are the wildcards, which on Linux conflict with a listener on any address.
func trialAddresses(port int) []unix.Sockaddr {
	return []unix.Sockaddr{&unix.SockaddrInet4{Port: port}, &unix.SockaddrInet6{Port: port}}
}
