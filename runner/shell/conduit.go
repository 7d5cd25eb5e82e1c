package shell

import (
	"bytes"
	"fmt"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// conduit is the two files through which a shell gets its commands and gives their output.
type conduit struct {
	prefix string
	// script holds the next command. Shells would read it from a socket a byte at a time.
	script     int
	scriptSize int
	pipe       *fifo
	pipes      int // how many were made
}

func (c *conduit) scriptPath() string { return c.prefix + "command" }

func (c *conduit) newPipe() (*fifo, error) {
	c.pipes++
	return newFIFO(c.prefix + "output" + strconv.Itoa(c.pipes))
}

func (c *conduit) write(command string) (err error) {
	text := []byte(command)
	if slack := c.scriptSize - len(text); slack > 1024 {
		err = unix.Ftruncate(c.script, int64(len(text)))
	} else if slack > 0 {
		text = append(text, bytes.Repeat([]byte{' '}, slack)...) // cheaper than truncating
	}
	c.scriptSize = len(text)
	for done, n := 0, 0; err == nil && done < len(text); done += n {
		n, err = unix.Pwrite(c.script, text[done:], int64(done))
	}
	return err
}

func (c *conduit) remove() {
	closeAll(c.script)
	_ = unix.Unlink(c.scriptPath()) // otherwise it goes with the scratch directory
	if c.pipe != nil {
		c.pipe.remove()
	}
}

// Pool passes conduits on from one shell to the next, since making and removing files costs more than most commands.
type Pool struct {
	// Scratch returns a new prefix for paths in a private directory.
	Scratch func() (string, error)

	mu   sync.Mutex
	free []*conduit
}

func (p *Pool) take() (c *conduit, err error) {
	p.mu.Lock()
	if last := len(p.free) - 1; last >= 0 {
		c, p.free = p.free[last], p.free[:last]
	}
	if p.mu.Unlock(); c != nil {
		// A program may have made its output non-blocking, for all who share it.
		_, _ = unix.FcntlInt(uintptr(c.pipe.w), unix.F_SETFL, 0)
		return c, nil
	}
	c = &conduit{}
	if c.prefix, err = p.Scratch(); err != nil {
		return nil, err
	}
	if c.script, err = unix.Open(c.scriptPath(), unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600); err != nil {
		return nil, fmt.Errorf("%s: %w", c.scriptPath(), err)
	}
	if c.pipe, err = c.newPipe(); err != nil {
		c.remove()
		return nil, err
	}
	return c, nil
}

// give takes back a conduit that is empty and that no process holds.
func (p *Pool) give(c *conduit) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, c)
}

// Close removes the conduits, once every session has closed.
func (p *Pool) Close() {
	for _, c := range p.free {
		c.remove()
	}
}
