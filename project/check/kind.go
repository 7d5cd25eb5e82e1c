package check

import (
	"slices"
	"strings"

	"shout/parser"
	"shout/parser/shellscan"
)

// syntax says how to read the file. A setup file is one that a transcript names,
// or else one with no "$ " command and lines that are plainly shell.
func (c *Checker) syntax() parser.Syntax {
	if c.File.Syntax == parser.Cram {
		return parser.Cram
	}
	if c.UsedBy != nil {
		return parser.Setup
	}
	const headLines = 200
	looksLikeShell, seen := false, 0
	for _, b := range c.File.Blocks(0) {
		for _, line := range b.Lines() {
			if seen++; meantAsCommand(line) || strings.HasPrefix(line, "@setup") || !looksLikeShell && seen > headLines {
				return parser.Transcript
			}
			looksLikeShell = looksLikeShell || isSetupLine(line)
		}
	}
	if looksLikeShell {
		return parser.Setup
	}
	return parser.Transcript
}

func isSetupLine(line string) bool {
	name := line[:shellscan.NameLength(line)]
	rest := line[len(name):]
	return strings.HasPrefix(line, ". ") || name != "" && (strings.HasPrefix(rest, "=") || strings.HasPrefix(strings.TrimLeft(rest, " "), "()")) ||
		strings.HasPrefix(rest, " ") && slices.Contains([]string{"alias", "cd", "cp", "export", "function", "mkdir", "set", "source", "unset"}, name)
}

// meantAsCommand is true of "$echo" too, and not of "$EDITOR".
func meantAsCommand(line string) bool {
	return parser.IsCommand(line) || len(line) > 1 && line[0] == '$' && line[1] >= 'a' && line[1] <= 'z'
}
