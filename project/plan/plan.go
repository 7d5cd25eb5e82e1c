// Package plan turns a file into the steps to run, with its setup files, macros
// and settings resolved. Each kind of file has a reader, and all yield the same Plan.
// The package runs nothing.
package plan

import (
	"path/filepath"
	"strings"
	"time"

	"shout/expect"
	"shout/parser"
	"shout/project/config"
	"shout/project/dialect"
	"shout/project/source"
	"shout/runner/helpers"
	"shout/runner/sandbox"
	"shout/runner/shell"
)

// DefaultTimeout is how long a command of a transcript or a script may take.
const DefaultTimeout = 10 * time.Second

// Plan is everything needed to run one file.
type Plan struct {
	// Text and File are empty for a file that has no expectations to update.
	Text source.Text
	File *parser.File

	Shell dialect.Command
	// ShellRange is where the file chose its shell, if it did.
	ShellRange parser.Range
	Start      shell.Starter
	Timeout    time.Duration
	Layout     sandbox.Layout
	Env        []string
	// Rows has one entry for each time the file runs.
	Rows  []Row
	Mocks []helpers.Mock
	// UsesHelpers is set when the file or a setup file mentions a shout_ helper.
	UsesHelpers bool
	// Notation returns how to compare output, given the placeholders' values.
	Notation func(values map[string]string, assignedPort string) expect.Notation

	Requires, Setup, Steps, Teardowns []Step
	// SkipStatus, if not 0, is the shell's exit status that skips the whole file.
	SkipStatus int
	// Flaws are errors that let the file run, and fail it unless it is skipped.
	Flaws []parser.Problem
}

// Row is one line of @each. A file without any has one empty row.
type Row struct {
	Text      string
	Variables []string
	Origin    Origin
}

// Step is one command.
type Step struct {
	// Case holds the command as written, and what is expected of it.
	parser.Case
	// Path is the file that the command stands in, and Via the line of the @setup that names it, or -1.
	Path string
	Via  int
	// Run is the code for the shell.
	Run     string
	Section string
	// AnyOutput is set when only the status is judged.
	AnyOutput bool
}

// Code returns the code of the setup's commands and the file's own.
func (p *Plan) Code() []string {
	var all []string
	for _, steps := range [][]Step{p.Setup, p.Steps} {
		for i := range steps {
			all = append(all, steps[i].Run)
		}
	}
	return all
}

// Kind is a kind of file.
type Kind struct {
	// Extension is matched in any letter case. The kind without one takes all other files.
	Extension string
	Syntax    parser.Syntax
	read      func(*Plan, request) []parser.Problem
}

type request struct {
	path     string
	files    *source.Files
	settings *config.Settings
}

// The kinds of file.
var (
	Transcript = &Kind{".shout", parser.Transcript, readTranscript}
	Cram       = &Kind{".t", parser.Cram, readCram}
	Script     = &Kind{read: readScript}
)

// KindOf returns the kind that a file's name says it is.
func KindOf(path string) *Kind {
	for _, kind := range []*Kind{Transcript, Cram} {
		if strings.EqualFold(filepath.Ext(path), kind.Extension) {
			return kind
		}
	}
	return Script
}

// Read returns the plan for the file at an absolute path, or the errors that stop it from running.
func (k *Kind) Read(path string, files *source.Files, settings *config.Settings) (*Plan, []parser.Problem) {
	p := &Plan{
		Shell: DefaultShell, Start: shell.Start, Timeout: DefaultTimeout, Rows: []Row{{}},
		Layout:   sandbox.Home(filepath.Dir(path), settings.Dir),
		Notation: func(values map[string]string, port string) expect.Notation { return expect.NewTranscript(values, port) },
	}
	if settings.Timeout != nil {
		p.Timeout = *settings.Timeout
	}
	if problems := k.read(p, request{path, files, settings}); len(problems) > 0 {
		return nil, problems
	}
	return p, nil
}

// Unreadable is the problem with a file as a whole.
func Unreadable(err error) parser.Problem {
	return parser.Problem{Code: "unreadable", Message: err.Error()}
}

// steps returns a file's commands.
func steps(path string, file *parser.File, via int, expand func(string) string) []Step {
	count := 0
	for _, b := range file.Blocks(0) {
		if b.Kind == parser.Command {
			count++
		}
	}
	all := make([]Step, 0, count)
	sections, section := file.Sections(), ""
	for i, b := range file.Blocks(0) {
		switch b.Kind {
		case parser.Heading:
			section, sections = sections[0].Path, sections[1:]
		case parser.Command:
			c := file.Case(i)
			all = append(all, Step{Case: c, Path: path, Via: via, Run: expand(c.Code), Section: section})
		default:
		}
	}
	return all
}
