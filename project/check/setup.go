package check

import (
	"slices"
	"strings"

	"shout/parser"
	"shout/parser/shellscan"
)

// isSetup reports whether to read the file as a setup file: one that a transcript
// names, or else one with no "$ " command and lines that are plainly shell.
func (c *Checker) isSetup() bool {
	if !c.Format.MayBeSetup {
		return false
	}
	if c.UsedBy != nil {
		return true
	}
	const headLines = 200
	looksLikeShell := false
	seen := 0
	for _, b := range c.File.Blocks(0) {
		for _, line := range b.Lines() {
			seen++
			if meantAsCommand(line) || strings.HasPrefix(line, "@setup") || !looksLikeShell && seen > headLines {
				return false
			}
			looksLikeShell = looksLikeShell || isSetupLine(line)
		}
	}
	return looksLikeShell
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
