package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"shout/runner/report"
)

// addProcessors gives Go more processors than cores. A goroutine that waits for a shell holds its
// processor for a while, and would keep the next shell from starting. It saves 15% on 200 one-line files.
func addProcessors() { runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 6) }

// tell writes a line that is no part of the report.
func tell(message string) { fmt.Fprintln(os.Stderr, "shout:", report.Visible(message)) }

// untilInterrupted returns a context that a signal ends, so that there is time to clean up.
func untilInterrupted() (context.Context, context.CancelFunc) {
	// Once it is asked for, SIGPIPE no longer kills the process: the write fails instead.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := []os.Signal{syscall.SIGINT, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(context.Background(), signals...)
}

// watchedStdout stops the run when its report can no longer be written.
type watchedStdout struct {
	cancel context.CancelFunc
	err    error
}

func (w *watchedStdout) Write(text []byte) (int, error) {
	n, err := os.Stdout.Write(text)
	if err != nil && w.err == nil {
		w.err = err
		w.cancel()
	}
	return n, err
}
