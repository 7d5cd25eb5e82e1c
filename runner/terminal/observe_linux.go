//go:build !portable && (amd64 || arm64)

package terminal

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"

	"shout/runner/proc"
)

// The numbers of /dev/null and /dev/tty.
var nullDevice, ownTerminal = unix.Mkdev(1, 3), unix.Mkdev(5, 0)

// procObserver learns from /proc what the shell and its descendants are doing.
type procObserver struct {
	shell int
	// terminal is the number of the terminal's device.
	terminal uint64
	// jobs holds the children that earlier commands left to the shell.
	jobs []int
}

func newObserver(shellPID int, device *device) observer {
	var info unix.Stat_t
	left, err := proc.MainThread(shellPID).Children()
	if err != nil || unix.Fstat(device.slave, &info) != nil {
		return blind{}
	}
	// A child that reads a pipe may be a filter, as after "exec > >(tee log)", through which prompts pass.
	jobs := slices.DeleteFunc(left, func(pid int) bool {
		main := proc.MainThread(pid)
		return main.Stat(0).Mode&unix.S_IFMT == unix.S_IFIFO && !main.State().IgnoresKeyboard
	})
	return &procObserver{shell: shellPID, terminal: info.Rdev, jobs: jobs}
}

// observe reads each thread's state twice. If none ran in between, then there was
// a moment when all slept, and none was missed while it woke another.
func (o *procObserver) observe() activity {
	var seen activity
	states := map[proc.Thread]proc.ThreadState{}
	for pids := []int{o.shell}; len(pids) > 0; pids = pids[1:] {
		if !slices.Contains(o.jobs, pids[0]) {
			pids = append(pids, o.observeProcess(pids[0], &seen, states)...)
		}
		if seen.running {
			return activity{running: true}
		}
	}
	for thread, state := range states {
		if thread.State() != state {
			return activity{running: true}
		}
		seen.sleeps += state.Sleeps
	}
	return seen
}

// observeProcess adds what one process does to seen, and its threads to states. It returns its children.
func (o *procObserver) observeProcess(pid int, seen *activity, states map[proc.Thread]proc.ThreadState) (children []int) {
	main := proc.MainThread(pid)
	mainState := main.State()
	if mainState.Letter == "" {
		// Either it has just ended, or /proc is mounted to hide other users' processes.
		seen.add(activity{hidden: true, running: errors.Is(unix.Kill(pid, 0), unix.ESRCH)})
		return nil
	}
	// This is how a shell starts a job. system(3) ignores the keyboard too, but keeps its input.
	isJob := mainState.IgnoresKeyboard && pid != o.shell && main.Stat(0).Rdev == nullDevice
	threads := []proc.Thread{main}
	if mainState.Threads > 1 {
		threads = proc.Threads(pid)
		seen.add(activity{running: len(threads) == 0})
	}
	for _, thread := range threads {
		state := mainState
		if thread != main {
			state = thread.State()
		}
		wait := o.waitOf(thread, state)
		if isJob {
			wait = activity{reading: wait.reading, wakeable: true}
		} else {
			states[thread] = state
		}
		seen.add(wait)
		if seen.running {
			return nil
		}
		started, _ := thread.Children() // a thread that has ended has none
		children = append(children, started...)
	}
	return children
}

func (a *activity) add(other activity) {
	a.running = a.running || other.running
	a.hidden = a.hidden || other.hidden
	a.reading = a.reading || other.reading
	a.wakeable = a.wakeable || other.wakeable
	a.shortTimer = max(a.shortTimer, other.shortTimer)
	if a.timer == 0 || other.timer > 0 && other.timer < a.timer {
		a.timer = other.timer
	}
}
