package proc

import (
	"errors"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// procDir is opened once, so that processes can be ended even when no descriptor is free.
var (
	procDir = sync.OnceValue(func() int {
		fd, _ := unix.Open("/proc", unix.O_RDONLY|unix.O_CLOEXEC, 0)
		return fd
	})
	procMu sync.Mutex
)

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// readFile returns a file of /proc. os.ReadFile also tries each file in Go's
// poller, and took 14% of the processor time of many short files on a terminal.
func readFile(path string) (string, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	defer unix.Close(fd) //nolint:errcheck // only read
	var text strings.Builder
	var buffer [4096]byte
	for {
		n, err := unix.Read(fd, buffer[:])
		text.Write(buffer[:max(n, 0)])
		// A read that is this short is the last: the kernel gives as many entries as fit, and none is half a page long.
		if n < len(buffer)/2 {
			return text.String(), err
		}
	}
}

func all() []int {
	procMu.Lock()
	defer procMu.Unlock()
	_, _ = unix.Seek(procDir(), 0, 0)
	return numbersIn(procDir())
}

// numbersIn returns the names in an open directory that are numbers.
func numbersIn(dir int) (numbers []int) {
	buffer := make([]byte, 8<<10)
	for {
		n, _ := unix.ReadDirent(dir, buffer)
		if n <= 0 {
			return numbers
		}
		_, _, names := unix.ParseDirent(buffer[:n], -1, nil)
		for _, name := range names {
			if name[0] <= '9' {
				number, _ := strconv.Atoi(name)
				numbers = append(numbers, number)
			}
		}
	}
}

func numbersAt(path string) ([]int, error) {
	dir, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(dir) //nolint:errcheck // only read
	return numbersIn(dir), nil
}

// statFields returns the fields of /proc/PID/stat from the state on, or nil if the process is gone.
func statFields(pid int) []string {
	stat, _ := readFile(procPath(pid, "stat"))
	// The state follows the name, which may itself hold a parenthesis.
	return strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
}

func isZombie(pid int) bool {
	fields := statFields(pid)
	return len(fields) > 0 && fields[0] == "Z"
}

// isThread reports whether an id is that of a thread other than its process's first.
func isThread(id int) bool { return errors.Is(unix.Tgkill(id, id, 0), unix.ESRCH) }

func isChild(pid int) bool {
	var info unix.Siginfo
	return unix.Waitid(unix.P_PID, pid, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil) == nil
}

// threadStatus is the text of /proc/PID/task/THREAD/status.
type threadStatus string

func readThreadStatus(pid, thread int) threadStatus {
	text, _ := readFile(procPath(pid, "task/"+strconv.Itoa(thread)+"/status"))
	return threadStatus(text)
}

func (s threadStatus) field(name string) string {
	rest, isFirst := strings.CutPrefix(string(s), name+":\t")
	if !isFirst {
		_, rest, _ = strings.Cut(rest, "\n"+name+":\t")
	}
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

func (s threadStatus) number(name string, base int) uint64 {
	n, _ := strconv.ParseUint(s.field(name), base, 64)
	return n
}

// Inspect returns what a process is doing. It reports false for one that has ended, and for a thread's id.
func Inspect(pid int) (Info, bool) {
	const (
		flagsField, userTimeField, systemTimeField = 6, 11, 12 // counted from the state
		tick                                       = 10 * time.Millisecond
		forkNoExec                                 = 0x40 // PF_FORKNOEXEC
	)
	fields := statFields(pid)
	leader := readThreadStatus(pid, pid)
	if len(fields) <= systemTimeField || fields[0] == "Z" || fields[0] == "X" || leader.number("Tgid", 10) != uint64(pid) {
		return Info{}, false
	}
	flags, _ := strconv.ParseUint(fields[flagsField], 10, 64)
	userTime, _ := strconv.Atoi(fields[userTimeField])
	systemTime, _ := strconv.Atoi(fields[systemTimeField])
	info := Info{
		CPU:    time.Duration(userTime+systemTime) * tick,
		Name:   leader.field("Name"),
		Parent: int(leader.number("PPid", 10)),
		Forked: flags&forkNoExec != 0,
	}
	info.setSignals(leader.number("SigIgn", 16), leader.number("SigCgt", 16))
	info.Sleeping = info.Name == "sleep" || sleepsOnTimer(pid)
	threads, _ := numbersAt(procPath(pid, "task"))
	for _, thread := range threads {
		status := leader
		if thread != pid {
			status = readThreadStatus(pid, thread)
		}
		letter, _, _ := strings.Cut(status.field("State"), " ")
		info.Running = info.Running || ThreadState{Letter: letter}.Running()
		info.Switches += status.number("voluntary_ctxt_switches", 10) + status.number("nonvoluntary_ctxt_switches", 10)
	}
	return info, true
}

func descriptorNumbers(pid int) ([]int, error) { return numbersAt(procPath(pid, "fd")) }

// Describe returns one descriptor of a process. It reports false if that is not open.
func Describe(pid, number int) (Descriptor, bool) {
	path := procPath(pid, "fd/"+strconv.Itoa(number))
	var link, file unix.Stat_t
	if unix.Lstat(path, &link) != nil || unix.Stat(path, &file) != nil {
		return Descriptor{}, false
	}
	return Descriptor{
		Number: number,
		File:   File{device: file.Dev, number: file.Ino},
		Pipe:   file.Mode&unix.S_IFMT == unix.S_IFIFO,
		Socket: file.Mode&unix.S_IFMT == unix.S_IFSOCK,
		// The link's permissions say how the file was opened.
		Reads:  link.Mode&unix.S_IRUSR != 0,
		Writes: link.Mode&unix.S_IWUSR != 0,
	}, true
}
