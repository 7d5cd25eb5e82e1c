package plan

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"shout/parser/suggest"
	"shout/project/dialect"
	"shout/project/shellcode"
)

// Suggester finds what a command that was not found was meant to be. It is safe for concurrent use.
type Suggester struct {
	plan *Plan
	// defined returns the names of the file's macros, mocks and functions.
	defined func() []string
	// programs holds the programs on each PATH.
	programs sync.Map
}

// NewSuggester does no work until it is asked.
func NewSuggester(p *Plan) *Suggester {
	return &Suggester{plan: p, defined: sync.OnceValue(p.definedNames)}
}

func (p *Plan) definedNames() []string {
	var names []string
	if p.header != nil {
		names = slices.Sorted(maps.Keys(p.header.macros))
	}
	for _, mock := range p.Mocks {
		names = append(names, mock.Name)
	}
	for _, code := range p.Code() {
		for _, name := range shellcode.Functions(code, p.Shell.Dialect.Flavor) {
			names = append(names, name.Text)
		}
	}
	return names
}

// Suggest returns the macro, function or program nearest to the name that a step
// calls and its output complains of, or "". path is the test's PATH.
func (s *Suggester) Suggest(step *Step, output, path string) string {
	shell := s.plan.Shell.Dialect
	names, _ := shellcode.Names(step.Run, shell.Flavor)
	for _, name := range names {
		if name.Kind != shellcode.Calling || strings.Contains(name.Text, "/") || !strings.Contains(output, name.Text) {
			continue
		}
		// Of two that are as near, the file's own name is likelier.
		known := slices.DeleteFunc(slices.Concat(s.defined(), shell.Builtins, s.programsOn(path)), syntax.IsKeyword)
		if nearest, likely := suggest.Nearest(name.Text, known); likely && !slices.Contains(known, name.Text) {
			return nearest
		}
	}
	return ""
}

func (s *Suggester) programsOn(path string) []string {
	if known, ok := s.programs.Load(path); ok {
		return known.([]string)
	}
	var names []string
	for _, name := range dialect.Programs(path, "") {
		names = append(names, name)
	}
	s.programs.Store(path, names)
	return names
}
