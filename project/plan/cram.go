package plan

import (
	"path/filepath"
	"slices"

	"shout/expect"
	"shout/parser"
	"shout/project/config"
	"shout/project/dialect"
	"shout/project/source"
)

// cramFormat is cram's .t files. Perl uses that ending too, so they are not found by default.
var cramFormat = &Format{
	Features:    Features{Expectations: true},
	Variables:   cramVariables,
	extensions:  []string{".t"},
	syntax:      cramSyntax,
	pieces:      parser.CramPieces,
	read:        readCram,
	optionsFile: cramOptionsFile,
}

func cramSyntax(projectDir string) parser.Syntax {
	options, _ := readCramOptions(projectDir) // readCram reports the error
	return parser.Cram{Indent: options.indent}
}

var cramVariables = slices.Concat(cramPlaces, cramConstants)

var cramPlaces = []Variable{
	{Name: "TESTDIR", Doc: "The directory of this file.", Value: func(at Location) string { return filepath.Dir(at.File) }},
	{Name: "TESTFILE", Doc: "The name of this file.", Value: func(at Location) string { return filepath.Base(at.File) }},
	{Name: "TESTSHELL", Doc: "The shell that runs this file.", Value: func(at Location) string { return at.Shell }},
	{Name: "CRAMTMP", Doc: "The temporary directory that holds the test's own.", Value: func(at Location) string { return at.Shared }},
	{Name: "TMPDIR", Value: func(at Location) string { return at.Temp }},
	{Name: "TEMP", Value: func(at Location) string { return at.Temp }},
	{Name: "TMP", Value: func(at Location) string { return at.Temp }},
}

// cramConstants are what cram's --preserve-env leaves as they are.
var cramConstants = []Variable{
	constant("LANG", "C"),
	constant("LC_ALL", "C"),
	constant("LANGUAGE", "C"),
	constant("TZ", "GMT"),
	constant("CDPATH", ""),
	constant("COLUMNS", "80"),
	constant("GREP_OPTIONS", ""),
}

func constant(name, value string) Variable {
	return Variable{Name: name, Value: func(Location) string { return value }}
}

func readCram(p *Plan, files *source.Files) []parser.Problem {
	options, err := readCramOptions(p.Settings.Dir)
	if err != nil {
		return []parser.Problem{Unreadable(err)}
	}
	if err := p.parse(files); err != nil {
		return []parser.Problem{Unreadable(err)}
	}
	if problems := Errors(p.File.Problems()); stopsCram(p.File, problems) {
		return problems
	}
	p.Steps = p.plainSteps()
	p.newNotation = func(expect.Options) expect.Notation { return expect.Cram{Indent: options.indent} }
	p.SharedPrefix = "cramtests-"
	p.Shell = cramShell(p.Settings, options)
	p.Session = cramSession(p.File)
	if options.preserveEnv {
		preserving := *p.Format
		preserving.Variables = cramPlaces
		p.Format = &preserving
	}
	if p.Settings.Timeout == nil {
		p.Timeout = 0
	}
	return nil
}

// stopsCram reports whether errors keep a file from running. An indented line above the
// first command does not, because cram runs such a file and may yet skip it.
func stopsCram(file *parser.File, errors []parser.Problem) bool {
	hasCommand := file.HasCommand()
	return slices.ContainsFunc(errors, func(problem parser.Problem) bool {
		aboveFirst := file.CommandAt(file.IndexAt(problem.Range.Start.Line)) < 0
		return problem.Code != "stray-output" || !aboveFirst || !hasCommand
	})
}

// cramShell names the shell by its full path, as cram does, since that shows in the shell's messages.
// shout's own choice of a shell wins, as one on cram's command line would over .cramrc.
func cramShell(settings *config.Settings, options cramOptions) dialect.Command {
	command := options.shell
	if settings.Shell != nil {
		command = *settings.Shell
	}
	command.Args = slices.Concat(command.Args, options.shellArgs)
	if program, err := command.Find(""); err == nil {
		command.Args[0] = program
	}
	return command
}

func cramSession(file *parser.File) Session {
	last := file.CommandAt(file.Len() - 1)
	// cram passes a file whose shell exits just before the last command, but only if no line follows that command.
	session := Session{Kind: Piped, MaySkip: true, LastIsOptional: last == file.Len()-1}
	// cram puts late output at the very end, so prose parts it from the last command.
	for _, b := range file.Blocks(last + 1) {
		if b.Kind == parser.Prose {
			session.RefusesLateOutput = true
		}
	}
	return session
}
