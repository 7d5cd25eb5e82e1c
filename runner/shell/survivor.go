package shell

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"shout/runner/proc"
)

// survivor is a process as one look found it.
type survivor struct {
	info        proc.Info
	descriptors []proc.Descriptor
	// hidden is set if the system does not show its descriptors, as for sudo.
	hidden bool
	// hasReadPipe is set if its eldest ancestor was ever seen with a pipe as its standard input.
	hasReadPipe bool
	// doubtful is set for a filter that may well be a job, as one that "&" started may.
	doubtful bool
	// stale is set once the command after which it was looked at is over.
	stale bool
}

// inspect looks at a process. For one that has ended, it returns a survivor that holds nothing.
func inspect(pid int) (p *survivor, alive bool) {
	info, alive := proc.Inspect(pid)
	if !alive {
		return &survivor{}, false
	}
	descriptors, err := proc.Descriptors(pid)
	return &survivor{info: info, descriptors: descriptors, hidden: errors.Is(err, fs.ErrPermission)}, true
}

// isSeenWriting reports whether a process has one of the files open for writing, as far as the system shows.
func isSeenWriting(pid int, files ...proc.File) bool {
	descriptors, _ := proc.Descriptors(pid)
	return (&survivor{descriptors: descriptors}).mayWrite(files...)
}

// input returns the process's standard input, if that is a pipe.
func (p *survivor) input() (pipe proc.File, ok bool) {
	for _, d := range p.descriptors {
		if d.Number == 0 {
			return d.File, d.Pipe && d.Reads
		}
	}
	return pipe, false
}

func (p *survivor) readsPipe() bool {
	_, ok := p.input()
	return ok
}

// mayBeFilter reports whether a process that does not seem to read a pipe may be a filter all the same.
func (p *survivor) mayBeFilter() bool {
	if p.hidden {
		return !p.info.IgnoresKeyboard
	}
	// A shell's child may not yet have had the time to make the pipe its standard input.
	starting := p.info.Forked && p.info.Running && p.info.CPU < 20*time.Millisecond
	// tr closes its standard input before it flushes its output.
	ending := !slices.ContainsFunc(p.descriptors, func(d proc.Descriptor) bool { return d.Number == 0 })
	return starting || ending
}

func (p *survivor) mayWrite(files ...proc.File) bool {
	return p.hidden || slices.ContainsFunc(p.descriptors, func(d proc.Descriptor) bool { return d.Writes && slices.Contains(files, d.File) })
}

// mayFeed reports whether p may write to a filter's input.
func (p *survivor) mayFeed(filter *survivor, streams []proc.File) bool {
	if filter.hidden {
		return slices.ContainsFunc(p.descriptors, func(d proc.Descriptor) bool { return d.Pipe && d.Writes && !slices.Contains(streams, d.File) })
	}
	input, readsPipe := filter.input()
	return readsPipe && p.mayWrite(input)
}
