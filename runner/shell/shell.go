// Package shell drives real shells, one command at a time, and ends every
// process that they start. It knows nothing of transcripts or expectations.
package shell

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"shout/parser/keys"
	"shout/project/dialect"
	"shout/project/environ"
)

// MaxOutput is the most that one command may print.
const MaxOutput = 64 << 20

// Spec says how to start a shell.
type Spec struct {
	dialect.Command
	// Program is the path of the executable that Args[0] names.
	Program string
	Dir     string
	Env     environ.Env
	Pool    *Pool
	// SplitStderr keeps standard error apart, in Outcome.Stderr.
	SplitStderr bool
	// Prelude is code to run, unseen, before the first command, and BeforeEach before every one.
	Prelude, BeforeEach string
	// Script is every command to come, for a session that must know them at its start.
	Script iter.Seq[string]
}

// Starter starts a session. It returns as soon as the shell's process exists.
type Starter func(Spec) (Session, error)

// Session is one running shell. Its methods are for one goroutine.
type Session interface {
	// Run runs a command and waits for it. A timeout, an interrupt or
	// too much output also ends the shell and its processes.
	Run(ctx context.Context, request Request) Outcome
	// Alive reports whether the shell can take another command.
	Alive() bool
	// Close ends the shell and every process that it started.
	Close() Remains
}

// Request is one command for a session.
type Request struct {
	// Code may be empty, to only assign or read.
	Code string
	// Timeout is how long the command may take. 0 is no limit.
	Timeout time.Duration
	// ExpectedSize is a guess at the size of the output. A good one spares copying it as it grows.
	ExpectedSize int
	// Assign holds variables to set before the command. A value is never evaluated.
	Assign map[string]string
	// Read names the variables for Outcome.Variables. In PowerShell, NAME is $NAME or
	// else $env:NAME, while "variable:NAME" and "env:NAME" are exactly one of them.
	Read []string
	// Status, if set, is the value that $? gets before the command.
	Status *int
	// KeepStatus leaves $? as it was, and keeps a failure from tripping "set -e".
	KeepStatus bool
	// Dialogue is what to type, in a session that has a terminal.
	Dialogue keys.Dialogue
}

// Remains is what a closed session leaves to report.
type Remains struct {
	// Background is the last of what processes printed outside their commands.
	Background string
	// Status is the shell's own exit status.
	Status int
	// Skip, if set, is why the session's commands are not to be judged after all.
	Skip string
}

// Outcome is what became of a command.
type Outcome struct {
	// Output is stdout, with stderr unless Spec.SplitStderr is set. If Err is set, it is as far as it got.
	Output string
	Stderr string
	// Frames are what a terminal showed before each input, and at the end.
	Frames []keys.Frame
	// Variables holds those of Request.Read that are set. It is nil if they could not be read.
	Variables map[string]string
	Status    int
	Duration  time.Duration
	// Err is set when the command did not run to an exit status. The shell may still be alive.
	Err error
}

// ErrOverflow is the Err of a command that printed too much.
var ErrOverflow = fmt.Errorf("stopped after printing more than the limit of %d MiB", MaxOutput>>20)

// ErrCutShort is the Err of a command that a stray "break" or "continue" ended.
var ErrCutShort = errors.New(`the command was cut short by a "break" or "continue" outside any loop`)

// TimeoutError is the Err of a command that took too long.
type TimeoutError time.Duration

func (e TimeoutError) Error() string { return "timed out after " + time.Duration(e).String() }
