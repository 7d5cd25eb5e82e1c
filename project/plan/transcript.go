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
	pieces:     parser.Pieces,
	read:       readTranscript,
}

const ownDirectoryDoc = "The test's own directory, new and empty for each run."

var transcriptVariables = []Variable{
	{Name: "SHOUT_DIR", Doc: ownDirectoryDoc, Role: DirectoryPlaceholder, Value: func(at Location) string { return at.Dir }},
	{Name: "SHOUT_SOURCE_DIR", Doc: "The directory of the transcript.", Role: DirectoryPlaceholder, Value: func(at Location) string { return filepath.Dir(at.File) }},
	{Name: "SHOUT_PROJECT_DIR", Doc: "The directory where shout is started.", Role: DirectoryPlaceholder, Value: func(at Location) string { return at.Project }},
	{Name: "PORT", Doc: "A free port, from {port-from} up, for this file alone.", Role: PortPlaceholder, Value: func(at Location) string { return at.Port }},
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
	file := p.File
	h, _ := Resolve(p.Path, file, files, p.Settings.Shell)
	if problems := append(Errors(file.Problems()), h.Problems...); len(problems) > 0 {
		slices.SortStableFunc(problems, func(a, b parser.Problem) int { return a.Range.Start.Line - b.Range.Start.Line })
		return problems
	}
	p.Shell = h.Shell
	p.Env = h.Env()
	p.newNotation = newTranscriptNotation
	p.Steps = steps(p.Path, file, -1, h.Expand)
	p.UsesHelpers = strings.Contains(p.Text.Body, HelperPrefix)
	if rows := h.Rows(); len(rows) > 0 {
		p.Rows = rows
	}
	for _, setup := range h.Setups {
		for _, step := range steps(setup.Path, setup.File, setup.From.Line, h.Expand) {
			step.AnyOutput = len(step.Expected) == 0
			p.Setup = append(p.Setup, step)
		}
		p.UsesHelpers = p.UsesHelpers || strings.Contains(setup.File.String(), HelperPrefix)
	}

	var setupTeardowns []Step
	for _, d := range h.Definitions {
		switch {
		case d.Name == "shell":
			p.ShellRange = h.Blame(d, "", "").Range
		case d.Name == "timeout":
			p.Timeout, _ = parser.ParseTimeout(d.Value) // the parser has checked it
		case d.Name == "mock":
			p.Mocks = slices.DeleteFunc(p.Mocks, func(m Mock) bool { return m.Name == d.Key })
			p.Mocks = append(p.Mocks, Mock{Name: d.Key, Body: d.Value})
		case d.Name == "require":
			p.Requires = append(p.Requires, h.step(d))
		case d.Name == "teardown" && d.Via < 0:
			p.Teardowns = append(p.Teardowns, h.step(d))
		case d.Name == "teardown":
			setupTeardowns = append(setupTeardowns, h.step(d))
		}
	}
	p.Teardowns = append(p.Teardowns, setupTeardowns...)
	return nil
}

// step returns the command of a @require or a @teardown.
func (h *Header) step(d Definition) Step {
	return Step{Case: parser.Case{Line: d.Line, Code: d.Value, StatusLine: -1}, Path: d.Path, Via: d.Via, Run: h.Expand(d.Value), AnyOutput: true}
}
