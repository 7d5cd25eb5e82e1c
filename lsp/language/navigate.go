package language

import (
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"shout/parser"
	"shout/parser/shellscan"
	"shout/project/check"
	"shout/project/config"
	"shout/project/discover"
	"shout/project/plan"
	"shout/project/source"
)

// Definition returns where the macro, mock, variable or setup file at a position is defined.
func Definition(c *check.Checker, at parser.Pos) *parser.Location {
	s := locate(c, at)
	of := func(d plan.Definition) *parser.Location {
		return &parser.Location{Path: d.Path, Range: d.KeyRange.Shift(d.Line)}
	}
	if name, _ := s.variable(); name != "" {
		v, _ := s.lookUp(name)
		return v.at
	}
	if name, _, ok := MacroAt(c, at); ok {
		d, _ := c.Header.Macro(name)
		return of(d)
	}
	word, _ := s.word()
	if d, ok := c.Header.Last("mock", word); ok {
		return of(d)
	}
	for _, setup := range c.Header.Setups {
		if setup.Via == at.Line && setup.File != nil {
			return &parser.Location{Path: setup.Path}
		}
	}
	return nil
}

// Mention is a word that defines a macro, or stands where one would be replaced.
type Mention struct {
	parser.Location
	Name    string
	Defines bool
}

// mentionIn returns a block's mention, with lines counted from the block's first.
func mentionIn(b *parser.Block) (m Mention, ok bool) {
	first := func(line parser.Fragment) (Mention, bool) {
		start, end := shellscan.FirstWord(line.Text)
		m.Name, m.Range = line.Text[start:end], parser.Span(line.Line, line.Col+start, line.Col+end)
		return m, start < end
	}
	if b.Kind == parser.Command {
		for line := range b.CodeLines() {
			return first(line)
		}
	}
	if b.Kind != parser.Setting {
		return m, false
	}
	switch d, ok := b.Directive(); {
	case ok && d.Name == "def":
		return Mention{parser.Location{Range: d.KeyRange}, d.Key, true}, true
	case ok && d.HoldsShell() && d.Key == "":
		return first(d.ValueLines[max(0, slices.IndexFunc(d.ValueLines, func(l parser.Fragment) bool { return !parser.IsBlank(l.Text) }))])
	}
	return m, false
}

// MacroAt returns the macro that is defined or used at a position.
func MacroAt(c *check.Checker, at parser.Pos) (name string, r parser.Range, ok bool) {
	s := locate(c, at)
	if s.block == nil {
		return "", r, false
	}
	m, ok := mentionIn(s.block)
	_, defined := c.Header.Macro(m.Name)
	return m.Name, m.Range.Shift(s.top), ok && defined && m.Range.Shift(s.top).Touches(s.Pos)
}

func mentions(path string, file *parser.File) iter.Seq[Mention] {
	return func(yield func(Mention) bool) {
		for _, b := range file.Blocks(0) {
			if m, ok := mentionIn(b); ok {
				if m.Path, m.Range = path, m.Range.Shift(file.LineOf(b)); !yield(m) {
					return
				}
			}
		}
	}
}

// Project is the files that a macro may reach.
type Project struct {
	Files *source.Files
	// Users lists the transcripts that name a setup file, by the setup file's real path.
	Users map[string][]discover.User
}

// Macro is every mention of one macro.
type Macro struct {
	Mentions []Mention
	// Files holds the tree of each file that has a mention.
	Files map[string]*parser.File
	// taken holds a mention of every other first word in the files that the macro reaches.
	taken map[string]Mention
}

// FindMacro follows a macro from a file to its setup files and their other users. A macro and
// one that overrides it are one name, since a setup file's commands use whichever is in force.
func (p Project) FindMacro(path string, options parser.Options, name string) *Macro {
	macro := &Macro{Files: map[string]*parser.File{}, taken: map[string]Mention{}}
	collected, queued := map[string]bool{}, map[string]bool{path: true}
	for queue := []string{path}; len(queue) > 0; queue, options = queue[1:], (parser.Options{}) {
		text, err := p.Files.Read(queue[0])
		if err != nil {
			continue
		}
		file := parser.Parse(text.Body, options)
		settings, _ := config.Load(filepath.Dir(queue[0])) // with an error, these are the defaults
		header, _ := plan.DocumentFormat(queue[0]).Resolve(queue[0], file, p.Files, settings)
		if _, defined := header.Macro(name); !defined {
			continue
		}
		for _, part := range append(header.Setups, plan.Setup{Path: queue[0], File: file}) {
			key := source.Real(part.Path)
			if part.File == nil || collected[key] {
				continue
			}
			collected[key] = true
			if !macro.collect(part.Path, part.File, name) {
				continue
			}
			for _, user := range p.Users[key] {
				if !queued[user.Path] {
					queued[user.Path], queue = true, append(queue, user.Path)
				}
			}
		}
	}
	return macro
}

func (m *Macro) collect(path string, file *parser.File, name string) (found bool) {
	for mention := range mentions(path, file) {
		if mention.Name == name {
			m.Mentions, m.Files[path], found = append(m.Mentions, mention), file, true
		} else {
			m.taken[mention.Name] = mention
		}
	}
	return found
}

// CheckName refuses a new name that would change what any command runs.
func (m *Macro) CheckName(name string) error {
	// Other characters could turn a setup file's command into a comment or a directive.
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.:+", r)
	}
	if name == "" || strings.ContainsFunc(name, odd) {
		return fmt.Errorf("%q is not a name of letters, digits and _-.:+", name)
	}
	if other, taken := m.taken[name]; taken {
		return fmt.Errorf("%q is already in use at %s:%d", name, other.Path, other.Range.Start.Line+1)
	}
	return nil
}
