// Package plan turns a file into the steps to run, with its setup files, macros
// and settings resolved. Every format yields the same Plan, which is only data.
// The package starts no process.
package plan

import (
	"time"

	"shout/expect"
	"shout/parser"
	"shout/project/config"
	"shout/project/dialect"
	"shout/project/source"
)

// DefaultTimeout is how long a command of a transcript or a script may take.
const DefaultTimeout = 10 * time.Second

// helperPrefix starts the name of every helper function.
const helperPrefix = "shout_"

// Plan is everything needed to run one file.
type Plan struct {
	Format   *Format
	Path     string
	Settings *config.Settings
	// Text and File are empty for a format without Expectations.
	Text source.Text
	File *parser.File

	Shell dialect.Command
	// ShellRange is where the file chose its shell, if it did.
	ShellRange parser.Range
	Session    Session
	Timeout    time.Duration
	// SharedPrefix, if set, puts the file's directory, under the file's own name, within
	// one whose name starts so. The other files of the run that ask for it share that one.
	SharedPrefix string
	Env          []string
	// Rows has one entry for each time the file runs.
	Rows []Row
	// Isolate is set if each innermost section runs in a shell of its own.
	Isolate bool
	// Patterns and Vars are the names that @pattern and @var declare.
	Patterns, Vars []expect.Declaration
	// Copies are the fixtures to put in the test's directory.
	Copies []Copy
	Mocks  []Mock
	// UsesHelpers is set when the file or a setup file mentions a helper.
	UsesHelpers bool

	Requires, Setup, Steps, Teardowns []Step

	// header is nil for a format without directives.
	header      *Header
	newNotation func(expect.Options) expect.Notation
}

// SessionKind is a way to drive a shell.
type SessionKind uint8

// The kinds of session.
const (
	// Lockstep gives the shell each command once the one before it has been judged.
	Lockstep SessionKind = iota
	// Piped sends all the commands down the shell's standard input at once.
	Piped
	// OnTerminal is Lockstep, with a terminal for every command.
	OnTerminal
)

// Session says how a file's shell is driven.
type Session struct {
	Kind SessionKind
	// SplitsStderr keeps standard error apart from standard output.
	SplitsStderr bool
	// Terminal is for the kind OnTerminal.
	Terminal parser.Terminal
	// MaySkip is set if the shell can skip the file as it exits, so that no verdict is final until then.
	MaySkip bool
	// LastIsOptional lets the last command pass without running, if the one before it ends the shell.
	LastIsOptional bool
	// RefusesLateOutput fails the last command if anything is printed after it has ended.
	RefusesLateOutput bool
}

// Row is one line of @each. A file without any has one empty row.
type Row struct {
	Text      string
	Variables []string
	// Location is that of the directive's name.
	Location parser.Location
}

// Copy is one @copy.
type Copy struct {
	// Path is absolute.
	Path string
	// Range is where the transcript names it, or the setup file that does.
	Range parser.Range
}

// Mock is a stand-in for a program.
type Mock struct{ Name, Body string }

// Expand returns code with its macro, if any, replaced.
func (p *Plan) Expand(code string) string {
	if p.header == nil {
		return code
	}
	return p.header.Expand(code)
}

// Code returns the code of the setup's commands and the file's own.
func (p *Plan) Code() []string {
	var all []string
	for _, steps := range [][]Step{p.Setup, p.Steps} {
		for i := range steps {
			if steps[i].Write == nil {
				all = append(all, steps[i].Run)
			}
		}
	}
	return all
}

const unreadableCode = "unreadable"

// Unreadable is the problem with a file as a whole.
func Unreadable(err error) parser.Problem {
	return parser.Problem{Code: unreadableCode, Message: err.Error()}
}

// parse reads the plan's file.
func (p *Plan) parse(files *source.Files) error {
	text, err := files.Read(p.Path)
	if err != nil {
		return err
	}
	p.Text = text
	p.File = p.Format.Parse(text.Body, p.Settings.Dir)
	return CheckLimits(p.File)
}
