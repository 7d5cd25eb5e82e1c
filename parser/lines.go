package parser

import (
	"strings"
)

// blanks is what may pad a directive, a status or a lone "...".
const blanks = " \t"

// promptWidth returns the length of the mark and the space that start line, or 0.
func promptWidth(line string, mark byte) int {
	switch {
	case len(line) < 2 || line[0] != mark:
		return 0
	case line[1] == ' ' || line[1] == '\t':
		return 2
	case strings.HasPrefix(line[1:], "\u00a0"):
		return 1 + len("\u00a0")
	}
	return 0
}

func commandPrefix(line string) int { return promptWidth(line, '$') }

func continuationPrefix(line string) int {
	if line == ">" {
		return 1
	}
	return promptWidth(line, '>')
}

func isComment(line string) bool { return line != "" && line[0] == '#' }

// IsBlank reports whether line would be a separator at the end of an expectation.
func IsBlank(line string) bool { return strings.TrimSpace(line) == "" }

// IsCommand reports whether line starts a command.
func IsCommand(line string) bool { return commandPrefix(line) > 0 }

// IsContinuation reports whether line would continue an unfinished command.
func IsContinuation(line string) bool { return continuationPrefix(line) > 0 }

// IsReserved reports whether line is never expected output, wherever it stands.
func IsReserved(line string) bool {
	return isComment(line) || commandPrefix(line) > 0 || isLateDirective(line)
}

// isHeading reports whether line is two or more "#", a blank and a name.
func isHeading(line string) bool {
	if !strings.HasPrefix(line, "##") {
		return false
	}
	rest := strings.TrimLeft(line, "#")
	name := strings.TrimSpace(rest)
	return name != "" && !strings.HasPrefix(rest, name)
}
