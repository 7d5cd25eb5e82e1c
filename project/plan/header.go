package plan

import (
	"fmt"
	"iter"
	"path/filepath"
	"slices"

	"shout/parser"
	"shout/parser/shellscan"
	"shout/project/config"
	"shout/project/dialect"
)

// Origin is a place in a transcript or in one of its setup files.
type Origin struct {
	Path string
	Line int
	// Via is the line of the @setup that brought the file in, or -1 in the transcript itself.
	Via int
}

// Definition is a directive and where it stands.
type Definition struct {
	parser.Directive
	Origin
}

// Setup is a setup file in use.
type Setup struct {
	Path string
	// File is nil if the file cannot be read.
	File *parser.File
	From Definition
}

// Header is the directives that apply to a transcript.
type Header struct {
	// Definitions lists the setup files' first, so that of two the later wins.
	Definitions []Definition
	Setups      []Setup
	Shell       dialect.Command
	// Problems are the errors that only show with the other files at hand.
	Problems []parser.Problem

	macros map[string]Definition
}

// DefaultShell is the shell of a file that nothing else chooses one for.
var DefaultShell = dialect.Command{Args: []string{"sh"}, Dialect: dialect.Sh}

// Directives returns the well-formed directives of one file.
func Directives(path string, file *parser.File, via int) []Definition {
	var all []Definition
	for b := range file.Header() {
		if b.Kind != parser.Setting {
			continue
		}
		if d, ok := b.Directive(); ok {
			all = append(all, Definition{d, Origin{path, file.LineOf(b), via}})
		}
	}
	return all
}

// SetupPath returns the file that a @setup names.
func (d Definition) SetupPath() string { return config.Resolve(filepath.Dir(d.Path), d.Value) }

// Problem returns a problem on the directive's name, if it defines one, or else on its value.
func (d Definition) Problem(severity parser.Severity, code, message string) parser.Problem {
	r := d.ValueRange()
	if d.Key != "" {
		r = d.KeyRange
	}
	return parser.Problem{Range: r.Shift(d.Line), Severity: severity, Code: code, Message: message}
}

// Blame returns an error about d, on the @setup line if d is in a setup file.
func (h *Header) Blame(d Definition, code, message string) parser.Problem {
	p := d.Problem(parser.Error, code, message)
	for _, setup := range h.Setups {
		if setup.From.Line == d.Via {
			return inSetup(setup.From, code, message, parser.Location{Path: d.Path, Range: p.Range})
		}
	}
	return p
}

func inSetup(from Definition, code, message string, at parser.Location) parser.Problem {
	p := from.Problem(parser.Error, code, fmt.Sprintf("%s:%d: %s", from.Value, at.Range.Start.Line+1, message))
	p.Related = &at
	return p
}

// Errors returns the problems that stop a file from running.
func Errors(problems []parser.Problem) []parser.Problem {
	return slices.DeleteFunc(problems, func(p parser.Problem) bool { return p.Severity != parser.Error })
}

// All yields the directives of one name, the setup files' first.
func (h *Header) All(name string) iter.Seq[Definition] {
	return func(yield func(Definition) bool) {
		for _, d := range h.Definitions {
			if d.Name == name && !yield(d) {
				return
			}
		}
	}
}

// Last returns the directive in force for a name and a key.
func (h *Header) Last(name, key string) (Definition, bool) {
	for _, d := range slices.Backward(h.Definitions) {
		if d.Name == name && d.Key == key {
			return d, true
		}
	}
	return Definition{}, false
}

// Macro returns the macro that the first word of code names.
func (h *Header) Macro(code string) (Definition, bool) {
	start, end := shellscan.FirstWord(code)
	d, ok := h.macros[code[start:end]]
	return d, ok
}

// Expand returns code with its macro, if any, replaced.
func (h *Header) Expand(code string) string {
	if len(h.macros) == 0 {
		return code
	}
	if d, ok := h.Macro(code); ok {
		_, end := shellscan.FirstWord(code)
		return d.Value + code[end:]
	}
	return code
}

// Env returns the variables of @env as "NAME=value".
func (h *Header) Env() []string {
	var env []string
	for d := range h.All("env") {
		env = append(env, d.Key+"="+d.Value)
	}
	return env
}

// Rows returns the rows of @each: the transcript's if it has any, or else its setup files'.
func (h *Header) Rows() []Row {
	all := slices.Collect(h.All("each"))
	if own := slices.IndexFunc(all, func(d Definition) bool { return d.Via < 0 }); own >= 0 {
		all = all[own:]
	}
	rows := make([]Row, len(all))
	for i, d := range all {
		variables, _ := parser.ParseRow(d.Value) // the parser has checked it
		rows[i] = Row{d.Value, variables, d.Origin}
	}
	return rows
}
