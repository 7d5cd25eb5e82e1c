package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"

	"shout/runner/report"
)

// postponeGC lets the heap reach about 20 MB between collections, for as long as little of it is in use.
// That takes a fifth off checking 500,000 lines, and a tenth off 1,000 files with a setup file.
func postponeGC() {
	usual := debug.SetGCPercent(500)
	afterNextGC(func() {
		// Left to double, the heap of an update at the limits of a file would pass 1 GB.
		debug.SetMemoryLimit(800 << 20)
		restoreGCOnceLarge(usual)
	})
}

func restoreGCOnceLarge(percent int) {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	if stats.NextGC > 24<<20 {
		debug.SetGCPercent(percent)
	} else {
		afterNextGC(func() { restoreGCOnceLarge(percent) })
	}
}

func afterNextGC(action func()) {
	runtime.AddCleanup(new([32]byte), func(action func()) { action() }, action)
}

// addProcessors takes 15% off 200 one-line files. A goroutine that waits for a shell holds its processor
// for a while, and would keep the next shell from starting. A run with one shell would only pay for them.
var addProcessors = sync.OnceFunc(func() { runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 6) })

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
