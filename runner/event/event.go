// Package event is the stream that a run produces. Every report format and the
// server consume it, and nothing else.
package event

import (
	"time"

	"shout/expect"
	"shout/expect/update"
	"shout/parser"
	"shout/project/plan"
)

// Event is one of the types in this package. Those of one file come in order,
// from FileStart to FileEnd; in a parallel run, files interleave.
type Event interface{ event() }

// File is a file of the run.
type File struct {
	// Index is the file's place in the order of the run. It is -1 for a shout.toml whose "before" has failed.
	Index int
	// Path is absolute, and Name is how reports show it.
	Path, Name string
}

// HookStart comes just before a project's "before" or "after" command runs.
type HookStart struct {
	// Name is the key in the shout.toml at Path.
	Name, Code, Path string
}

// FileStart comes when a file's turn does. In a parallel run, that may be out of the order of the indexes.
type FileStart struct {
	File *File
	// Tasks is the number of the file's rows times that of its cases. Each runs in a shell of its own.
	Tasks int
	// Stop interrupts this file alone.
	Stop func()
}

// CommandStart comes just before a command is given to the shell.
type CommandStart struct {
	File *File
	Row  string
	Step *plan.Step
}

// Verdict is how a test ended.
type Verdict uint8

// The verdicts, in the order that a summary lists them.
const (
	Passed Verdict = iota
	Updated
	Failed
	NotRun
	Skipped
	// Verdicts is how many there are.
	Verdicts
)

func (v Verdict) String() string {
	return [...]string{"passed", "updated", "failed", "not run", "skipped"}[v]
}

// Fails reports whether the verdict makes the run fail.
func (v Verdict) Fails() bool { return v == Failed || v == NotRun }

// Interrupted is the Reason of a command that was stopped, or never began, on request.
const Interrupted = "the run was interrupted"

// Result is the verdict on one command, or on a file whose commands never began.
type Result struct {
	File *File
	// Row is the @each line as written, if there is one.
	Row     string
	Verdict Verdict
	// Step is the command, which for a whole file is the setup command or
	// @require at fault, and may be nil.
	Step      *plan.Step
	WholeFile bool
	// Reason explains all that a comparison does not: a timeout, a skip, a refusal.
	Reason string
	// Problems are the errors that kept the file from running.
	Problems []parser.Problem
	// Suggestion is the name that a command with status 127 was probably meant to call.
	Suggestion string
	// Notes are what an update has to say of a command that it rewrote.
	Notes []string

	// Runs counts the cases and repeats that the result stands for, and Failures those that failed or,
	// if none did, that did not run. The other fields are those of the first of them.
	Runs, Failures int
	// Case names that one's case, if several cases share the command.
	Case string
	// SharedFailures, for a case's own command, are the shared commands that failed before it in that case's run.
	SharedFailures []*plan.Step

	// Output is what the command printed, as far as it got.
	Output   string
	Duration time.Duration
	// Comparison is set if the command ran to an exit status, or had a dialogue that was cut short.
	Comparison *expect.Comparison
}

// Mismatch comes once for each selected command that failed, after the last of its results.
// It comes only on request, and holds all that an update of the command needs.
type Mismatch struct {
	File *File
	// Plan holds the text that the run read.
	Plan    *plan.Plan
	Step    *plan.Step
	Command *update.Command
}

// Warning is trouble that changes no verdict. Any of File, Step and Output may be empty.
type Warning struct {
	File    *File
	Row     string
	Step    *plan.Step
	Message string
	Output  string
}

// Background is what processes printed outside their commands. It comes only after a failure.
type Background struct {
	File   *File
	Row    string
	Case   string
	Output string
}

// FileEnd comes when a file's processes have all ended.
type FileEnd struct {
	File     *File
	Duration time.Duration
	// Complete is set if every command of the file was selected, and nothing was interrupted.
	Complete bool
	// Rewritten is set if an update changed the file.
	Rewritten bool
	// Kept lists the directories that were not removed, on request.
	Kept []string
}

// Summary is the last event.
type Summary struct {
	Counts   [Verdicts]int
	Duration time.Duration
	// Unstarted counts the files left out after an interrupt, or after a failure under fail-fast.
	Unstarted   int
	Interrupted bool
}

// Fails reports whether any result fails the run.
func (s *Summary) Fails() bool { return s.Counts[Failed]+s.Counts[NotRun] > 0 }

func (*HookStart) event()    {}
func (*FileStart) event()    {}
func (*CommandStart) event() {}
func (*Result) event()       {}
func (*Mismatch) event()     {}
func (*Warning) event()      {}
func (*Background) event()   {}
func (*FileEnd) event()      {}
func (*Summary) event()      {}
