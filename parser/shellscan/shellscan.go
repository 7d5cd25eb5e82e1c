// Package shellscan knows just enough shell syntax to tell where a command ends.
//
// It builds no tree and rejects nothing. It reads each line once, and asks for
// another only when a shell would. A shell stops waiting at a syntax error, so
// an error counts as the end: when in doubt, the next line is not a command.
//
// mvdan.cc/sh cannot do this job: it does not report an open heredoc or a final
// backslash as incomplete, and it rejects some valid shell.
package shellscan

import "strings"

// Flavor is a family of shell syntax.
type Flavor uint8

// The flavors.
const (
	POSIX Flavor = iota
	Bash
	Zsh
	PowerShell
)

// Shape is what a scan learns about a command.
type Shape struct {
	// Open is set when a shell would still be waiting for more.
	Open bool
	// Broken is set when the scan ended at a syntax error. It misses many.
	Broken bool
	// Background is set when the command ends in "&".
	Background bool
	// Empty is set when there are only blanks and comments.
	Empty bool
}

// Read scans the command that starts with the line first. It calls more for
// each further line that the command needs. Lines have no line ending.
func Read(flavor Flavor, first string, more func() (string, bool)) Shape {
	if flavor == PowerShell {
		return readPowerShell(first, more)
	}
	return scan(flavor, first, more).shape
}

func scan(flavor Flavor, first string, more func() (string, bool)) *scanner {
	s := &scanner{flavor: flavor, line: first, more: more, shape: Shape{Empty: true}}
	s.list(false)
	s.shape.Broken = s.done && !s.shape.Open
	return s
}

// Inspect scans code of any number of lines and commands.
func Inspect(flavor Flavor, code string) Shape {
	left := true
	more := func() (line string, ok bool) {
		if !left {
			return "", false
		}
		line, code, left = strings.Cut(code, "\n")
		return line, true
	}
	whole := Shape{Empty: true}
	for line, ok := more(); ok; line, ok = more() {
		if shape := Read(flavor, line, more); !shape.Empty {
			shape.Broken = shape.Broken || whole.Broken
			whole = shape
		}
	}
	return whole
}

// FirstWord returns the bounds of the first word of code, in bytes.
func FirstWord(code string) (start, end int) {
	for start < len(code) && (code[start] == ' ' || code[start] == '\t') {
		start++
	}
	// Parentheses stay in the word, so that name() is not taken for a call of name.
	end = start
	for end < len(code) && (!endsWord(code[end]) || code[end] == '(' || code[end] == ')') {
		end++
	}
	return start, end
}

// IsName reports whether text can name a shell variable.
func IsName(text string) bool {
	return text != "" && NameLength(text) == len(text)
}

// NameLength returns the length of the variable name that text starts with.
func NameLength(text string) int {
	for i := range len(text) {
		c := text[i]
		if letter := c|0x20 >= 'a' && c|0x20 <= 'z'; !letter && c != '_' && (i == 0 || c < '0' || c > '9') {
			return i
		}
	}
	return len(text)
}
