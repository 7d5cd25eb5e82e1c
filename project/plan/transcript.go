package plan

import (
	"path/filepath"
	"slices"
	"strings"

	"shout/expect"
	"shout/parser"
	"shout/project/source"
)

// transcriptFormat is .shout files.
var transcriptFormat = &Format{
	Features:   Features{FoundByDefault: true, Expectations: true, Directives: true, MayBeSetup: true},
	Variables:  transcriptVariables,
	extensions: []string{".shout"},
	hidden:     homeVariables,
	syntax:     func(string) parser.Syntax { return parser.Transcript{} },
	read:       readTranscript,
}

const ownDirectoryDoc = "The test's own directory, new and empty for each run."

var transcriptVariables = []Variable{
	{Name: "SHOUT_DIR", Doc: ownDirectoryDoc, Role: DirectoryPlaceholder, Value: func(at Location) string { return at.Dir }},
	{Name: "SHOUT_SOURCE_DIR", Doc: "The directory of the transcript.", Role: DirectoryPlaceholder, Value: func(at Location) string { return filepath.Dir(at.File) }},
	{Name: "SHOUT_PROJECT_DIR", Doc: "The directory where shout is started.", Role: DirectoryPlaceholder, Value: func(at Location) string { return at.Project }},
	{Name: "PORT", Doc: "A free port, from {port-from} up, for this file alone.", Role: PortPlaceholder, Value: func(at Location) string { return at.Port }},
	{Name: "TMPDIR", Doc: "A private directory for temporary files, removed with the test's own.", Value: func(at Location) string { return at.Temp }},
	{Name: "HOME", Doc: ownDirectoryDoc, Value: func(at Location) string { return at.Dir }},
}

// homeVariables would lead a test back to the user's real home.
var homeVariables = []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "ZDOTDIR"}

func newTranscriptNotation(options expect.Options) expect.Notation {
	return expect.NewTranscript(options)
}

func readTranscript(p *Plan, files *source.Files) []parser.Problem {
	if err := p.parse(files); err != nil {
		return []parser.Problem{Unreadable(err)}
	}
	h, _ := p.Format.Resolve(p.Path, p.File, files, p.Settings)
	if problems := append(Errors(p.File.ProblemsUnder(h.Notations)), h.Problems...); len(problems) > 0 {
		slices.SortStableFunc(problems, func(a, b parser.Problem) int { return a.Range.Start.Line - b.Range.Start.Line })
		return problems
	}
	p.applyDirectives(h)
	p.readSteps(h)
	return nil
}

func (p *Plan) applyDirectives(h *Header) {
	p.Shell = h.Shell
	p.Env = h.Env()
	p.header = h
	p.newNotation = newTranscriptNotation
	if rows := h.Rows(); len(rows) > 0 {
		p.Rows = rows
	}
	for _, d := range h.Declarations() {
		declaration := expect.Declaration{Name: d.Key, Regexp: d.Value}
		if d.Name == "var" {
			p.Vars = append(p.Vars, declaration)
		} else {
			p.Patterns = append(p.Patterns, declaration)
		}
	}
	// The parser has checked every value.
	for _, d := range h.Definitions {
		switch d.Name {
		case "shell":
			p.ShellRange = h.Blame(d, "", "").Range
		case "timeout":
			p.Timeout, _ = parser.ParseTimeout(d.Value)
		case "mock":
			p.Mocks = slices.DeleteFunc(p.Mocks, func(m Mock) bool { return m.Name == d.Key })
			p.Mocks = append(p.Mocks, Mock{Name: d.Key, Body: d.Value})
		case "isolate":
			p.Isolate = true
		case "copy":
			p.Copies = append(p.Copies, Copy{Path: d.Target(), Range: h.Blame(d, "", "").Range})
		case "stderr":
			p.Session.SplitsStderr = true
		case "tty":
			p.Session.Kind = OnTerminal
			p.Session.Terminal, _ = parser.ParseTerminal(d.Value)
		}
	}
}

func (p *Plan) readSteps(h *Header) {
	reader := func(path string, via int) stepReader {
		return stepReader{path: path, via: via, expand: h.Expand}
	}
	p.Steps = reader(p.Path, OwnFile).read(p.File)
	p.UsesHelpers = strings.Contains(p.Text.Body, helperPrefix)
	for _, setup := range h.Setups {
		for _, step := range reader(setup.Path, setup.Via).read(setup.File) {
			step.AnyOutput = len(step.Expected) == 0
			p.Setup = append(p.Setup, step)
		}
		p.UsesHelpers = p.UsesHelpers || strings.Contains(setup.File.String(), helperPrefix)
	}
	for d := range h.All("require") {
		p.Requires = append(p.Requires, reader(d.Path, d.Via).statusStep(d.Line, d.Value))
	}
	// The file's own teardowns run before its setup files'.
	var ofSetups []Step
	for d := range h.All("teardown") {
		step := reader(d.Path, d.Via).statusStep(d.Line, d.Value)
		if d.Via == OwnFile {
			p.Teardowns = append(p.Teardowns, step)
		} else {
			ofSetups = append(ofSetups, step)
		}
	}
	p.Teardowns = append(p.Teardowns, ofSetups...)
}
