package plan

import (
	"fmt"
	"path/filepath"
	"slices"

	"shout/parser"
	"shout/parser/shellscan"
	"shout/project/config"
	"shout/project/dialect"
	"shout/project/source"
)

// Resolve gathers the directives of a file, of its setup files and of its project's.
//
// The shell decides where commands end, so if file was read for another shell,
// Resolve parses it again and returns what that changed.
func (f *Format) Resolve(path string, file *parser.File, files *source.Files, settings *config.Settings) (*Header, parser.Change) {
	r := resolver{format: f, path: path, files: files, settings: settings}
	// The shell is always looked for as sh would read the files, so that it cannot depend on an earlier answer.
	asPOSIX := file
	if file.IsSetup && file.Flavor != shellscan.POSIX {
		asPOSIX = parser.Parse(file.String(), parser.Options{IsSetup: true})
	}
	h := r.header(asPOSIX, shellscan.POSIX)
	chosen := h.Shell

	var change parser.Change
	if options := file.Options; options.Flavor != chosen.Dialect.Flavor {
		options.Flavor = chosen.Dialect.Flavor
		change = file.Reparse(options)
	}
	if file.Flavor != shellscan.POSIX {
		h = r.header(file, file.Flavor)
		h.Shell = chosen
	}
	h.Notations = f.notations(h)
	h.checkSetups()
	h.checkMocks()
	h.checkCopies()
	h.checkTerminal()
	return h, change
}

func (f *Format) notations(h *Header) parser.Notations {
	n := parser.Notations{Placeholders: f.Placeholders(h.Rows()), Stderr: h.Has("stderr"), Terminal: h.Has("tty")}
	for _, d := range h.Declarations() {
		n.Declared = append(n.Declared, d.Key)
	}
	return n
}

// resolver gathers the directives that apply to one file.
type resolver struct {
	format   *Format
	path     string
	files    *source.Files
	settings *config.Settings
}

// header reads setup files in a flavor.
func (r resolver) header(file *parser.File, flavor shellscan.Flavor) *Header {
	h := &Header{Shell: DefaultShell, macros: map[string]Definition{}}
	var fromProject []string
	if !file.IsSetup && r.format.Directives {
		for _, path := range r.settings.Setup {
			r.addSetup(h, Setup{Path: path, Name: source.Name(filepath.Dir(r.settings.File), path), Via: ViaProject}, flavor)
			fromProject = append(fromProject, source.Real(path))
		}
	}
	own := Directives(r.path, file, OwnFile)
	for _, d := range own {
		switch {
		case d.Name != "setup":
		case file.IsSetup:
			h.Problems = append(h.Problems, d.Problem(parser.Error, "nested-setup", "this is a setup file, and a setup file may not contain @setup"))
		case len(fromProject) == 0 || !slices.Contains(fromProject, source.Real(d.Target())):
			r.addSetup(h, Setup{Path: d.Target(), Name: d.Value, Via: d.Line, Range: d.ValueRange().Shift(d.Line)}, flavor)
		}
	}
	h.Definitions = append(h.Definitions, own...)
	r.chooseShell(h)
	for d := range h.All("def") {
		h.macros[d.Key] = d
	}
	return h
}

func (r resolver) chooseShell(h *Header) {
	if r.settings.Shell != nil {
		h.Shell = *r.settings.Shell
	}
	d, ok := h.Last("shell", "")
	if !ok {
		return
	}
	command, err := dialect.ParseCommand(d.Value, filepath.Dir(d.Path))
	if err != nil {
		h.Problems = append(h.Problems, h.Blame(d, "bad-directive", "@shell: "+err.Error()))
		return
	}
	h.Shell = command
}

func (r resolver) addSetup(h *Header, setup Setup, flavor shellscan.Flavor) {
	file, err := r.files.Shared(setup.Path, parser.Options{IsSetup: true, Flavor: flavor})
	setup.File = file
	h.Setups = append(h.Setups, setup)
	if err != nil {
		h.Problems = append(h.Problems, r.unreadableSetup(setup, err))
		return
	}
	for _, d := range Directives(setup.Path, file, setup.Via) {
		if d.Name == "setup" {
			h.Problems = append(h.Problems, h.Blame(d, "nested-setup", "a setup file may not contain @setup"))
		} else {
			h.Definitions = append(h.Definitions, d)
		}
	}
}

func (r resolver) unreadableSetup(setup Setup, err error) parser.Problem {
	p := parser.Problem{Range: setup.Range, Code: "missing-setup", Message: fmt.Sprintf("cannot read the setup file %s: %v", setup.Name, err)}
	if setup.Via == ViaProject {
		line := r.settings.Line("setup")
		p.Message = fmt.Sprintf("%s:%d: %s%s", source.Name(r.settings.Dir, r.settings.File), line, p.Message, SiblingHint(setup.Path))
		p.Related = &parser.Location{Path: r.settings.File, Range: parser.Span(max(line-1, 0), 0, 0)}
		return p
	}
	if isMissing(err) {
		p.Message += SiblingHint(setup.Path)
		p.Fix = &parser.Fix{Title: "Create " + setup.Name, Create: setup.Path}
		if rename := siblingFix(r.path, setup.Path, setup.Name, setup.Range); rename != nil {
			p.Fix, p.OtherFix = rename, p.Fix
		}
	}
	return p
}
