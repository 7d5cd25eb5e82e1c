package shell

import (
	"bytes"
	"fmt"

	"golang.org/x/sys/unix"
)

// The orders that a driver waits for.
const (
	orderRun  = "\n"
	orderExit = "x\n"
)

// channel is the files by which shout and a driver talk: a pipe each way, and the script
// to run. The script is a plain file because a shell would read a pipe a byte at a time.
type channel struct {
	scriptPath, ordersPath, reportsPath string
	script, orders, reports             int
	scriptSize                          int
	unread                              buffer
}

func newChannel(prefix string) (*channel, error) {
	c := &channel{scriptPath: prefix + "command", ordersPath: prefix + "orders", reportsPath: prefix + "reports", orders: -1, reports: -1}
	var err error
	c.script, err = openFile(c.scriptPath, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
	// Each pipe is open for both directions, so the driver never waits to open it, and never meets its end.
	if err == nil {
		c.orders, err = makeFIFO(c.ordersPath, unix.O_RDWR)
	}
	if err == nil {
		c.reports, err = makeFIFO(c.reportsPath, unix.O_RDWR)
	}
	if err != nil {
		c.remove()
		return nil, err
	}
	return c, nil
}

// run has the driver run a script.
func (c *channel) run(script string) error {
	if err := c.write([]byte(script)); err != nil {
		return err
	}
	return c.order(orderRun)
}

func (c *channel) write(script []byte) error {
	// Blanks cover the end of a slightly longer script. Truncating makes short commands about 6% slower.
	const mostBlanks = 1024
	if extra := c.scriptSize - len(script); extra > mostBlanks {
		if err := unix.Ftruncate(c.script, int64(len(script))); err != nil {
			return err
		}
	} else if extra > 0 {
		script = append(script, bytes.Repeat([]byte{' '}, extra)...)
	}
	c.scriptSize = len(script)
	for done := 0; done < len(script); {
		n, err := unix.Pwrite(c.script, script[done:], int64(done))
		if err != nil {
			return err
		}
		done += n
	}
	return nil
}

func (c *channel) order(order string) error {
	_, err := unix.Write(c.orders, []byte(order))
	return err
}

// receive returns the driver's report, less its terminator, if the whole of one has come.
func (c *channel) receive() (report string, ok bool) {
	c.unread.readFrom(c.reports)
	if !bytes.HasSuffix(c.unread.bytes, []byte(terminator)) {
		return "", false
	}
	report = c.unread.take()
	return report[:len(report)-len(terminator)], true
}

// clear drops what a shell that has ended did not read, or did not finish writing.
func (c *channel) clear() {
	c.unread.readFrom(c.orders)
	c.unread.readFrom(c.reports)
	c.unread.take()
}

func (c *channel) remove() {
	closeAll(c.script, c.orders, c.reports)
	for _, path := range []string{c.scriptPath, c.ordersPath, c.reportsPath} {
		_ = unix.Unlink(path) // otherwise it goes with the scratch directory
	}
}

// openFile opens a file that no new process gets by accident.
func openFile(path string, flags int) (int, error) {
	fd, err := unix.Open(path, flags|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return -1, fmt.Errorf("%s: %w", path, err)
	}
	return fd, nil
}

// makeFIFO makes a named pipe, and opens it so that a read does not wait.
func makeFIFO(path string, flags int) (int, error) {
	if err := unix.Mkfifo(path, 0o600); err != nil {
		return -1, fmt.Errorf("%s: %w", path, err)
	}
	return openFile(path, flags|unix.O_NONBLOCK)
}

func closeAll(fds ...int) {
	for _, fd := range fds {
		if fd >= 0 {
			_ = unix.Close(fd) // none holds data that is still wanted
		}
	}
}
