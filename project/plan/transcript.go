package plan

import (
	"slices"
	"strings"

	"shout/parser"
	"shout/runner/helpers"
)

func readTranscript(p *Plan, r request) []parser.Problem {
	var err error
	if p.Text, err = r.files.Read(r.path); err != nil {
		return []parser.Problem{Unreadable(err)}
	}
	file := parser.Parse(p.Text.Body, parser.Options{})
	h, _ := Resolve(r.path, file, r.files, r.settings.Shell)
	if problems := append(Errors(file.Problems()), h.Problems...); len(problems) > 0 {
		slices.SortStableFunc(problems, func(a, b parser.Problem) int { return a.Range.Start.Line - b.Range.Start.Line })
		return problems
	}
	p.File, p.Shell, p.Env = file, h.Shell, h.Env()
	p.Steps = steps(r.path, file, -1, h.Expand)
	p.UsesHelpers = strings.Contains(p.Text.Body, helpers.Prefix)
	if rows := h.Rows(); len(rows) > 0 {
		p.Rows = rows
	}
	for _, setup := range h.Setups {
		for _, step := range steps(setup.Path, setup.File, setup.From.Line, h.Expand) {
			step.AnyOutput = len(step.Expected) == 0
			p.Setup = append(p.Setup, step)
		}
		p.UsesHelpers = p.UsesHelpers || strings.Contains(setup.File.String(), helpers.Prefix)
	}

	var setupTeardowns []Step
	for _, d := range h.Definitions {
		switch {
		case d.Name == "shell":
			p.ShellRange = h.Blame(d, "", "").Range
		case d.Name == "timeout":
			p.Timeout, _ = parser.ParseTimeout(d.Value) // the parser has checked it
		case d.Name == "mock":
			p.Mocks = slices.DeleteFunc(p.Mocks, func(m helpers.Mock) bool { return m.Name == d.Key })
			p.Mocks = append(p.Mocks, helpers.Mock{Name: d.Key, Body: d.Value})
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
