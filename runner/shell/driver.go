package shell

import (
	"strings"

	"shout/parser/shellscan"
	"shout/project/dialect"
	"shout/project/environ"
)

// driver is how one dialect is driven.
type driver struct {
	guard func(code, dir string, earlier []string) string

	// launch returns the arguments that start the driver, and may add to env. The driver
	// writes a report to descriptor 9, waits there for a newline, runs the file
	// named script, and repeats. A report is a line: "saved-status status flags".
	launch func(script string, env *environ.Env) []string
	// wrap returns the text of that file for one command.
	wrap func(turn) string
	// exit is the command that ends the shell.
	exit string
	// movesOutput is set if wrap can point the shell at a new output pipe.
	movesOutput bool
}

// turn is one command and the state to restore for it.
type turn struct {
	code, before string
	shape        shellscan.Shape
	status       int
	flags        string // as in $-
	// oldPipe and newPipe are set when the shell must leave its pipe to a background job.
	oldPipe, newPipe string
}

var drivers = map[*dialect.Dialect]*driver{dialect.Sh: sh, dialect.Bash: bash, dialect.Zsh: zsh, dialect.PowerShell: powerShell}

// Guard wraps a teardown so that it starts in dir and an unset variable stops it.
// earlier is the file's other commands, which may define functions that it calls.
func Guard(d *dialect.Dialect, code, dir string, earlier []string) string {
	return drivers[d].guard(code, dir, earlier)
}

// oneLine joins the lines of an embedded script, less its comments. Shells put
// the driver's line number in their messages, and 1 is the one that surprises least.
func oneLine(script string) string {
	var words []string
	for line := range strings.Lines(script) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			words = append(words, line)
		}
	}
	return strings.Join(words, " ")
}
