package main

import (
	"runtime"
	"runtime/debug"
	"sync"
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

// restoreGCOnceLarge goes back to the usual percent as soon as the postponed collection would come after more than 24 MB.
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
