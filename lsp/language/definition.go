package language

import (
	"bytes"
	"io"
	"os"
	"strings"

	"shout/parser"
	"shout/project/check"
	"shout/project/dialect"
	"shout/project/places"
	"shout/project/plan"
	"shout/project/shellcode"
)

// Definition returns where the thing at a position is defined: a name, a file, or a "path:line" in expected output.
func Definition(checker *check.Checker, at parser.Pos) *parser.Location {
	c := locate(checker, at)
	if c == nil {
		return nil
	}
	if place := c.placeInOutput(); place != nil {
		return place
	}
	if name, _ := c.variable(); name != "" {
		if v, _ := c.lookUp(name); v.at != nil {
			return v.at
		}
	}
	if d, _, ok := c.macro(); ok {
		return keyLocation(d)
	}
	word, _ := c.word()
	if f, ok := c.function(word); ok {
		return &f.Location
	}
	if d, ok := c.checker.Header.Last("mock", word); ok {
		return keyLocation(d)
	}
	if path := c.namedFile(); path != "" {
		return &parser.Location{Path: path}
	}
	return nil
}

// macro returns the macro that is defined or used at the cursor.
func (c *cursor) macro() (d plan.Definition, r parser.Range, ok bool) {
	if c.block == nil {
		return d, r, false
	}
	m, mentions := macroMention(c.block)
	r = m.Range.Shift(c.top)
	d, defined := c.checker.Header.Macro(m.Name)
	return d, r, mentions && defined && r.Touches(c.pos)
}

func (c *cursor) placeInOutput() *parser.Location {
	if !c.is(parser.Output) {
		return nil
	}
	expand := func(path string) string {
		return os.Expand(path, func(name string) string {
			if value, known := c.checker.KnownValue(name); known {
				return value
			}
			// The test's own directory is gone, but what a fixture put there can be found by a relative path.
			return "."
		})
	}
	for _, place := range places.Find(c.line.Text, c.checker.Roots(), expand) {
		if place.Start <= len(c.typed) && len(c.typed) <= place.End {
			return &place.Location
		}
	}
	return nil
}

// namedFile returns the text file that a directive or a word of code names, or "".
func (c *cursor) namedFile() string {
	path := ""
	if c.inCode {
		path = c.fileInCode()
	} else if c.inDirective("setup") || c.inDirective("copy") {
		path = places.Resolve(plan.Definition{Directive: *c.directive, Origin: plan.Origin{Path: c.checker.Path}}.Target(), nil)
	}
	if path == "" || !isText(path) {
		return ""
	}
	return path
}

func (c *cursor) fileInCode() string {
	for _, call := range shellcode.Calls(c.code.Text, c.checker.File.Flavor, c.checker.KnownValue) {
		for i, word := range call {
			if !word.Touches(c.offset) || word.Value == "" {
				continue
			}
			if i > 0 || strings.Contains(word.Value, "/") {
				return places.Resolve(word.Value, c.checker.Header.Fixtures())
			}
			if path := dialect.LookPath(word.Value, c.checker.SearchPath()); path != "" && c.checker.IsInProject(path) {
				return path
			}
		}
	}
	return ""
}

// isText tells a script from a compiled program, as git does: by a NUL near its start.
func isText(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // only read
	start, err := io.ReadAll(io.LimitReader(file, 8000))
	return err == nil && bytes.IndexByte(start, 0) < 0
}
