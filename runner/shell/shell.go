// Package shell drives real shells, one command at a time, and ends every
// process that they start. It knows nothing of transcripts or expectations.
package shell

import (
	"context"
	"fmt"
	"iter"
	"time"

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
	// Prelude is code to run, unseen, before the first command, and BeforeEach before every one.
	Prelude, BeforeEach string
	// Script is every command to come, for a session that must know them at its start.
	Script iter.Seq[string]
}

// Starter starts a session. It returns as soon as the shell's process exists.
type Starter func(Spec) (Session, error)

// Session is one running shell. Its methods are for one goroutine.
type Session interface {
	// Run runs a command and waits for it. Whatever cuts a command short also
	// ends the shell and its processes.
	Run(ctx context.Context, request Request) Outcome
	// Alive reports whether the shell can take another command.
	Alive() bool
	// Close ends the shell and every process that it started.
	Close() Remains
}

// Request is one command for a session.
type Request struct {
	Code string
	// Timeout is how long the command may take. 0 is no limit.
	Timeout time.Duration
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
