package proc

import (
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// These numbers, and the layouts below, are those of sys/proc_info.h and sys/proc.h.
const (
	callPIDInfo        = 2 // PROC_INFO_CALL_PIDINFO
	callDescriptorInfo = 3 // PROC_INFO_CALL_PIDFDINFO

	flavorDescriptors = 1 // PROC_PIDLISTFDS
	flavorTask        = 4 // PROC_PIDTASKINFO
	flavorVnode       = 1 // PROC_PIDFDVNODEINFO
	flavorSocket      = 3 // PROC_PIDFDSOCKETINFO
	flavorPipe        = 6 // PROC_PIDFDPIPEINFO

	stateZombie = 5      // SZOMB
	flagExec    = 0x4000 // P_EXEC
	openRead    = 1      // FREAD
	openWrite   = 2      // FWRITE
)

// taskInfo is struct proc_taskinfo.
type taskInfo struct {
	_                    [2]uint64
	userTime, systemTime uint64 // in Mach's ticks
	_                    [2]uint64
	_                    [8]int32
	switches             uint32
	_                    int32
	running              int32
	_                    int32
}

// fileInfo is how struct vnode_fdinfo, pipe_fdinfo and socket_fdinfo all begin, with room for the longest.
type fileInfo struct {
	// struct proc_fileinfo, 24 bytes
	openFlags uint32
	_         [20]byte
	// struct vinfo_stat, 136 bytes
	device int32
	mode   uint16
	_      uint16
	inode  uint64
	_      [120]byte
	// only in struct pipe_info
	handle, peerHandle uint64
	_                  [1024]byte
}

// procInfo is the system call behind libproc, which only cgo could reach. It returns how many bytes it filled.
func procInfo(call, pid, flavor, argument int, buffer unsafe.Pointer, size uintptr) (int, error) {
	n, _, errno := unix.Syscall6(unix.SYS_PROC_INFO, //nolint:staticcheck // x/sys has no wrapper for it
		uintptr(call), uintptr(pid), uintptr(flavor), uintptr(argument), uintptr(buffer), size)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

func all() []int {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	pids := make([]int, 0, len(processes))
	for i := range processes {
		// To getsid, 0 would mean the caller.
		if pid := int(processes[i].Proc.P_pid); pid > 0 {
			pids = append(pids, pid)
		}
	}
	return pids
}

func isZombie(pid int) bool {
	process, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && process.Proc.P_stat == stateZombie
}

// isThread says no: threads have ids of another kind.
func isThread(int) bool { return false }

func isChild(pid int) bool {
	process, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && int(process.Eproc.Ppid) == os.Getpid()
}

// Inspect returns what a process is doing. It reports false for one that has ended.
func Inspect(pid int) (Info, bool) {
	process, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || process.Proc.P_stat == stateZombie {
		return Info{}, false
	}
	// This fails for another user's process, which then seems to be waiting.
	var task taskInfo
	_, _ = procInfo(callPIDInfo, pid, flavorTask, 0, unsafe.Pointer(&task), unsafe.Sizeof(task))
	name := unix.ByteSliceToString(process.Proc.P_comm[:])
	info := Info{
		Name:     name,
		Parent:   int(process.Eproc.Ppid),
		Running:  task.running > 0,
		Sleeping: name == "sleep" || sleepsOnTimer(pid),
		Switches: uint64(task.switches),
		CPU:      time.Duration(task.userTime + task.systemTime),
		Forked:   process.Proc.P_flag&flagExec == 0,
	}
	info.setSignals(uint64(process.Proc.P_sigignore), uint64(process.Proc.P_sigcatch))
	return info, true
}

func descriptorNumbers(pid int) ([]int, error) {
	type entry struct{ number, kind int32 } // struct proc_fdinfo
	const entrySize = int(unsafe.Sizeof(entry{}))
	// Without a buffer, the call says how much room is enough.
	size, err := procInfo(callPIDInfo, pid, flavorDescriptors, 0, nil, 0)
	if err != nil {
		return nil, err
	}
	entries := make([]entry, size/entrySize+1)
	size, err = procInfo(callPIDInfo, pid, flavorDescriptors, 0, unsafe.Pointer(&entries[0]), uintptr(len(entries)*entrySize))
	var numbers []int
	for _, e := range entries[:size/entrySize] {
		numbers = append(numbers, int(e.number))
	}
	return numbers, err
}

// Describe returns one descriptor of a process. It reports false unless that is an open file, pipe or socket.
func Describe(pid, number int) (Descriptor, bool) {
	// Each flavor fails for a descriptor of another kind.
	for _, flavor := range []int{flavorVnode, flavorPipe, flavorSocket} {
		var info fileInfo
		if _, err := procInfo(callDescriptorInfo, pid, flavor, number, unsafe.Pointer(&info), unsafe.Sizeof(info)); err != nil {
			continue
		}
		d := Descriptor{
			Number: number,
			File:   File{device: uint64(info.device), number: info.inode},
			Pipe:   info.mode&unix.S_IFMT == unix.S_IFIFO,
			Socket: flavor == flavorSocket,
			Reads:  info.openFlags&openRead != 0,
			Writes: info.openFlags&openWrite != 0,
		}
		if flavor == flavorPipe {
			// Each end has a handle of its own. The reading end's stands for both.
			d.File = File{number: info.handle}
			if d.Writes {
				d.File = File{number: info.peerHandle}
			}
		}
		return d, true
	}
	return Descriptor{}, false
}
