package parser

import (
	"strconv"
	"strings"
)

// Status is an expected exit status: 0 to 255, or one of the constants.
type Status int

const (
	// AnyFailure is "[*]".
	AnyFailure Status = -1
	// AnyStatus is for a syntax that compares the status as a line of output.
	AnyStatus Status = -2
)

// Allows reports whether a command may exit with code.
func (s Status) Allows(code int) bool {
	if s == AnyFailure {
		// 126 and 127 mean that the program never ran.
		return code != 0 && code != 126 && code != 127
	}
	return s == AnyStatus || int(s) == code
}

func (s Status) String() string {
	if s < 0 {
		return "*"
	}
	return strconv.Itoa(int(s))
}

// IsStatus reports whether line would be the status at the end of an expectation.
func IsStatus(line string) bool {
	_, ok := status(line)
	return ok
}

func status(line string) (Status, bool) {
	inner, opened := strings.CutPrefix(line, "[")
	if !opened {
		return 0, false
	}
	inner, closed := strings.CutSuffix(strings.TrimRight(inner, blanks), "]")
	if inner == "*" {
		return AnyFailure, closed
	}
	n, err := strconv.ParseUint(inner, 10, 8)
	return Status(n), closed && err == nil
}

// StatusAt returns the status on a line of output, if the line is its command's status.
func (f *File) StatusAt(line int) (Status, bool) {
	expected, ok := status(f.ContentAt(line).Text)
	if !ok {
		return 0, false
	}
	for _, b := range f.Blocks(f.IndexAt(line)) {
		if b.Kind == Command || b.Kind == Prose {
			break
		}
		for n, text := range eachLine(b.Text(), f.LineOf(b)) {
			if b.Kind == Output && n > line && !IsBlank(text) {
				return 0, false
			}
		}
	}
	return expected, true
}
