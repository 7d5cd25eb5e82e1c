package check

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"shout/parser"
	"shout/project/plan"
	"shout/project/shellcode"
	"shout/project/source"
)

// maxSourced is the most scripts that are followed from one file.
const maxSourced = 100

// Part is a file whose code runs in a transcript's shell.
type Part struct {
	Path string
	File *parser.File
	// IsSourced is set for a script that a command reads with "." or "source".
	IsSourced bool
}

// Function is the definition of a shell function.
type Function struct {
	Name string
	// Location is that of the name.
	parser.Location
	Code string
}

// mayDefine is a quick test of whether a block could define a function, or source a script that does.
func mayDefine(b *parser.Block) bool {
	text := b.Text()
	return b.Kind == parser.Command && (shellcode.MayDefineFunction(text) || strings.Contains(text, ". ") || strings.Contains(text, "source "))
}

// defining returns the blocks of a part that pass mayDefine, in order. The file's own are known without a search.
func (c *Checker) defining(part Part) []*parser.Block {
	if part.File == c.File {
		return slices.SortedFunc(maps.Keys(c.definers), c.compareLines)
	}
	var blocks []*parser.Block
	for _, b := range part.File.Blocks(0) {
		if mayDefine(b) {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// Parts returns the setup files, then the file itself, then the scripts that any of them
// source by a path that can be read without running anything.
func (c *Checker) Parts() []Part {
	var parts []Part
	seen := map[string]bool{c.Path: true}
	for _, setup := range c.Header.Setups {
		if setup.File != nil {
			parts = append(parts, Part{Path: setup.Path, File: setup.File})
			seen[setup.Path] = true
		}
	}
	parts = append(parts, Part{Path: c.Path, File: c.File})
	for i := 0; i < len(parts) && len(parts) < maxSourced; i++ {
		for _, path := range c.sourcedBy(parts[i]) {
			if seen[path] {
				continue
			}
			seen[path] = true
			if file, err := c.Files.Shared(path, parser.Options{IsSetup: true, Flavor: c.File.Flavor}); err == nil {
				parts = append(parts, Part{Path: path, File: file, IsSourced: true})
			}
		}
	}
	return parts
}

func (c *Checker) sourcedBy(part Part) []string {
	var paths []string
	for _, b := range c.defining(part) {
		for _, call := range shellcode.Calls(b.Code(), c.File.Flavor, c.KnownValue) {
			// Of PATH, only the project's part is searched, since a rename may edit the script.
			if path := shellcode.FindSourced(call, c.Settings.Path, c.Header.Fixtures()); path != "" {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// Functions returns the functions that the file's Parts define, in their order.
func (c *Checker) Functions() []Function {
	var functions []Function
	for _, part := range c.Parts() {
		for _, b := range c.defining(part) {
			code, _ := b.Shell()
			for _, name := range shellcode.Functions(code.Text, c.File.Flavor) {
				at := parser.Location{Path: part.Path, Range: code.Range(name.Start, name.End).Shift(part.File.LineOf(b))}
				functions = append(functions, Function{name.Text, at, code.Text[name.Whole.Start:name.Whole.End]})
			}
		}
	}
	return functions
}

// KnownValue returns the value that a variable starts with, if that is known without running the file.
func (c *Checker) KnownValue(name string) (string, bool) {
	if d, ok := c.Header.Last("env", name); ok {
		return d.Value, true
	}
	for _, v := range c.Format.Variables {
		if v.Name == name {
			value := v.Value(plan.Location{File: c.Path, Project: c.Settings.Dir})
			return value, value != ""
		}
	}
	return "", false
}

// Roots returns where a relative path in the file's output may lead: to a fixture, or beside the file, or into the project.
func (c *Checker) Roots() []string {
	return append(c.Header.Fixtures(), filepath.Dir(c.Path), c.Settings.Dir)
}

// IsInProject reports whether a path is within the project, or on the PATH that its settings give.
func (c *Checker) IsInProject(path string) bool {
	return source.Name(c.Settings.Dir, path) != path || slices.Contains(c.Settings.Path, filepath.Dir(path))
}
