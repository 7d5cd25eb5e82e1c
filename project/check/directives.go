package check

import (
	"fmt"
	"slices"
	"strings"

	"shout/parser"
	"shout/parser/shellscan"
	"shout/parser/suggest"
	"shout/project/dialect"
	"shout/project/plan"
)

func (c *Checker) checkDirective(b *parser.Block) []candidate {
	d, ok := b.Directive()
	if !ok {
		return nil
	}
	found := c.checkOtherCode(b, d.Name == "def")
	switch d.Name {
	case "env":
		found = append(found, checkEnv(d)...)
	case "def":
		unused := parser.Problem{
			Range: d.KeyRange, Severity: parser.Hint, Code: "unused-macro", Message: "no command uses the macro " + d.Key,
			Fix: removal("Remove the macro", d),
		}
		found = append(found, candidate{unused, func(c *Checker, _ *parser.Block) bool { return c.File.IsSetup || c.usesMacro(d.Key) }})
	}
	return found
}

// removal takes out a directive's lines, unless it shares one with something that must stay.
func removal(title string, d parser.Directive) *parser.Fix {
	r := parser.Range{End: parser.Pos{Line: d.ValueRange().End.Line + 1}}
	if d.SharesLine {
		r = parser.Range{Start: d.NameRange.Start, End: d.ValueRange().End}
	}
	return parser.Replace(title, r, "")
}

func checkEnv(d parser.Directive) []candidate {
	hint := func(r parser.Range, code, message string, fix *parser.Fix) []candidate {
		return []candidate{{Problem: parser.Problem{Range: r, Severity: parser.Hint, Code: code, Message: message, Fix: fix}}}
	}
	value, r := d.Value, d.ValueRange()
	if n := len(value); n >= 2 && (value[0] == '"' || value[0] == '\'') && strings.IndexByte(value[1:], value[0]) == n-2 {
		return hint(r, "env-quotes", "the value is literal, so these quotes are part of it", parser.Replace("Remove the quotes", r, value[1:n-1]))
	}
	for at := range len(value) {
		rest, _ := strings.CutPrefix(value[at+1:], "{")
		if n := shellscan.NameLength(rest); value[at] == '$' && n > 0 {
			end := len(value) - len(strings.TrimPrefix(rest[n:], "}"))
			message := fmt.Sprintf("the value is literal, so %s is not expanded; export the variable in a setup file if it should be", value[at:end])
			return hint(parser.Span(0, r.Start.Col+at, r.Start.Col+end), "env-expansion", message, nil)
		}
	}
	return nil
}

func (c *Checker) usesMacro(name string) bool {
	return c.firstWords[name] > 0 || slices.ContainsFunc(c.Header.Setups, func(setup plan.Setup) bool {
		for i := 0; setup.File != nil && i < setup.File.Len(); i++ {
			if firstWord(setup.File.Block(i)) == name {
				return true
			}
		}
		return false
	})
}

// duplicates finds the directives of this file that repeat one above them.
func (c *Checker) duplicates() []parser.Problem {
	var problems []parser.Problem
	earlier := map[string]plan.Definition{}
	for _, d := range plan.Directives(c.Path, c.File, plan.OwnFile) {
		identity, effect := "@"+d.Name+" "+d.Key, "this one wins"
		switch d.Name {
		case "teardown", "require":
			continue
		case "copy":
			identity, effect = identity+d.Value, "it is copied twice"
		case "setup", "each":
			identity, effect = identity+d.Value, "it runs twice"
		}
		if first, seen := earlier[identity]; seen {
			message := fmt.Sprintf("%s is also on line %d; %s", strings.TrimSpace(identity), first.Line+1, effect)
			p := d.Problem(parser.Warning, "duplicate", message)
			removed := first.Problem(parser.Warning, "", "")
			p.Related = &parser.Location{Path: c.Path, Range: removed.Range}
			removed.Fix = removal(fmt.Sprintf("Remove line %d", first.Line+1), first.Directive)
			p.Fix = removed.Shift(first.Line).Fix
			problems = append(problems, p)
		}
		earlier[identity] = d
	}
	return problems
}

// shells serves every Checker, since a check asks only whether a shell exists.
var shells dialect.Finder

func (c *Checker) missingShell() []parser.Problem {
	_, err := shells.Find(c.Header.Shell, c.SearchPath())
	if err == nil || c.Header.Has("require") {
		// A @require may skip the file for want of its shell.
		return nil
	}
	d, ok := c.Header.Last("shell", "")
	if !ok && c.File.IsSetup {
		return nil // the transcript that chose the shell gets the error
	} else if !ok {
		return []parser.Problem{{Range: parser.Span(0, 0, len(c.File.Line(0))), Code: "missing-shell", Message: err.Error()}}
	}
	p := c.Header.Blame(d, "missing-shell", err.Error())
	if nearest, likely := suggest.Nearest(d.Value, dialect.Names()); likely && nearest != d.Value && d.Via == plan.OwnFile {
		p.Fix = parser.Replace("Change to "+nearest, p.Range, nearest)
	}
	return []parser.Problem{p}
}

// unfinishedSetups finds the setup files that end in the middle of a command.
func (c *Checker) unfinishedSetups() []parser.Problem {
	var problems []parser.Problem
	for _, setup := range c.Header.Setups {
		if setup.File == nil || setup.File.Len() == 0 {
			continue
		}
		last := setup.File.Block(setup.File.Len() - 1)
		if last.Kind == parser.Command && len(last.Problems) == 0 && shellscan.Inspect(setup.File.Flavor, last.Code()).Open {
			line := setup.File.LineOf(last)
			problems = append(problems, setup.Problem(parser.Warning, codeSyntax, "the command is not finished", parser.Span(line, 0, 0)))
		}
	}
	return problems
}
