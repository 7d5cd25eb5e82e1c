package plan

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"shout/parser"
	"shout/project/config"
	"shout/project/source"
)

// Format is a kind of test file. It says how such a file is scanned, planned and
// spelled, so that other code asks what a format can do and never which one it is.
type Format struct {
	Features
	// Variables are those that shout sets for a file.
	Variables []Variable

	// extensions are matched in any letter case.
	extensions []string
	// hidden names further variables that a file does not inherit.
	hidden []string
	// syntax is nil for a format without Expectations.
	syntax func(projectDir string) parser.Syntax
	// optionsFile is nil for a format that has no file of options.
	optionsFile func(projectDir string) (name, path string)
	// pieces is nil for a format whose expected lines are a transcript's.
	pieces func(line string) iter.Seq[parser.Piece]
	// isTest is nil for a format whose every file is a test.
	isTest func(text string) error
	// read completes a plan, or returns the errors that stop the file from running.
	read func(*Plan, *source.Files) []parser.Problem
}

// Features say what the files of a format have.
type Features struct {
	// FoundByDefault is set if a search finds the files without being told to include them.
	FoundByDefault bool
	// Expectations is set if a file is commands and their output, which can be edited and updated.
	Expectations bool
	// Directives is set if a file can have directives, sections, placeholders and helpers.
	Directives bool
	// MayBeSetup is set if a file that is opened or checked may turn out to be a setup file.
	MayBeSetup bool
}

// formats lists those that a file's name chooses. Any other file is a script.
var formats = []*Format{transcriptFormat, markdownFormat, cramFormat}

// Extensions returns the endings, with their dots, of the names of files that hold commands.
func Extensions() []string {
	var all []string
	for _, f := range formats {
		all = append(all, f.extensions...)
	}
	return all
}

// FormatOf returns the format that a file's name says it has.
func FormatOf(path string) *Format {
	extension := filepath.Ext(path)
	for _, f := range formats {
		if slices.ContainsFunc(f.extensions, func(own string) bool { return strings.EqualFold(own, extension) }) {
			return f
		}
	}
	return scriptFormat
}

// DocumentFormat is FormatOf for a file that is known to hold commands, such as a
// setup file or one that an editor has sent. Its name may be anything.
func DocumentFormat(path string) *Format {
	if f := FormatOf(path); f.Expectations {
		return f
	}
	return transcriptFormat
}

// IsTest returns an error, which says what to add, for a text that has not asked to be run.
func (f *Format) IsTest(text string) error {
	if f.isTest == nil {
		return nil
	}
	return f.isTest(text)
}

// AsksFirst reports whether a file is a test only if its text says so. If not, IsTest is always nil.
func (f *Format) AsksFirst() bool { return f.isTest != nil }

// OptionsFiles returns the files, other than shout.toml, that would say how the format's tests run in a project.
func (f *Format) OptionsFiles(projectDir string) []string {
	if f.optionsFile == nil {
		return nil
	}
	if _, path := f.optionsFile(projectDir); path != "" {
		return []string{path}
	}
	return nil
}

// Syntax returns how a file in a project is read. It is for a format with Expectations.
func (f *Format) Syntax(projectDir string) parser.Syntax { return f.syntax(projectDir) }

// Parse reads the text of a file in a project. A format without Expectations gives an empty file.
func (f *Format) Parse(text, projectDir string) *parser.File {
	if !f.Expectations {
		return parser.Parse("", parser.Options{})
	}
	return parser.Parse(text, parser.Options{Syntax: f.syntax(projectDir)})
}

// Pieces cuts an expected line into its literal parts, wildcards and placeholders.
func (f *Format) Pieces(line string, notations parser.Notations) iter.Seq[parser.Piece] {
	if f.pieces != nil {
		return f.pieces(line)
	}
	return notations.Pieces(line)
}

// IsOnePiece is a quick test that Pieces would give an expected line as one literal. It may say no to some that it would.
func (f *Format) IsOnePiece(line string, notations parser.Notations) bool {
	return f.pieces == nil && !notations.Stderr && !notations.Terminal && parser.IsPlain(line)
}

// Read returns the plan for the file at an absolute path, or the errors that stop it from running.
func (f *Format) Read(path string, files *source.Files, settings *config.Settings) (*Plan, []parser.Problem) {
	p := &Plan{Format: f, Path: path, Settings: settings, Shell: DefaultShell, Timeout: DefaultTimeout, Rows: []Row{{}}}
	if settings.Timeout != nil {
		p.Timeout = *settings.Timeout
	}
	if problems := f.read(p, files); len(problems) > 0 {
		return nil, problems
	}
	return p, nil
}
