package teardown

import (
	"fmt"
	"runtime"
	"testing"

	"shout/project/dialect"
)

// A file may have half a million commands, and a syntax tree takes kilobytes.
func TestScanKeepsNoTreeThatIsNotCalled(t *testing.T) {
	const commands = 5000
	codes := []string{}
	for i := range commands {
		codes = append(codes, fmt.Sprintf("f%d() { v=$(echo a) && g x y z; }", i))
	}
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := heap()
	var atLast int
	// The last command's script is looked for when all the others have been read.
	language := posix{dialect: dialect.All[0], findScript: func(string) string {
		atLast = heap()
		return ""
	}}
	language.scan(append(codes, ". ./lib"))
	if each := (atLast - before) / commands; atLast == 0 || each > 1000 {
		t.Errorf("each command holds %d bytes", each)
	}
}
