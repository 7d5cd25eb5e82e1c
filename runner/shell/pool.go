package shell

import (
	"sync"

	"golang.org/x/sys/unix"
)

// Pool is what the sessions of one run share: a watchdog, and files that pass from one shell
// to the next. Making and removing those for each shell makes a run of many short files take about 7% more processor time.
type Pool struct {
	// Scratch returns a new prefix for paths in a private directory.
	Scratch func() (string, error)

	watchdog watchdog
	channels spares[channel]
	fifos    spares[fifo]
}

// spares holds things that are not in use.
type spares[T any] struct {
	mu   sync.Mutex
	free []*T
}

// take returns a spare, or nil.
func (s *spares[T]) take() *T {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.free) == 0 {
		return nil
	}
	last := s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
	return last
}

func (s *spares[T]) give(spare *T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free = append(s.free, spare)
}

func (p *Pool) takeChannel() (*channel, error) {
	c := p.channels.take()
	if c != nil {
		return c, nil
	}
	prefix, err := p.Scratch()
	if err != nil {
		return nil, err
	}
	return newChannel(prefix)
}

// giveChannel takes back the channel of a shell that has ended.
func (p *Pool) giveChannel(c *channel) {
	c.clear()
	p.channels.give(c)
}

func (p *Pool) takeFIFO() (*fifo, error) {
	f := p.fifos.take()
	if f != nil {
		return f, nil
	}
	prefix, err := p.Scratch()
	if err != nil {
		return nil, err
	}
	return newFIFO(prefix)
}

func (p *Pool) takeFIFOs(count int) ([]*fifo, error) {
	var fifos []*fifo
	for range count {
		f, err := p.takeFIFO()
		if err != nil {
			for _, taken := range fifos {
				p.fifos.give(taken)
			}
			return nil, err
		}
		fifos = append(fifos, f)
	}
	return fifos, nil
}

// giveFIFO reads the rest of a pipe into tail, and takes the pipe back unless some process still holds it.
func (p *Pool) giveFIFO(f *fifo, tail *Tail) {
	f.closeWriter()
	ended := tail.readFrom(f.reader)
	if !ended {
		ended = tail.readFrom(f.reader) // a read that finds bytes does not also find the end
	}
	if !ended {
		f.remove()
		return
	}
	var err error
	f.writer, err = openFile(f.path, unix.O_WRONLY)
	if err != nil {
		f.remove()
		return
	}
	p.fifos.give(f)
}

// Prepare starts the watchdog while the caller reads its first file. That takes 5% off a cram file of 1,000 builtins.
func (p *Pool) Prepare() { p.watchdog.startEarly(p.Scratch) }

// Watch has every process of a session ended if shout is killed before Unwatch. session is its leader's id.
func (p *Pool) Watch(session int) error { return p.watchdog.add(session, p.Scratch) }

// Unwatch undoes Watch.
func (p *Pool) Unwatch(session int) { p.watchdog.remove(session) }

// Close ends the watchdog and removes the files, once every session has closed.
func (p *Pool) Close() {
	p.watchdog.close()
	for _, c := range p.channels.free {
		c.remove()
	}
	for _, f := range p.fifos.free {
		f.remove()
	}
}
