//go:build !portable

package terminal

// arm64 lacks the older calls that wait for descriptors, so they get numbers that no call has.
const (
	sysSelect = 1<<32 + iota
	sysPoll
	sysEpollWait
)
