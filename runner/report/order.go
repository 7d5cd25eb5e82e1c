package report

import (
	"maps"
	"slices"

	"shout/runner/event"
)

// inOrder runs each file's actions in file order, whatever order the files start and end in.
// Actions hold finished text, not results, which may be 64 MiB each. The zero value is ready.
type inOrder struct {
	// next is the first file that has not ended.
	next    int
	waiting map[int]*heldFile
}

type heldFile struct {
	actions []func()
	ended   bool
}

func (o *inOrder) held(index int) *heldFile {
	if o.waiting == nil {
		o.waiting = map[int]*heldFile{}
	}
	if o.waiting[index] == nil {
		o.waiting[index] = &heldFile{}
	}
	return o.waiting[index]
}

// do runs an action once every earlier file has ended. With no file, it comes after those that are waiting.
func (o *inOrder) do(file *event.File, action func()) {
	switch {
	case file == nil && len(o.waiting) > 0:
		last := o.held(slices.Max(slices.Collect(maps.Keys(o.waiting))))
		last.actions = append(last.actions, action)
	case file == nil || file.Index <= o.next:
		action()
	default:
		held := o.held(file.Index)
		held.actions = append(held.actions, action)
	}
}

func (o *inOrder) end(file *event.File) {
	if file.Index > o.next {
		o.held(file.Index).ended = true
	}
	for ended := file.Index == o.next; ended; {
		o.next++
		ended = o.release(o.next)
	}
}

// release runs a file's actions, and reports whether the file has ended.
func (o *inOrder) release(index int) bool {
	held := o.waiting[index]
	if held == nil {
		return false
	}
	delete(o.waiting, index)
	for _, action := range held.actions {
		action()
	}
	return held.ended
}

// flush runs what still waits for a file that never started.
func (o *inOrder) flush() {
	for _, index := range slices.Sorted(maps.Keys(o.waiting)) {
		o.release(index)
	}
}
