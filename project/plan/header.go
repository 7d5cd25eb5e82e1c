package plan

import (
	"fmt"
	"iter"
	"math"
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
	// Via is the line of the @setup that brought the file in, or else OwnFile or ViaProject.
	Via int
}

// The values of Via that are not lines.
const (
	// OwnFile is for the transcript itself.
	OwnFile = -1
	// ViaProject is for a setup file that shout.toml names.
	ViaProject = math.MaxInt32
)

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
	// Name is the path as it is written, and Via is as in an Origin.
	Name string
	Via  int
	// Range is where the transcript names the file. For a file of the project it is empty.
	Range parser.Range
}

// Problem returns the transcript's problem for one at a range of the setup file.
func (s Setup) Problem(severity parser.Severity, code, message string, at parser.Range) parser.Problem {
	return parser.Problem{
		Range: s.Range, Severity: severity, Code: code,
		Message: fmt.Sprintf("%s:%d: %s", s.Name, at.Start.Line+1, message),
		Related: &parser.Location{Path: s.Path, Range: at},
	}
}

// Header is the directives that apply to a transcript.
type Header struct {
	// Definitions lists the setup files' first, so that of two the later wins.
	Definitions []Definition
	Setups      []Setup
	Shell       dialect.Command
	// Notations are those that expected output can use.
	Notations parser.Notations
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

// Target returns the path that a @setup or a @copy names.
func (d Definition) Target() string { return config.Resolve(filepath.Dir(d.Path), d.Value) }

// Problem returns a problem on the directive's name, if it defines one, or else on its value.
func (d Definition) Problem(severity parser.Severity, code, message string) parser.Problem {
	r := d.ValueRange()
	if d.Key != "" {
		r = d.KeyRange
	} else if d.Value == "" {
		r = d.NameRange
	}
	return parser.Problem{Range: r.Shift(d.Line), Severity: severity, Code: code, Message: message}
}

// Blame returns an error about d, on the @setup line if d is in a setup file.
func (h *Header) Blame(d Definition, code, message string) parser.Problem {
	p := d.Problem(parser.Error, code, message)
	for _, setup := range h.Setups {
		if setup.Via == d.Via && setup.Path == d.Path {
			return setup.Problem(parser.Error, code, message, p.Range)
		}
	}
	return p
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

// Has reports whether a directive that defines no name is in force.
func (h *Header) Has(name string) bool {
	_, ok := h.Last(name, "")
	return ok
}

// Declarations returns the @pattern and @var directives in force, in order. Of two for one name, the later wins.
func (h *Header) Declarations() []Definition {
	var all []Definition
	for _, d := range h.Definitions {
		if d.Name == "pattern" || d.Name == "var" {
			all = slices.DeleteFunc(all, func(earlier Definition) bool { return earlier.Key == d.Key })
			all = append(all, d)
		}
	}
	return all
}

// Fixtures returns the paths that @copy names.
func (h *Header) Fixtures() []string {
	var paths []string
	for d := range h.All("copy") {
		paths = append(paths, d.Target())
	}
	return paths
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
	if own := slices.IndexFunc(all, func(d Definition) bool { return d.Via == OwnFile }); own >= 0 {
		all = all[own:]
	}
	rows := make([]Row, len(all))
	for i, d := range all {
		variables, _ := parser.ParseRow(d.Value) // the parser has checked it
		rows[i] = Row{d.Value, variables, parser.Location{Path: d.Path, Range: d.NameRange.Shift(d.Line)}}
	}
	return rows
}
