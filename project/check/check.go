// Package check finds what is wrong with a transcript without running anything.
// It serves both "shout check" and the editor, where its work for an edit
// depends on the edit and not on the file's length.
package check

import (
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

	// candidates holds the blocks that may have problems, with lines counted from each block's first.
	candidates map[*parser.Block][]candidate
	// firstWords counts the commands that start with each word, to tell whether a macro is used.
	firstWords map[string]int
	// definers holds the blocks that pass mayDefine.
	definers map[*parser.Block]bool
	// checkedFor is what those three were made for.
	checkedFor blockContext

	// headerProblems follow from the directives, the last of which ends before the line headerEnd.
	headerProblems []parser.Problem
	headerEnd      int
	// programs remembers whether each name is on the PATH.
	programs *sync.Map
}

// blockContext is what the problems of every block depend on.
type blockContext struct {
	program          string
	dialect          *dialect.Dialect
	stderr, terminal bool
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
	clone.candidates = maps.Clone(c.candidates)
	clone.firstWords = maps.Clone(c.firstWords)
	clone.definers = maps.Clone(c.definers)
	return &clone
}

// Apply edits the text. It returns the changes to the blocks, in order: the edit's
// own, and any from reading the file anew, as after a change of shell.
func (c *Checker) Apply(edit parser.Edit) []parser.Change {
	change := c.File.Apply(edit)
	c.update(change)
	addsDirective := slices.ContainsFunc(change.Added, func(b *parser.Block) bool { return b.Kind == parser.Setting })
	// In a setup file, any line may hide or reveal the @shell that another flavor was chosen by.
	mayChangeShell := c.File.IsSetup && c.File.Flavor != shellscan.POSIX
	if mayChangeShell || change.Line <= c.headerEnd || addsDirective || c.isSetup() != c.File.IsSetup {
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
	options := c.File.Options
	options.IsSetup = c.isSetup()
	options.Syntax = c.Format.Syntax(c.Settings.Dir)
	if options != c.File.Options {
		changes = append(changes, c.File.Reparse(options))
	}
	settings := *c.Settings
	if c.UsedBy != nil && c.UsedBy.Shell != nil {
		settings.Shell = c.UsedBy.Shell
	}
	var change parser.Change
	c.Header, change = c.Format.Resolve(c.Path, c.File, c.Files, &settings)
	changes = append(changes, change)
	c.programs = &sync.Map{}
	c.recheckBlocks(changes)

	c.headerEnd = -1
	for b := range c.File.Header() {
		if b.Kind == parser.Setting {
			c.headerEnd = c.File.LineOf(b) + b.Height()
		}
	}
	c.headerProblems = slices.Concat(c.Header.Problems, c.missingShell(), c.unfinishedSetups(), c.duplicates())
	return changes
}

// recheckBlocks checks the blocks that have changed, or all if the shell or the notations have.
func (c *Checker) recheckBlocks(changes []parser.Change) {
	shell, notations := c.Header.Shell, c.Header.Notations
	now := blockContext{shell.Args[0], shell.Dialect, notations.Stderr, notations.Terminal}
	if now == c.checkedFor {
		for _, change := range changes {
			c.update(change)
		}
		return
	}
	c.checkedFor = now
	c.candidates = map[*parser.Block][]candidate{}
	c.firstWords = map[string]int{}
	c.definers = map[*parser.Block]bool{}
	for _, b := range c.File.Blocks(0) {
		c.add(b)
	}
}

func (c *Checker) update(change parser.Change) {
	for _, b := range change.Removed {
		delete(c.candidates, b)
		delete(c.definers, b)
		if word := firstWord(b); word != "" {
			c.firstWords[word]--
			if c.firstWords[word] == 0 {
				delete(c.firstWords, word)
			}
		}
	}
	for _, b := range change.Added {
		c.add(b)
	}
}

func (c *Checker) add(b *parser.Block) {
	if word := firstWord(b); word != "" {
		c.firstWords[strings.Clone(word)]++ // a key must not keep an old text alive
	}
	if mayDefine(b) {
		c.definers[b] = true
	}
	if found := c.checkBlock(b); len(found) > 0 || isStray(b) {
		c.candidates[b] = found
	}
}

// firstWord returns the word of a block that a macro could replace, or "".
func firstWord(b *parser.Block) string {
	text := ""
	if b.Kind == parser.Command {
		for line := range b.CodeLines() {
			text = line.Text
			break
		}
	} else if code, ok := b.Shell(); ok && !code.IsBody {
		text = code.Text
	}
	start, end := shellscan.FirstWord(text)
	return text[start:end]
}

func (c *Checker) indexOf(b *parser.Block) int { return c.File.IndexAt(c.File.LineOf(b)) }

func (c *Checker) compareLines(a, b *parser.Block) int { return c.File.LineOf(a) - c.File.LineOf(b) }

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
