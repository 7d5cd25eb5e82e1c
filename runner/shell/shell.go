// Package shell drives real shells, one command at a time, and ends every
// process that they start. It knows nothing of transcripts or expectations.
package shell

import (
	"context"
	"fmt"
	"iter"
	"time"

	"shout/runner/sandbox"
)

// MaxOutput is the most that one command may print.
const MaxOutput = 64 << 20

// Spec says how to start a shell.
type Spec struct {
	Command
	// Program is the path of the executable that Args[0] names.
	Program string
	Dir     string
	Env     sandbox.Env
	Pool    *Pool
	// Prelude is code to run, unseen, before the first command, and BeforeEach before every one.
	Prelude, BeforeEach string
	// Script is every command to come, for a session that must know them at its start.
	Script iter.Seq[string]
}

// Starter starts a session. It returns as soon as the shell's process exists.
type Starter func(Spec) (Session, error)

// Session is one running shell. Its methods are for one goroutine.
type Session interface {
	// Run runs code and waits for it. A timeout of 0 is none. Whatever cuts a
	// command short also ends the shell and its processes.
	Run(ctx context.Context, code string, timeout time.Duration) Outcome
	// Alive reports whether the shell can take another command.
	Alive() bool
	// Close ends the shell and every process that it started.
	Close() Remains
}

// Remains is what a closed session leaves to report.
type Remains struct {
	// Background is the last of what processes printed outside their commands.
	Background string
	// Status is the shell's own exit status.
	Status int
}

// Outcome is what became of a command.
type Outcome struct {
	// Output is stdout and stderr together; if Err is set, as far as it got.
	Output   string
	Status   int
	Duration time.Duration
	// Err is set when the command did not run to an exit status.
	Err error
}

// ErrOverflow is the Err of a command that printed too much.
var ErrOverflow = fmt.Errorf("stopped after printing more than the limit of %d MiB", MaxOutput>>20)

// TimeoutError is the Err of a command that took too long.
type TimeoutError time.Duration

func (e TimeoutError) Error() string { return "timed out after " + time.Duration(e).String() }
