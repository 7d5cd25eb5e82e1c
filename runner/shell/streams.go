package shell

import (
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// Pumper has work to do while a session waits for its shell.
type Pumper interface {
	// Watch appends what to wait for, and says how soon Pump is due in any case. 0 is no limit.
	Watch(fds []unix.PollFd) (all []unix.PollFd, within time.Duration)
	// Pump comes after each wait while a command, or a filter that it left, goes on. An error cuts the command short.
	Pump() error
}

// Streams are a shell's standard input, output and error, and what collects a command's output from them.
type Streams interface {
	Pumper
	// Files returns the shell's descriptors 0, 1 and 2, which stay open until Renew or Close.
	// If controlling is set, the first is a terminal that becomes the shell's own.
	Files() (stdio [3]int, controlling bool)
	// Begin comes before each command, and once with an empty request while the shell starts.
	Begin(shellPID int, request Request) error
	// End reads what is left, and puts the output in outcome. If the command was cut short,
	// outcome.Err is set already, and its processes are yet to be ended.
	End(outcome *Outcome)
	// Drain reads what there is as the background's.
	Drain()
	// Renew leaves the present files to a job that holds them, and returns the paths of those that
	// replace descriptors 1 and 2. It returns none if they cannot be replaced, as for a terminal.
	Renew() (paths []string, err error)
	// Close comes when every process has ended, and returns the last of the background's output.
	Close() (background string)
}

// fifo is a named pipe, which a running shell can be told to open. Output cannot
// go to a file, because ">/dev/stderr" would truncate that.
type fifo struct {
	path string
	// writer is held while the shell may be using the pipe, so that reader meets no end.
	reader, writer int
}

func newFIFO(prefix string) (*fifo, error) {
	f := &fifo{path: prefix + "output", writer: -1}
	var err error
	f.reader, err = makeFIFO(f.path, unix.O_RDONLY)
	if err == nil {
		f.writer, err = openFile(f.path, unix.O_WRONLY)
	}
	if err != nil {
		f.remove()
		return nil, err
	}
	return f, nil
}

func (f *fifo) closeWriter() {
	closeAll(f.writer)
	f.writer = -1
}

func (f *fifo) remove() {
	closeAll(f.reader, f.writer)
	_ = unix.Unlink(f.path) // otherwise it goes with the scratch directory
}

func readable(fd int) unix.PollFd { return unix.PollFd{Fd: int32(fd), Events: unix.POLLIN} }

// pipes are the usual Streams: no input, and one pipe for output or one for each of stdout and stderr.
type pipes struct {
	pool    *Pool
	null    int
	current []*fifo
	output  [2]buffer // for each of current
	// old are the pipes that were left to jobs.
	old        []*fifo
	background Tail
}

func newPipes(pool *Pool, splitStderr bool) (*pipes, error) {
	null, err := openFile(os.DevNull, unix.O_RDONLY)
	if err != nil {
		return nil, err
	}
	count := 1
	if splitStderr {
		count = 2
	}
	current, err := pool.takeFIFOs(count)
	if err != nil {
		closeAll(null)
		return nil, err
	}
	return &pipes{pool: pool, null: null, current: current}, nil
}

func (p *pipes) stdout() *fifo { return p.current[0] }

func (p *pipes) stderr() *fifo { return p.current[len(p.current)-1] }

func (p *pipes) Files() ([3]int, bool) {
	return [3]int{p.null, p.stdout().writer, p.stderr().writer}, false
}

// Begin reads nothing. Output that came between commands stays in the pipe, and counts for this one.
func (p *pipes) Begin(_ int, request Request) error {
	p.output[0].reserve(p.stdout().reader, min(request.ExpectedSize, MaxOutput))
	return nil
}

func (p *pipes) Watch(fds []unix.PollFd) ([]unix.PollFd, time.Duration) {
	for _, f := range p.current {
		fds = append(fds, readable(f.reader))
	}
	for _, f := range p.old {
		fds = append(fds, readable(f.reader))
	}
	return fds, 0
}

func (p *pipes) Pump() error {
	p.drainOld()
	for i, f := range p.current {
		p.output[i].readFrom(f.reader)
	}
	if len(p.output[0].bytes)+len(p.output[1].bytes) > MaxOutput {
		return ErrOverflow
	}
	return nil
}

func (p *pipes) End(outcome *Outcome) {
	err := p.Pump()
	if outcome.Err == nil {
		outcome.Err = err
	}
	outcome.Output = p.output[0].take()
	outcome.Stderr = p.output[1].take()
}

func (p *pipes) Drain() {
	p.drainOld()
	for _, f := range p.current {
		p.background.readFrom(f.reader)
	}
}

// drainOld reads the old pipes, and removes those that no process holds any more.
func (p *pipes) drainOld() {
	p.old = slices.DeleteFunc(p.old, func(f *fifo) bool {
		ended := p.background.readFrom(f.reader)
		if ended {
			f.remove()
		}
		return ended
	})
}

func (p *pipes) Renew() ([]string, error) {
	fresh, err := p.pool.takeFIFOs(len(p.current))
	if err != nil {
		return nil, err
	}
	for _, f := range p.current {
		f.closeWriter()
	}
	p.old = append(p.old, p.current...)
	p.current = fresh
	return []string{p.stdout().path, p.stderr().path}, nil
}

func (p *pipes) Close() string {
	closeAll(p.null)
	p.drainOld()
	for _, f := range p.old {
		f.remove()
	}
	for _, f := range p.current {
		p.pool.giveFIFO(f, &p.background)
	}
	return p.background.String()
}
