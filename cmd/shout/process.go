package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"shout/runner/report"
)

// tell writes a line that is no part of the report.
func tell(message string) { fmt.Fprintln(os.Stderr, "shout:", report.Visible(message)) }

// untilInterrupted returns a context that a signal ends, so that there is time to clean up.
func untilInterrupted() context.Context {
	// Once it is asked for, SIGPIPE no longer kills the process: the write fails instead.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := []os.Signal{syscall.SIGINT, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, _ := signal.NotifyContext(context.Background(), signals...) // it lasts as long as the process
	return ctx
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
