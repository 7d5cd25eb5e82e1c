package parser

import (
	"iter"
	"strings"

	"shout/parser/shellscan"
)

// Unprompted returns the expected lines [first, last] that would finish the command if each
// started with "> ", as when a heredoc is pasted in. ok is false if the command needs none, or they would not do.
func (c *Case) Unprompted() (first, last int, ok bool) {
	if !c.Continues || len(c.Expected) == 0 {
		return 0, 0, false
	}
	nextExpected, stop := iter.Pull2(c.ExpectedLines())
	defer stop()
	code := strings.Split(c.Code, "\n")
	more := func() (string, bool) {
		if len(code) > 0 {
			line := code[0]
			code = code[1:]
			return line, true
		}
		n, line, found := nextExpected()
		last = n
		ok = found
		return line[continuationPrefix(line):], found
	}
	var shape shellscan.Shape
	for len(code) > 0 {
		line, _ := more()
		shape = shellscan.Read(c.Flavor, line, more)
	}
	return c.Expected[0].Line, last, ok && !shape.Broken
}
