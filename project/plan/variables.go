package plan

import (
	"slices"
	"strconv"
	"strings"

	"shout/expect"
	"shout/project/config"
	"shout/project/environ"
)

// Location is where one run of a file takes place. What is not known until it runs may be left empty.
type Location struct {
	// File is the file's path, and Project the directory where shout was started.
	File, Project string
	// Dir is where the shell starts, and Temp is for its temporary files.
	Dir, Temp string
	// Shared is the directory that holds Dir, if the plan has a SharedPrefix.
	Shared string
	Shell  string
	Port   string
}

// Role says how expected output can name a variable.
type Role uint8

// The roles.
const (
	NoPlaceholder Role = iota
	DirectoryPlaceholder
	PortPlaceholder
)

// Variable is one that shout sets. Runs, matching, completion and hover all take them from a Format.
type Variable struct {
	Name string
	// Doc is Markdown. A variable without it is not worth offering in an editor.
	Doc   string
	Role  Role
	Value func(Location) string
}

// Describe returns the variable's Doc, with the settings that it mentions filled in.
func (v Variable) Describe(settings *config.Settings) string {
	return strings.ReplaceAll(v.Doc, "{port-from}", strconv.Itoa(settings.PortFrom))
}

// Environment returns the variables that a file's shell starts with, apart from its mocks.
// own are the file's, as "NAME=value", of which the later win.
func (f *Format) Environment(settings *config.Settings, at Location, own []string) environ.Env {
	return f.environment(settings, at, f.hidden, own)
}

// terminalVariables would describe the user's terminal, and not the test's.
var terminalVariables = []string{"NO_COLOR", "COLUMNS", "LINES"}

// Environment is the format's, for one of the plan's rows.
func (p *Plan) Environment(row Row, at Location) environ.Env {
	hidden, own := p.Format.hidden, slices.Concat(p.Env, row.Variables)
	if p.Session.Kind == OnTerminal {
		hidden = slices.Concat(hidden, terminalVariables)
		own = slices.Insert(own, 0, "TERM=xterm-256color")
	}
	return p.Format.environment(p.Settings, at, hidden, own)
}

func (f *Format) environment(settings *config.Settings, at Location, hidden, own []string) environ.Env {
	env := environ.Inherit(settings.CleanEnv, hidden)
	for _, v := range f.Variables {
		env.Set(v.Name + "=" + v.Value(at))
	}
	env.Set("PWD=" + at.Dir)
	env.Set(own...)
	env.PrependPath(settings.Path)
	return env
}

// Placeholders returns the variables that the expected output of a file with some rows can name.
func (f *Format) Placeholders(rows []Row) []string {
	var names []string
	for _, v := range f.Variables {
		if v.Role != NoPlaceholder {
			names = append(names, v.Name)
		}
	}
	for _, row := range rows {
		for _, name := range row.Names() {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// Names returns the names of the row's variables.
func (r Row) Names() []string {
	names := make([]string, len(r.Variables))
	for i, variable := range r.Variables {
		names[i], _, _ = strings.Cut(variable, "=")
	}
	return names
}

// VarNames returns the names that @var declares.
func (p *Plan) VarNames() []string {
	names := make([]string, len(p.Vars))
	for i, v := range p.Vars {
		names[i] = v.Name
	}
	return names
}

// Notation returns how to compare the output of a row that starts with env.
func (p *Plan) Notation(row Row, at Location, env environ.Env) expect.Notation {
	options := expect.Options{
		Values: map[string]string{}, RowNames: row.Names(), Patterns: p.Patterns, Vars: p.Vars, TempDir: at.Temp,
		Stderr: p.Session.SplitsStderr, Terminal: p.Session.Kind == OnTerminal,
	}
	for _, name := range p.Format.Placeholders([]Row{row}) {
		options.Values[name] = env.Get(name)
	}
	for _, v := range p.Format.Variables {
		switch {
		case v.Role == DirectoryPlaceholder:
			options.Directories = append(options.Directories, v.Name)
		case v.Role == PortPlaceholder && env.Get(v.Name) == at.Port:
			options.Port = v.Name
		}
	}
	return p.newNotation(options)
}
