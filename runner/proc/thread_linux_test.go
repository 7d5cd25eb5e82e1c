package proc_test

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"shout/runner/proc"
)

func TestAFileOfSeveralPagesIsReadWhole(t *testing.T) {
	const watched = 200
	keep := func(fd int, err error) int {
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = unix.Close(fd) })
		return fd
	}
	poller := keep(unix.EpollCreate1(unix.EPOLL_CLOEXEC))
	for range watched {
		if err := unix.EpollCtl(poller, unix.EPOLL_CTL_ADD, keep(unix.Eventfd(0, unix.EFD_CLOEXEC)), &unix.EpollEvent{}); err != nil {
			t.Fatal(err)
		}
	}
	text, err := proc.MainThread(os.Getpid()).Read("fdinfo/" + strconv.Itoa(poller))
	if got := strings.Count(text, "tfd:"); got != watched || err != nil {
		t.Errorf("got %d descriptors and %v, want %d", got, err, watched)
	}
}
