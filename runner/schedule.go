package runner

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"syscall"
	"time"

	"shout/project/discover"
)

// lookahead is how many tasks get their directory and shell before their turn.
// Starting a shell takes longer than most commands, so this takes a quarter off 200 short cases. More is no faster.
const lookahead = 1

// queue hands tasks to the workers.
type queue struct {
	tasks chan *task
	// turn makes taking a task and starting its file one step, so that files start in order.
	turn sync.Mutex
}

// runFiles runs the targets.
func (s *suite) runFiles(ctx context.Context, targets []discover.Target) {
	workers, ahead := fitDescriptors(s.options.Jobs())
	q := &queue{tasks: make(chan *task, ahead)}
	var working sync.WaitGroup
	started := 0
	for _, index := range s.startOrder(targets, workers) {
		if s.stopping(ctx) {
			break
		}
		for t := range s.newFileRun(ctx, index, targets[index]).tasks(workers > 1) {
			if started < workers {
				started++
				working.Go(func() { q.work(ctx) })
			} else if ahead > 0 {
				t.startEarly()
			}
			q.tasks <- t
		}
	}
	close(q.tasks)
	working.Wait()
}

func (q *queue) work(ctx context.Context) {
	for {
		q.turn.Lock()
		t, ok := <-q.tasks
		begun := ok && t.file.begin(ctx)
		q.turn.Unlock()
		if !ok {
			return
		}
		if begun {
			t.run()
		}
		t.release()
	}
}

// startOrder returns the indexes of the targets in the order to start them.
func (s *suite) startOrder(targets []discover.Target, workers int) []int {
	order := make([]int, len(targets))
	for i := range order {
		order[i] = i
	}
	// Under fail-fast the order decides which files run, and what is remembered must not.
	if s.options.Expected == nil || workers == 1 || s.options.FailFast {
		return order
	}
	durations := make([]time.Duration, len(targets))
	for i, target := range targets {
		// A file that has not been timed may be the longest of all.
		durations[i] = cmp.Or(s.options.Expected(target.Path), math.MaxInt64)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(durations[b], durations[a]) })
	return order
}

// fitDescriptors returns how many tasks can run, and wait their turn, within the limit on open files.
func fitDescriptors(wanted int) (workers, ahead int) {
	const reserved, perTask = 24, 16
	room := wanted + lookahead + 1
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil && limit.Cur < uint64(reserved+room*perTask) {
		return max(1, min(wanted, (int(limit.Cur)-reserved)/perTask)), 0
	}
	return wanted, lookahead
}
