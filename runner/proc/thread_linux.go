package proc

import (
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Thread is one thread of a process. The first has the process's id.
type Thread struct{ Process, ID int }

// MainThread returns the first thread of a process.
func MainThread(pid int) Thread { return Thread{pid, pid} }

// Threads returns the threads of a process, or none if it has ended.
func Threads(pid int) []Thread {
	ids, _ := numbersAt(procPath(pid, "task"))
	threads := make([]Thread, len(ids))
	for i, id := range ids {
		threads[i] = Thread{pid, id}
	}
	return threads
}

// ThreadState is what the scheduler says of a thread.
type ThreadState struct {
	// Letter is as ps shows it. It is "" for a thread that is gone or hidden.
	Letter string
	// Threads is how many its process has.
	Threads int
	// Sleeps counts the times that it has begun to wait.
	Sleeps          uint64
	IgnoresKeyboard bool
}

// Running counts a wait for a disk, which ends by itself.
func (s ThreadState) Running() bool { return s.Letter == "R" || s.Letter == "D" }

// State returns what the thread is doing.
func (t Thread) State() ThreadState {
	status := readThreadStatus(t.Process, t.ID)
	letter, _, _ := strings.Cut(status.field("State"), " ")
	var info Info
	info.setSignals(status.number("SigIgn", 16), 0)
	return ThreadState{
		Letter:          letter,
		Threads:         int(status.number("Threads", 10)),
		Sleeps:          status.number("voluntary_ctxt_switches", 10),
		IgnoresKeyboard: info.IgnoresKeyboard,
	}
}

// Children returns the processes that the thread has started. It fails on a kernel that does not list them.
func (t Thread) Children() ([]int, error) {
	text, err := t.Read("children")
	var pids []int
	for field := range strings.FieldsSeq(text) {
		pid, _ := strconv.Atoi(field)
		pids = append(pids, pid)
	}
	return pids, err
}

// Path returns the path of one of the thread's files in /proc.
func (t Thread) Path(name string) string {
	return procPath(t.Process, "task/"+strconv.Itoa(t.ID)+"/"+name)
}

// Read returns the text of such a file.
func (t Thread) Read(name string) (string, error) { return readFile(t.Path(name)) }

// Stat describes what a descriptor of the thread's is open on. It is zero if that cannot be known.
func (t Thread) Stat(descriptor int) unix.Stat_t {
	var info unix.Stat_t
	_ = unix.Stat(t.Path("fd/"+strconv.Itoa(descriptor)), &info)
	return info
}
