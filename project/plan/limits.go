package plan

import (
	"fmt"

	"shout/parser"
)

// The limits that keep a run of any file within about 1 GB of memory.
const (
	maxCommands     = 500_000
	maxPatternLines = 2_000_000
)

// CheckLimits returns an error for a file that has too much in it to be run.
func CheckLimits(file *parser.File) error {
	if countCommands(file) > maxCommands {
		return fmt.Errorf("the file has more than the limit of %d commands", maxCommands)
	}
	if file.End().Line > maxPatternLines && countPatternLines(file) > maxPatternLines {
		return fmt.Errorf("the file has more than the limit of %d expected lines with a wildcard, a pattern or an escape", maxPatternLines)
	}
	return nil
}

func countCommands(file *parser.File) int {
	count := 0
	for _, b := range file.Blocks(0) {
		if b.Kind == parser.Command {
			count++
		}
	}
	return count
}

func countPatternLines(file *parser.File) int {
	count := 0
	for _, b := range file.Blocks(0) {
		if b.Kind != parser.Output || parser.IsPlain(b.Text()) {
			continue
		}
		for _, line := range b.Lines() {
			if !parser.IsPlain(line) {
				count++
			}
		}
	}
	return count
}
