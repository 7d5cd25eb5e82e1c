package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"shout/parser"
	"shout/parser/shellscan"
	"shout/parser/suggest"
	"shout/project/dialect"
	"shout/project/source"
)

// Resolve gathers a file's directives and its setup files'. fallback is the
// shell if none of them names one, or nil for the default.
//
// The shell decides where commands end, so if file was read for another shell,
// Resolve parses it again and returns what that changed.
func Resolve(path string, file *parser.File, files *source.Files, fallback *dialect.Command) (*Header, parser.Change) {
	// The shell is always looked for as sh would read the files, so that it cannot depend on an earlier answer.
	asPOSIX := file
	if file.IsSetup && file.Flavor != shellscan.POSIX {
		asPOSIX = parser.Parse(file.String(), parser.Options{IsSetup: true})
	}
	h := resolve(path, asPOSIX, shellscan.POSIX, files, fallback)
	chosen := h.Shell

	var change parser.Change
	if chosen.Dialect.Flavor != file.Flavor {
		change = file.Reparse(parser.Options{Syntax: file.Syntax, IsSetup: file.IsSetup, Flavor: chosen.Dialect.Flavor})
	}
	if file.Flavor != shellscan.POSIX {
		h = resolve(path, file, file.Flavor, files, fallback)
		h.Shell = chosen
	}
	return h, change
}

func resolve(path string, file *parser.File, flavor shellscan.Flavor, files *source.Files, fallback *dialect.Command) *Header {
	h := &Header{Shell: DefaultShell, macros: map[string]Definition{}}
	own := Directives(path, file, -1)
	for _, d := range own {
		if d.Name == "setup" && file.IsSetup {
			h.Problems = append(h.Problems, d.Problem(parser.Error, "nested-setup", "this is a setup file, and a setup file may not contain @setup"))
		} else if d.Name == "setup" {
			h.addSetup(d, files, flavor)
		}
	}
	h.Definitions = append(h.Definitions, own...)

	if fallback != nil {
		h.Shell = *fallback
	}
	if d, ok := h.Last("shell", ""); ok {
		if command, err := dialect.ParseCommand(d.Value, filepath.Dir(d.Path)); err == nil {
			h.Shell = command
		} else {
			h.Problems = append(h.Problems, h.Blame(d, "bad-directive", "@shell: "+err.Error()))
		}
	}
	for d := range h.All("def") {
		h.macros[d.Key] = d
	}
	for d := range h.All("mock") {
		if slices.Contains(h.Shell.Dialect.Builtins, d.Key) {
			message := fmt.Sprintf("%s is built into %s, so this mock would never run; define a function instead", d.Key, h.Shell.Dialect.Name)
			h.Problems = append(h.Problems, h.Blame(d, "mock-builtin", message))
		}
	}
	return h
}

func (h *Header) addSetup(d Definition, files *source.Files, flavor shellscan.Flavor) {
	path := d.SetupPath()
	file, err := files.Shared(path, parser.Options{IsSetup: true, Flavor: flavor})
	h.Setups = append(h.Setups, Setup{path, file, d})
	if err != nil {
		h.Problems = append(h.Problems, unreadableSetup(d, err))
		return
	}
	for _, p := range Errors(file.Problems()) {
		h.Problems = append(h.Problems, inSetup(d, "broken-setup", p.Message, parser.Location{Path: path, Range: p.Range}))
	}
	for _, inner := range Directives(path, file, d.Line) {
		if inner.Name == "setup" {
			h.Problems = append(h.Problems, h.Blame(inner, "nested-setup", "a setup file may not contain @setup"))
		} else {
			h.Definitions = append(h.Definitions, inner)
		}
	}
}

func unreadableSetup(d Definition, err error) parser.Problem {
	p := d.Problem(parser.Error, "missing-setup", fmt.Sprintf("cannot read the setup file %s: %v", d.Value, err))
	if errors.Is(err, fs.ErrNotExist) {
		p.Message += SiblingHint(d.SetupPath())
		p.Fix = &parser.Fix{Title: "Create " + d.Value, Create: d.SetupPath()}
	}
	return p
}

// SiblingHint suggests the file that a path which does not exist was meant to name.
func SiblingHint(path string) string {
	entries, _ := os.ReadDir(filepath.Dir(path))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return suggest.Hint(filepath.Base(path), names)
}
