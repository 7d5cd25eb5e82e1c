package check

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"shout/parser"
	"shout/parser/shellscan"
)

// flaw is a problem at a range of bytes in shell code.
type flaw struct {
	from, to      int
	code, message string
	unfinished    bool
}

// mostNesting bounds the brackets in code that is given to the shell parser, which recurses on them.
const mostNesting = 20_000

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// ParseShell parses shell code, with a parser from a pool.
func ParseShell(code string, language syntax.LangVariant) (*syntax.File, error) {
	if strings.Count(code, "(")+strings.Count(code, "{") > mostNesting {
		return nil, errors.New("too many brackets")
	}
	p := parsers.Get().(*syntax.Parser)
	defer parsers.Put(p)
	syntax.Variant(language)(p)
	return p.Parse(strings.NewReader(code), "")
}

// findFlaw returns the first thing wrong with code in the file's shell, or nil.
// The parser rejects some valid shell, so these are only ever warnings.
func (c *Checker) findFlaw(code string) *flaw {
	flavor := c.File.Flavor
	if flavor == shellscan.PowerShell {
		return nil
	}
	language, shape := syntax.LangBash, shellscan.Inspect(flavor, code)
	if !shape.Open && !shape.Broken && isPlainWords(code) {
		return nil
	}
	if flavor == shellscan.Zsh {
		// The parser knows only part of zsh, so it needs a second opinion.
		if language = syntax.LangZsh; !shape.Open && !shape.Broken {
			return nil
		}
	}
	file, err := ParseShell(code, language)
	if name := filepath.Base(c.Header.Shell.Args[0]); flavor == shellscan.POSIX && (name == "sh" || name == "dash") {
		_, posixErr := ParseShell(code, syntax.LangPOSIX)
		if err == nil {
			if f := findBashism(code, file, posixErr); f != nil {
				return f
			}
		} else if posixErr == nil {
			err = nil
		}
	}
	if bad, ok := errors.AsType[syntax.ParseError](err); ok {
		f := flawAt(code, bad.Pos, "shell-syntax", bad.Text)
		f.unfinished = shape.Open
		return f
	}
	if shape.Open {
		return &flaw{max(len(code)-1, 0), len(code), "shell-syntax", "the command is not finished", true}
	}
	return nil
}

// isPlainWords reports whether code is a program and its arguments with no syntax at all, as most commands are.
func isPlainWords(code string) bool {
	start, end := shellscan.FirstWord(code)
	first := code[start:end]
	return !strings.ContainsAny(code, "\n|&;<>()$`\\\"'[]{}=!") && !slices.Contains(bashCommands, first) && !slices.Contains(keywords, first)
}

var keywords = []string{"coproc", "function", "in", "select", "time"}

// flawAt covers the word at a position.
func flawAt(code string, at syntax.Pos, kind, message string) *flaw {
	from := min(int(at.Offset()), len(code))
	length := strings.IndexAny(code[from:]+" ", " \t\n")
	return &flaw{from: from, to: from + length, code: kind, message: message}
}

var bashCommands = []string{"declare", "let", "mapfile", "popd", "pushd", "readarray", "shopt", "source", "typeset"}

// findBashism is given code that bash accepts. Some of bash's syntax parses in sh too, with another meaning.
func findBashism(code string, file *syntax.File, posixErr error) *flaw {
	bashism := func(at syntax.Pos, what string) *flaw {
		return flawAt(code, at, "bashism", what+" is bash, not sh; this file runs in sh")
	}
	for node := range syntax.Preorder(file) {
		what := ""
		switch node := node.(type) {
		case *syntax.TestClause:
			what = `"[["`
		case *syntax.ArithmCmd:
			what = `"(("`
		case *syntax.LetClause:
			what = `"let"`
		case *syntax.SglQuoted:
			if node.Dollar {
				what = `"$'…'"`
			}
		case *syntax.Redirect:
			if node.Op == syntax.RdrAll || node.Op == syntax.AppAll {
				what = `"&>"`
			}
		case *syntax.DeclClause:
			if slices.Contains(bashCommands, node.Variant.Value) {
				what = `"` + node.Variant.Value + `"`
			}
		case *syntax.CallExpr:
			if len(node.Args) > 0 && slices.Contains(bashCommands, node.Args[0].Lit()) {
				what = `"` + node.Args[0].Lit() + `"`
			}
		}
		if what != "" {
			return bashism(node.Pos(), what)
		}
	}
	if bad, ok := errors.AsType[syntax.LangError](posixErr); ok {
		return bashism(bad.Pos, "this syntax ("+bad.Feature+")")
	}
	if bad, ok := errors.AsType[syntax.ParseError](posixErr); ok {
		return bashism(bad.Pos, "this syntax")
	}
	return nil
}

// problem places a flaw in the lines that were joined, with gap bytes between them, to make the code.
func (f *flaw) problem(lines []parser.Fragment, gap int) parser.Problem {
	from := f.from
	for len(lines) > 1 && from >= len(lines[0].Text)+gap {
		from, lines = from-len(lines[0].Text)-gap, lines[1:]
	}
	line := lines[0]
	from = min(from, len(line.Text))
	r := parser.Span(line.Line, line.Col+from, line.Col+min(from+f.to-f.from, len(line.Text)))
	return parser.Problem{Range: r, Severity: parser.Warning, Code: f.code, Message: f.message}
}

func (c *Checker) checkCommand(b *parser.Block) []suspect {
	code := b.Code()
	f := c.findFlaw(code)
	if f == nil {
		return nil
	}
	if f.unfinished {
		f.message += `; continue the command on a line that starts with "> "`
	}
	return []suspect{{f.problem(slices.Collect(b.CodeLines()), 1), func(c *Checker, b *parser.Block) bool {
		if expanded := c.Header.Expand(code); expanded != code && c.findFlaw(expanded) == nil {
			return true
		}
		if start, end := shellscan.FirstWord(code[f.from:]); f.code == "bashism" && c.isDefined(code[f.from:][start:end]) {
			return true
		}
		// A test may be about the syntax error.
		return f.code == "shell-syntax" && !f.unfinished && !c.File.Case(c.File.IndexAt(c.File.LineOf(b))).Status.Allows(0)
	}}}
}

func (c *Checker) checkDirectiveCode(d parser.Directive) []suspect {
	separator := ""
	if d.Key != "" {
		separator = "\n"
	}
	texts := make([]string, len(d.ValueLines))
	for i, line := range d.ValueLines {
		texts[i] = line.Text
	}
	// A macro is only the start of a command.
	f := c.findFlaw(strings.Join(texts, separator))
	if f == nil || d.Name == "def" && f.code != "bashism" {
		return nil
	}
	return []suspect{{Problem: f.problem(d.ValueLines, len(separator))}}
}
