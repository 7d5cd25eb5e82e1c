//go:build !portable

package terminal

import "golang.org/x/sys/unix"

// The older calls that wait for descriptors.
const (
	sysSelect    = unix.SYS_SELECT
	sysPoll      = unix.SYS_POLL
	sysEpollWait = unix.SYS_EPOLL_WAIT
)
