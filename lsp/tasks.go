package lsp

import (
	"context"
	"log"
	"runtime/debug"
	"sync"
	"time"
)

// tasks counts the handlers and the background work that the server's end must wait for.
type tasks struct {
	mu      sync.Mutex
	ended   bool
	running sync.WaitGroup
}

// add counts a task, unless the server has ended. The task must call running.Done.
func (t *tasks) add() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.ended {
		t.running.Add(1)
	}
	return !t.ended
}

// start does work that no request waits for. It must be called from another task.
func (t *tasks) start(work func()) {
	t.running.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				log.Printf("%v\n%s", cause, debug.Stack())
			}
		}()
		work()
	})
}

// wait refuses further handlers, and returns when all tasks have ended.
func (t *tasks) wait() {
	t.mu.Lock()
	t.ended = true
	t.mu.Unlock()
	t.running.Wait()
}

// turn is a lock whose wait can be cancelled.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turn) release() { <-t }

// signal tells one goroutine that there is something to do. Raising it twice is the same as once.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// each calls work whenever the signal has been raised, with at least a pause between two calls, until ctx is done.
func (s signal) each(ctx context.Context, pause time.Duration, work func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s:
		}
		work()
		await(ctx, nil, pause)
	}
}

// await reports whether a channel is closed within some time, and before ctx is done.
func await(ctx context.Context, done <-chan struct{}, patience time.Duration) bool {
	timer := time.NewTimer(patience)
	defer timer.Stop()
	select {
	case <-done:
		return true
	case <-timer.C:
	case <-ctx.Done():
	}
	return false
}
