package proc

import (
	"time"

	"golang.org/x/sys/unix"
)

// termGrace is how long processes get between TERM and KILL.
const termGrace = 500 * time.Millisecond

// End sends TERM to every process of a session, and KILL to those that linger. It calls
// drain meanwhile, so that none is stuck on a full pipe. It reports whether all have
// ended: a process of another user's, or one stuck in the kernel, cannot be ended.
func End(session int, drain func()) bool {
	members := Members(session)
	if len(members) > 0 {
		signal(session, members, unix.SIGTERM)
		signal(session, members, unix.SIGCONT)
	}
	start := time.Now()
	pause := 100 * time.Microsecond
	for len(members) > 0 && time.Since(start) < 4*termGrace {
		if time.Since(start) > termGrace {
			signal(session, members, unix.SIGKILL)
		}
		drain()
		time.Sleep(pause)
		pause = min(2*pause, 20*time.Millisecond)
		members = Members(session)
	}
	return len(members) == 0
}

func signal(session int, members []int, signal unix.Signal) {
	// The leader's group gets it at one stroke, so that a shell cannot go on to its next command.
	_ = unix.Kill(-session, signal)
	for _, pid := range members {
		if group, err := unix.Getpgid(pid); err == nil && group != session {
			_ = unix.Kill(pid, signal)
		}
	}
}
