// Package proc asks the system about processes: which belong to a session, what
// they are doing, and which files they hold. It knows nothing of shells.
//
// Linux tells a few things that macOS does not. The build tag "portable" makes
// Linux do without them, so that the tests can run the code that macOS runs.
package proc

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// Info is what a live process is doing.
type Info struct {
	Name   string
	Parent int
	// Running is set if any of its threads has work to do.
	Running bool
	// Sleeping is set if it waits for a time to pass. On macOS, only sleep(1) is known to.
	Sleeping bool
	// Switches counts the times that its threads left a processor. It stands still while the process waits.
	Switches uint64
	// CPU is the processor time that it has used. On an arm64 Mac, it comes out about forty times too low.
	CPU time.Duration
	// Forked is set from its fork until it starts another program.
	Forked bool
	// IgnoresKeyboard is set if it ignores INT and QUIT, as a script's "&" makes it do.
	IgnoresKeyboard bool
	// HandlesInterrupt is set if it catches or ignores INT.
	HandlesInterrupt bool
}

// File identifies an open file. Both ends of a pipe are the same File.
type File struct{ device, number uint64 }

// FileOf returns the file that a descriptor of this process is for. On macOS, that must not be an unnamed pipe.
func FileOf(descriptor int) File {
	var info unix.Stat_t
	_ = unix.Fstat(descriptor, &info)                       // a closed descriptor is then like no open file
	return File{device: uint64(info.Dev), number: info.Ino} //nolint:unconvert // it is narrower on macOS
}

// Descriptor is an open file of a process.
type Descriptor struct {
	Number int
	File   File
	// Pipe is set for a named pipe too.
	Pipe, Socket  bool
	Reads, Writes bool
}

// Members returns the live processes of the given sessions.
func Members(sessions ...int) []int {
	return slices.DeleteFunc(all(), func(pid int) bool {
		id, err := unix.Getsid(pid)
		return err != nil || !slices.Contains(sessions, id) || isZombie(pid)
	})
}

// Descriptors returns the open files of a process. It fails for another user's.
func Descriptors(pid int) ([]Descriptor, error) {
	numbers, err := descriptorNumbers(pid)
	if err != nil {
		return nil, err
	}
	descriptors := make([]Descriptor, 0, len(numbers))
	// Descriptor 0 comes last, so that a file that is being moved there is seen in one place or the other.
	numbers = append(slices.DeleteFunc(numbers, func(number int) bool { return number == 0 }), 0)
	for _, number := range numbers {
		if d, ok := Describe(pid, number); ok {
			descriptors = append(descriptors, d)
		}
	}
	return descriptors, nil
}

// setSignals reads the sets of ignored and caught signals, in which signal 1 is the lowest bit.
func (info *Info) setSignals(ignored, caught uint64) {
	const interrupt, quit = 1 << (unix.SIGINT - 1), 1 << (unix.SIGQUIT - 1)
	info.IgnoresKeyboard = ignored&interrupt != 0 && ignored&quit != 0
	info.HandlesInterrupt = (ignored|caught)&interrupt != 0
}
