package runner

import (
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// maxHookOutput is how much of the end of a hook's output is shown.
const maxHookOutput = 64 << 10

// hookOutput collects what a hook prints. It is a pipe, since on Linux ">/dev/stderr" would empty a file.
type hookOutput struct {
	reader, writer *os.File
	tail           []byte
	// copied gets nil once no process holds the pipe, or else why reading stopped.
	copied chan error
}

func newHookOutput() (*hookOutput, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	o := &hookOutput{reader: reader, writer: writer, copied: make(chan error)}
	go func() {
		_, err := io.Copy(o, reader)
		o.copied <- err
	}()
	return o, nil
}

func (o *hookOutput) Write(text []byte) (int, error) {
	o.tail = append(o.tail, text...)
	o.tail = o.tail[max(0, len(o.tail)-maxHookOutput):]
	return len(text), nil
}

// finish returns the end of the output. If the hook has left a process that holds the pipe, it stops reading after limit.
func (o *hookOutput) finish(limit time.Duration) string {
	_ = o.writer.Close()
	_ = o.reader.SetReadDeadline(time.Now().Add(limit)) // every pipe can have one
	if err := <-o.copied; err != nil {
		discardRest(o.reader)
	}
	_ = o.reader.Close()
	return string(o.tail)
}

// discardRest leaves a pipe to a process that reads it to its end. A server that a
// hook has left running would be killed by writing to a pipe that nothing reads.
func discardRest(pipe *os.File) {
	cmd := exec.Command("/bin/sh", "-c", "command -p cat")
	cmd.Dir = "/"
	cmd.Stdin = pipe
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err == nil {
		go cmd.Wait() //nolint:errcheck // it only has to be reaped
	}
}
