// Package history remembers, in the user's cache directory, which tests failed and
// how long each file took. It only chooses and orders files, and never changes a
// verdict. Nothing here fails: a cache that cannot be used is an empty one.
package history

import (
	"path/filepath"
	"slices"
	"sync"
	"time"

	"shout/project/discover"
	"shout/project/source"
	"shout/runner/event"
)

// History is the memory of earlier runs, and the notes of one more. Its methods are safe for several goroutines.
type History struct {
	cache cache

	mu sync.Mutex
	// folders holds the records that have been read, by the tests' directory.
	folders map[string]records
	// attempts holds what this run has done with each file.
	attempts map[string]*attempt
	// retried holds, for each file, the cases that Failed chose.
	retried map[string]map[key]bool
}

// New returns the history for one run. It reads nothing until asked.
func New() *History {
	return &History{cache: userCache(), folders: map[string]records{}, attempts: map[string]*attempt{}, retried: map[string]map[key]bool{}}
}

func (h *History) recordOf(path string) record {
	h.mu.Lock()
	defer h.mu.Unlock()
	dir, name := filepath.Split(path)
	known, isRead := h.folders[dir]
	if !isRead {
		known = h.cache.read(dir)
		h.folders[dir] = known
	}
	return known[name]
}

// Expected returns how long a whole run of a file took, or 0.
func (h *History) Expected(path string) time.Duration { return h.recordOf(path).duration }

// FailuresFirst returns the targets with those that failed in front, and otherwise in their order.
func (h *History) FailuresFirst(targets []discover.Target) []discover.Target {
	var failed, others []discover.Target
	for _, target := range targets {
		if len(h.recordOf(target.Path).failures) > 0 {
			failed = append(failed, target)
		} else {
			others = append(others, target)
		}
	}
	return append(failed, others...)
}

// Failed returns the targets that failed or did not run. In a file of isolated cases, it selects only such cases.
func (h *History) Failed(targets []discover.Target, files *source.Files) []discover.Target {
	var failed []discover.Target
	for _, target := range targets {
		failures := h.recordOf(target.Path).failures
		if len(failures) == 0 {
			continue
		}
		if len(target.Lines) == 0 {
			target.Lines = h.selectCases(target, failures, files)
		}
		failed = append(failed, target)
	}
	return failed
}

// selectCases returns the line of each failed case's heading, or nil if the whole file has to run.
func (h *History) selectCases(target discover.Target, failures []failure, files *source.Files) []int {
	if target.Err != nil || !target.Format.Directives || slices.Contains(failures, wholeFile) {
		return nil
	}
	p, _ := target.Format.Read(target.Path, files, target.Settings)
	if p == nil || !p.Isolate {
		return nil
	}
	isFound := map[key]bool{}
	for _, f := range failures {
		isFound[f.inCase] = false
	}
	var lines []int
	for _, section := range p.File.Sections() {
		name := keyOf(section.Path)
		if _, hasFailed := isFound[name]; hasFailed && section.Commands > 0 {
			isFound[name] = true
			lines = append(lines, section.Line)
		}
	}
	for _, found := range isFound {
		// The case may be there under a new name.
		if !found {
			return nil
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.retried[target.Path] = isFound
	return lines
}

// Begin tells which files the run is meant to have. One that it never starts counts as not run.
func (h *History) Begin(targets []discover.Target) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, target := range targets {
		h.attempts[target.Path] = &attempt{isPartial: len(target.Lines) > 0}
	}
}

// Observe takes note of an event of the run.
func (h *History) Observe(e event.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch e := e.(type) {
	case *event.Result:
		if a := h.attempts[e.File.Path]; a != nil {
			a.add(e)
		}
	case *event.FileEnd:
		if a := h.attempts[e.File.Path]; a != nil {
			a.end(e)
		}
	}
}

// Mended tells that every failure which this run found in a file has been accepted.
// With no run of the file, it is every failure that is remembered.
func (h *History) Mended(path string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	a := h.attempts[path]
	if a == nil {
		h.attempts[path] = &attempt{hasEnded: true, isComplete: true}
		return
	}
	a.failures = nil
}

// Save adds the run to the cache.
func (h *History) Save() {
	h.mu.Lock()
	defer h.mu.Unlock()
	names := map[string][]string{}
	for path := range h.attempts {
		dir, name := filepath.Split(path)
		names[dir] = append(names[dir], name)
	}
	for dir := range names {
		h.cache.update(dir, func(known records) {
			for _, name := range names[dir] {
				known[name] = h.attempts[dir+name].applyTo(known[name], h.retried[dir+name])
			}
		})
	}
	clear(h.attempts)
	clear(h.folders)
	clear(h.retried)
}
