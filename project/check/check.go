// Package check finds what is wrong with a transcript without running anything.
// It serves both "shout check" and the editor, where its work for an edit
// depends on the edit and not on the file's length.
package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"shout/parser"
	"shout/parser/shellscan"
	"shout/project/config"
	"shout/project/dialect"
	"shout/project/discover"
	"shout/project/plan"
	"shout/project/source"
)

// Context is what a check depends on, besides the text.
type Context struct {
	Path     string
	Files    *source.Files
	Settings *config.Settings
	// UsedBy is set if some transcript names this file in @setup.
	UsedBy *discover.Uses
}

// Checker holds a file and keeps its problems current. Any number of goroutines
// may read one, so long as none calls Apply or Refresh.
type Checker struct {
	Context
	Format *plan.Format
	File   *parser.File
	Header *plan.Header

	// suspects holds the blocks that may have problems, with lines counted from each block's first.
	suspects map[*parser.Block][]suspect
	// firstWords counts the commands that start with each word, to tell whether a macro is used.
	firstWords map[string]int
	// headerProblems follow from the directives, the last of which is on lastDirective.
	headerProblems []parser.Problem
	lastDirective  int
	checkedFor     blockContext
	// programs remembers whether each name is on the PATH.
	programs *sync.Map
}

// blockContext is what the problems of every block depend on.
type blockContext struct {
	program          string
	dialect          *dialect.Dialect
	stderr, terminal bool
}

// suspect is a problem that a block has unless something outside the block excuses it.
type suspect struct {
	parser.Problem
	excused func(c *Checker, b *parser.Block) bool
}

// New checks a text.
func New(context Context, text string) *Checker {
	c := &Checker{Context: context, Format: plan.DocumentFormat(context.Path)}
	c.File = c.Format.Parse(text, context.Settings.Dir)
	c.Refresh()
	return c
}

// Clone returns a copy that can be edited while others go on reading c.
func (c *Checker) Clone() *Checker {
	clone := *c
	clone.File = c.File.Clone()
	clone.suspects = maps.Clone(c.suspects)
	clone.firstWords = maps.Clone(c.firstWords)
	return &clone
}

// Apply edits the text. It returns the changes to the blocks, in order: the edit's
// own, and any from reading the file anew, as after a change of shell.
func (c *Checker) Apply(edit parser.Edit) []parser.Change {
	change := c.File.Apply(edit)
	c.update(change)
	isDirective := func(b *parser.Block) bool { return b.Kind == parser.Setting }
	// In a setup file, any line may hide or reveal the @shell that another flavor was chosen by.
	mayMoveShell := c.File.IsSetup && c.File.Flavor != shellscan.POSIX
	if mayMoveShell || change.Line <= c.lastDirective || slices.ContainsFunc(change.Added, isDirective) || c.isSetup() != c.File.IsSetup {
		return append([]parser.Change{change}, c.Refresh()...)
	}
	return []parser.Change{change}
}

// SetupsChanged reports whether a setup file differs from when the directives were last read.
func (c *Checker) SetupsChanged() bool {
	return slices.ContainsFunc(c.Header.Setups, func(setup plan.Setup) bool {
		file, _ := c.Files.Shared(setup.Path, parser.Options{IsSetup: true, Flavor: c.File.Flavor})
		return file != setup.File
	})
}

// Refresh reads the directives again, after a change to them, to a setup file or to the Context.
func (c *Checker) Refresh() []parser.Change {
	var changes []parser.Change
	if isSetup := c.isSetup(); isSetup != c.File.IsSetup {
		changes = append(changes, c.File.Reparse(parser.Options{Syntax: c.File.Syntax, IsSetup: isSetup, Flavor: c.File.Flavor}))
	}
	settings := *c.Settings
	if c.UsedBy != nil && c.UsedBy.Shell != nil {
		settings.Shell = c.UsedBy.Shell
	}
	var change parser.Change
	c.Header, change = c.Format.Resolve(c.Path, c.File, c.Files, &settings)
	changes = append(changes, change)
	c.programs = &sync.Map{}

	shell, notations := c.Header.Shell, c.Header.Notations
	if now := (blockContext{shell.Args[0], shell.Dialect, notations.Stderr, notations.Terminal}); now != c.checkedFor {
		c.checkedFor = now
		c.suspects, c.firstWords = map[*parser.Block][]suspect{}, map[string]int{}
		for _, b := range c.File.Blocks(0) {
			c.add(b)
		}
	} else {
		for _, change := range changes {
			c.update(change)
		}
	}
	c.lastDirective = -1
	for b := range c.File.Header() {
		if b.Kind == parser.Setting {
			c.lastDirective = c.File.LineOf(b) + b.Height()
		}
	}
	c.headerProblems = slices.Concat(c.Header.Problems, c.missingShell(), c.unfinishedSetups(), c.duplicates())
	return changes
}

func (c *Checker) update(change parser.Change) {
	for _, b := range change.Removed {
		delete(c.suspects, b)
		if b.Kind != parser.Command && b.Kind != parser.Marker {
			continue
		}
		word := firstWord(b)
		c.firstWords[word]--
		if c.firstWords[word] == 0 {
			delete(c.firstWords, word)
		}
	}
	for _, b := range change.Added {
		c.add(b)
	}
}

func (c *Checker) add(b *parser.Block) {
	var found []suspect
	for _, p := range slices.Concat(b.Problems, b.NotationProblems(c.Header.Notations)) {
		found = append(found, suspect{Problem: p})
	}
	switch b.Kind {
	case parser.Command:
		c.firstWords[firstWord(b)]++
		found = append(found, c.checkCommand(b)...)
	case parser.Setting:
		if d, ok := b.Directive(); ok {
			found = append(found, c.checkDirective(d)...)
		}
	case parser.Marker:
		c.firstWords[firstWord(b)]++
		found = append(found, c.checkMark(b)...)
	case parser.Output:
		found = append(found, c.checkOutput(b)...)
	default:
	}
	if len(found) > 0 || c.isStray(b) {
		c.suspects[b] = found
	}
}

func (c *Checker) isStray(b *parser.Block) bool {
	return b.Kind == parser.Text && !parser.IsBlank(b.Text())
}

// firstWord returns the word that a macro could replace, in a command or in a mark.
func firstWord(b *parser.Block) string {
	var first parser.Fragment
	if b.Kind == parser.Command {
		for line := range b.CodeLines() {
			first = line
			break
		}
	} else if code, ok := b.Mark().Code(); ok {
		first = code
	}
	start, end := shellscan.FirstWord(first.Text)
	return strings.Clone(first.Text[start:end]) // a key must not keep an old text alive
}

// Problems returns the file's problems in order. It may leave out warnings and hints past the first limit.
func (c *Checker) Problems(limit int) []parser.Problem {
	all := slices.Clone(c.headerProblems)
	blocks := slices.SortedFunc(maps.Keys(c.suspects), func(a, b *parser.Block) int { return c.File.LineOf(a) - c.File.LineOf(b) })
	errors := 0
	for _, b := range blocks {
		if c.isStray(b) && len(all) < limit {
			for p := range b.StrayText() {
				all = append(all, p.Shift(c.File.LineOf(b)))
			}
		}
		for _, s := range c.suspects[b] {
			if s.Severity == parser.Error {
				errors++
			}
			if (len(all) < limit || s.Severity == parser.Error && errors <= limit) && (s.excused == nil || !s.excused(c, b)) {
				p := s.Shift(c.File.LineOf(b))
				if p.Code == "bashism" {
					p.Fix = c.useBash()
				}
				all = append(all, p)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b parser.Problem) int {
		return cmp.Or(a.Range.Start.Line-b.Range.Start.Line, a.Range.Start.Col-b.Range.Start.Col)
	})
	return all
}

// SearchPath returns the PATH that the file's commands start with, less its mocks.
func (c *Checker) SearchPath() string {
	env := c.Format.Environment(c.Settings, plan.Location{File: c.Path}, c.Header.Env())
	return env.Get("PATH")
}

func (c *Checker) isProgram(name string) bool {
	if found, known := c.programs.Load(name); known {
		return found.(bool)
	}
	found := dialect.LookPath(name, c.SearchPath()) != ""
	c.programs.Store(strings.Clone(name), found)
	return found
}
