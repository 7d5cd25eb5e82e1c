package shell

import (
	"strings"

	"shout/parser/shellscan"
	"shout/project/dialect"
	"shout/project/environ"
)

// driver is the loop that runs in a shell, and the code that shout gives it.
//
// The loop first reads a line from descriptor 9. Then it writes a report to its
// channel, waits there for an order, runs the channel's script, and repeats.
type driver interface {
	// launch returns the arguments that start the loop. It may change env.
	launch(c *channel, env *environ.Env) []string
	// refine returns the driver for what the shell turned out to be, given those of versionVariables that it has.
	refine(versions map[string]string) driver
	// wrap returns the script for one turn.
	wrap(t turn) string
	// isName reports whether a request may read or assign a variable of this name.
	isName(name string) bool
	// assign returns code that gives a variable a value.
	assign(name, value string) (string, error)
	// move returns code that points a descriptor at another file for good.
	move(r redirection) string
	// waitsOnStdin reports whether the loop has the pipe of orders as its standard input while it waits.
	waitsOnStdin() bool
	// canRedirect reports whether a turn's redirections may include a descriptor.
	canRedirect(descriptor int) bool
}

var drivers = map[*dialect.Dialect]driver{dialect.Sh: sh, dialect.Bash: bash, dialect.Zsh: zsh, dialect.PowerShell: powerShell{}}

// versionVariables are in the first report. They tell which shell is behind the name sh.
var versionVariables = []string{"BASH_VERSION", "KSH_VERSION", "YASH_VERSION", "ZSH_VERSION", "RANDOM"}

// turn is one round of the driver's loop.
type turn struct {
	// before runs first, unseen.
	before string
	code   string
	shape  shellscan.Shape
	// state is what the code is to find.
	state state
	// read names the variables to report.
	read []string
	// mayFail keeps a failure from ending the shell.
	mayFail bool
	// redirections hold for the code alone.
	redirections []redirection
}

// state is what a command leaves for the next, and the driver's own commands would disturb.
type state struct {
	status       int    // $?
	flags        string // $-
	lastArgument string // $_
	pipeStatus   string // bash's PIPESTATUS and zsh's pipestatus
}

// redirection points a descriptor at a named pipe or a terminal.
type redirection struct {
	descriptor int
	path       string
	// reads is set if the file is opened for reading too.
	reads bool
}

// oneLine joins the lines of an embedded script, less its comments. Shells put
// the driver's line number in their messages, and 1 is the one that surprises least.
func oneLine(script string) string {
	var words []string
	for line := range strings.Lines(script) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			words = append(words, line)
		}
	}
	return strings.Join(words, " ")
}
