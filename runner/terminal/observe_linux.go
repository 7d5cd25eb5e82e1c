//go:build !portable && (amd64 || arm64)

package terminal

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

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
	left, err := children(thread{shellPID, shellPID})
	if err != nil || unix.Fstat(device.slave, &info) != nil {
		return blind{}
	}
	// A child that reads a pipe may be a filter, as after "exec > >(tee log)", through which prompts pass.
	jobs := slices.DeleteFunc(left, func(pid int) bool {
		return thread{pid, pid}.file(0).Mode&unix.S_IFMT == unix.S_IFIFO
	})
	return &procObserver{shell: shellPID, terminal: info.Rdev, jobs: jobs}
}

// observe reads each thread's status twice. If none ran in between, then there was
// a moment when all slept, and none was missed while it woke another.
func (o *procObserver) observe() activity {
	var seen activity
	statuses := map[thread]status{}
	for pids := []int{o.shell}; len(pids) > 0 && !seen.running; pids = pids[1:] {
		if !slices.Contains(o.jobs, pids[0]) {
			pids = append(pids, o.observeProcess(pids[0], &seen, statuses)...)
		}
	}
	for thread, before := range statuses {
		if seen.running {
			break
		}
		now, err := thread.status()
		seen.running = err != nil || now != before
		seen.switches += now.switches
	}
	if seen.running {
		return activity{running: true}
	}
	return seen
}

// observeProcess adds what one process does to seen, and its threads to statuses. It returns its children.
func (o *procObserver) observeProcess(pid int, seen *activity, statuses map[thread]status) []int {
	main := thread{pid, pid}
	first, err := main.status()
	if err != nil {
		// Either it has just ended, or /proc is mounted to hide other users' processes.
		seen.hidden = true
		seen.running = errors.Is(unix.Kill(pid, 0), unix.ESRCH)
		return nil
	}
	// This is how a shell starts a job.
	isJob := first.ignoresInterrupt && pid != o.shell && main.file(0).Rdev == unix.Mkdev(1, 3)
	var all []int
	for _, t := range threads(pid, first.threads) {
		state := first
		if t != main {
			state, err = t.status()
		}
		if !isJob && (err != nil || state.isRunning()) {
			seen.running = true
			return nil
		}
		wait := o.waitOf(t, state)
		if isJob {
			wait = activity{reading: wait.reading, wakeable: true}
		} else {
			statuses[t] = state
		}
		seen.add(wait)
		started, _ := children(t) // a thread that has ended has none
		all = append(all, started...)
	}
	return all
}

func (a *activity) add(other activity) {
	a.running = a.running || other.running
	a.hidden = a.hidden || other.hidden
	a.reading = a.reading || other.reading
	a.wakeable = a.wakeable || other.wakeable
	a.soon = max(a.soon, other.soon)
	if a.timer == 0 || other.timer > 0 && other.timer < a.timer {
		a.timer = other.timer
	}
}

type thread struct{ pid, tid int }

// threads lists the threads of a process that is known to have count of them.
func threads(pid, count int) []thread {
	all := []thread{{pid, pid}}
	if count == 1 {
		return all
	}
	entries, _ := os.ReadDir("/proc/" + strconv.Itoa(pid) + "/task") // if it has ended, its status shows that
	for _, entry := range entries {
		if tid, _ := strconv.Atoi(entry.Name()); tid != pid {
			all = append(all, thread{pid, tid})
		}
	}
	return all
}

func (t thread) path(name string) string {
	return "/proc/" + strconv.Itoa(t.pid) + "/task/" + strconv.Itoa(t.tid) + "/" + name
}

func (t thread) read(name string) (string, error) {
	text, err := os.ReadFile(t.path(name))
	return string(text), err
}

// file describes what a descriptor of the thread's is open on. It is zero if that cannot be known.
func (t thread) file(fd int) unix.Stat_t {
	var info unix.Stat_t
	_ = unix.Stat(t.path("fd/"+strconv.Itoa(fd)), &info)
	return info
}

func children(t thread) ([]int, error) {
	text, err := t.read("children")
	var pids []int
	for field := range strings.FieldsSeq(text) {
		pid, _ := strconv.Atoi(field)
		pids = append(pids, pid)
	}
	return pids, err
}

type status struct {
	// state is a letter, as ps shows it.
	state            string
	threads          int
	switches         uint64
	ignoresInterrupt bool
}

// isRunning counts a wait for the disk, which ends by itself.
func (s status) isRunning() bool { return s.state == "R" || s.state == "D" }

func (t thread) status() (status, error) {
	text, err := t.read("status")
	field := func(name string) string {
		_, rest, _ := strings.Cut(text, "\n"+name+":\t")
		return rest[:max(0, strings.IndexAny(rest, " \n"))]
	}
	threads, _ := strconv.Atoi(field("Threads"))
	switches, _ := strconv.ParseUint(field("voluntary_ctxt_switches"), 10, 64)
	ignored, _ := strconv.ParseUint(field("SigIgn"), 16, 64)
	return status{state: field("State"), threads: threads, switches: switches, ignoresInterrupt: ignored&(1<<(unix.SIGINT-1)) != 0}, err
}
