// Package prompt gives the user a prompt in a test's own shell.
//
// A script's shell cannot turn into an interactive one, and dash has no line editor at all. So
// the lines are edited here, and the shell runs each as it runs a command of a transcript.
package prompt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"

	"shout/parser/lazy"
	"shout/parser/shellscan"
	"shout/runner/shell"
	"shout/runner/terminal"
)

// Options say what the prompt offers.
type Options struct {
	// Recall, if set, is the command that Up brings first.
	Recall string
	// Expand, if set, turns a command as typed into code for the shell, as for a macro.
	Expand func(command string) string
}

// Check returns why Run would refuse a session, or nil. It runs nothing in it.
func Check(session shell.Session) error {
	if err := shell.CheckLoan(session); err != nil {
		return err
	}
	return CheckTerminal()
}

// CheckTerminal is the part of Check that needs no session.
func CheckTerminal() error {
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) {
		return errors.New("a prompt needs a terminal")
	}
	return nil
}

// Run runs the user's commands in session until they leave by "exit" or Ctrl-D, or the shell ends, or ctx
// is done. The shell outlives "exit" and Ctrl-D, so the session can go on. Ctrl-C raises no signal here meanwhile.
func Run(ctx context.Context, session shell.Session, options Options) error {
	if err := Check(session); err != nil {
		return err
	}
	keyboard := int(os.Stdin.Fd())
	modes, err := term.MakeRaw(keyboard)
	if err != nil {
		return err
	}
	defer term.Restore(keyboard, modes) //nolint:errcheck // it fails only if the terminal has gone
	console, err := terminal.OpenConsole(ctx, session, os.Stdin, os.Stdout)
	if err != nil {
		return err
	}
	defer console.Close(ctx)

	e := &editor{console: console}
	e.history.add(options.Recall)
	defer e.followSize()()
	for session.Alive() {
		command, err := e.readCommand(ctx)
		if errors.Is(err, io.EOF) || leaves().MatchString(command) {
			return nil
		}
		if err != nil {
			return err
		}
		if options.Expand != nil {
			command = options.Expand(command)
		}
		outcome := console.Run(ctx, command)
		if outcome.Err != nil && !errors.Is(outcome.Err, shell.ErrCutShort) {
			return outcome.Err
		}
		e.endOutput(outcome)
	}
	show("the shell has ended\n")
	return nil
}

// leaves matches a command that only ends the shell. It is not run, so that the teardowns have the shell's state.
var leaves = lazy.Regexp(`^\s*(exit|logout)(\s+\d+)?\s*;?\s*$`)

// show writes to the terminal, which is in raw mode.
func show(text string) {
	_, _ = os.Stdout.WriteString(strings.ReplaceAll(text, "\n", "\r\n")) // the next read meets the same failure
}

// endOutput starts a new line unless the command's output did, and shows a failure as a transcript would.
func (e *editor) endOutput(outcome shell.Outcome) {
	// From the first column, a row of spaces just fills the row. From any other, it wraps.
	columns, _ := e.console.Resize()
	show(strings.Repeat(" ", columns) + "\r\x1b[K")
	switch {
	case outcome.Err != nil:
		show(outcome.Err.Error() + "\n")
	case outcome.Status != 0:
		show(fmt.Sprintf("[%d]\n", outcome.Status))
	}
}

// followSize passes on each change of the terminal's size, until stop is called.
func (e *editor) followSize() (stop func()) {
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for range resized {
			columns, rows := e.console.Resize()
			if line := e.line.Load(); line != nil {
				_ = line.SetSize(columns, rows) // the next read meets the same failure
			}
		}
	}()
	return func() {
		signal.Stop(resized)
		close(resized)
		<-done
	}
}

// readCommand reads lines until they make a whole command. Ctrl-C starts afresh.
func (e *editor) readCommand(ctx context.Context) (string, error) {
	e.variables = e.console.Variables(ctx, "PWD", "HOME", "PATH")
	var lines []string
	for {
		label := e.label()
		if len(lines) > 0 {
			label = "> "
		}
		line, err := e.readLine(ctx, label)
		if errors.Is(err, errAbandoned) || errors.Is(err, io.EOF) && len(lines) > 0 {
			lines = nil
			continue
		}
		if err != nil {
			return "", err
		}
		lines = append(lines, line)
		command := strings.Join(lines, "\n")
		switch shape := shellscan.Inspect(e.console.Spec().Dialect.Flavor, command); {
		case shape.Empty:
			lines = nil
		case !shape.Open:
			e.history.add(command)
			return command, nil
		}
	}
}

// label is the first line's prompt, such as "shout ~/src $ ". A test's home is its directory.
func (e *editor) label() string {
	dir, home := e.variables["PWD"], e.variables["HOME"]
	if rest, ok := strings.CutPrefix(dir, home); ok && home != "" && (rest == "" || rest[0] == '/') {
		dir = "~" + rest
	}
	return "shout " + picture(dir) + " $ "
}
