package shell

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"shout/parser/shellscan"
	"shout/parser/suggest"
	"shout/runner/sandbox"
)

// Dialect is what differs between shells.
type Dialect struct {
	// Name is what the shell's program is called, less any version.
	Name   string
	Flavor shellscan.Flavor
	// Builtin is the word that reaches a builtin past a function of its name.
	Builtin string
	// Builtins are the words that the shell never looks up on PATH.
	Builtins []string
	// Guard wraps a teardown so that it starts in dir and an unset variable stops it.
	// earlier is the file's other commands, which may define functions that it calls.
	Guard func(code, dir string, earlier []string) string

	// launch returns the arguments that start the driver, and may add to env. The driver
	// writes a report to descriptor 9, waits there for a newline, runs the file
	// named script, and repeats. A report is a line: "saved-status status flags".
	launch func(script string, env *sandbox.Env) []string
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

// Dialects lists the shells that shout knows. The first serves for any other.
var Dialects = []*Dialect{sh, bash, zsh, powerShell}

// Names returns the names of the Dialects.
func Names() []string {
	names := make([]string, len(Dialects))
	for i, d := range Dialects {
		names[i] = d.Name
	}
	return names
}

// Command is a shell as a user names it.
type Command struct {
	Args    []string
	Dialect *Dialect
}

// ParseCommand reads a shell and its arguments. A relative path is taken from dir.
func ParseCommand(line, dir string) (Command, error) {
	args, err := shellscan.Fields(line)
	if err != nil {
		return Command{}, err
	}
	if len(args) == 0 || args[0] == "" {
		return Command{}, errors.New("a shell is missing")
	}
	if strings.Contains(args[0], "/") && !filepath.IsAbs(args[0]) {
		args[0] = filepath.Join(dir, args[0])
	}
	// Later words count, for "env -i bash" and "busybox sh".
	for _, word := range args {
		for _, d := range Dialects {
			if strings.HasPrefix(filepath.Base(word), d.Name) && (word == args[0] || !strings.Contains(word, "=")) {
				return Command{args, d}, nil
			}
		}
	}
	return Command{args, Dialects[0]}, nil
}

// Find returns the shell's executable, looking in the directories of path.
func (c Command) Find(path string) (string, error) {
	if program := LookPath(c.Args[0], path); program != "" {
		return program, nil
	}
	if strings.Contains(c.Args[0], "/") {
		return "", fmt.Errorf("the shell %q is not an executable file", c.Args[0])
	}
	names := Names()
	if slices.Contains(names, c.Args[0]) {
		names = nil
	}
	return "", fmt.Errorf("the shell %q is not on PATH%s", c.Args[0], suggest.Hint(c.Args[0], names))
}

// LookPath returns the executable that name stands for, or "". Unlike
// exec.LookPath, it searches a test's PATH and not the process's own.
func LookPath(name, path string) string {
	candidates := []string{name}
	if !strings.Contains(name, "/") {
		candidates = nil
		for _, dir := range filepath.SplitList(path) {
			if filepath.IsAbs(dir) {
				candidates = append(candidates, dir+"/"+name)
			}
		}
	}
	for _, file := range candidates {
		var info unix.Stat_t
		if unix.Stat(file, &info) == nil && info.Mode&unix.S_IFMT == unix.S_IFREG && unix.Access(file, unix.X_OK) == nil {
			return file
		}
	}
	return ""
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
