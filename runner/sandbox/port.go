package sandbox

import (
	"errors"
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"
)

const lastPort = 65535

// Ports hands out ports in ascending order. It is for one goroutine.
type Ports struct {
	From int
	next int
}

// Port is a port that no other shout will take until it is released.
type Port struct {
	Number int
	claim  int
}

// Take returns the next port that is free. Past the last, it starts over.
func (p *Ports) Take() (Port, error) {
	for range lastPort - p.From + 1 {
		if p.next < p.From || p.next > lastPort {
			p.next = p.From
		}
		port, err := take(p.next)
		p.next++
		if !errors.Is(err, unix.EADDRINUSE) && !errors.Is(err, unix.EACCES) {
			return port, err
		}
	}
	return Port{}, fmt.Errorf("no port from %d on is free", p.From)
}

func take(number int) (Port, error) {
	// A process forked meanwhile would hold the trial socket until it executes.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := claim(number)
	if err != nil {
		return Port{}, fmt.Errorf("cannot reserve port %d: %w", number, err)
	}
	port := Port{number, fd}
	for _, address := range trialAddresses(number) {
		if err := tryBind(address); errors.Is(err, unix.EADDRINUSE) || errors.Is(err, unix.EACCES) {
			port.Release()
			return Port{}, err
		}
	}
	return port, nil
}

func tryBind(address unix.Sockaddr) error {
	family := unix.AF_INET
	if _, ok := address.(*unix.SockaddrInet6); ok {
		family = unix.AF_INET6
	}
	fd, err := unix.Socket(family, unix.SOCK_STREAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd) //nolint:errcheck // nothing was sent
	// Connections that linger from the last run do not make a port busy.
	if err := unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1); err != nil {
		return err
	}
	return unix.Bind(fd, address)
}

// Release lets other shouts have the port.
func (p Port) Release() {
	if p.Number != 0 {
		unclaim(p.Number)
		_ = unix.Close(p.claim)
	}
}
