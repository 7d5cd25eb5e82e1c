package check

import (
	"errors"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"shout/parser"
	"shout/parser/shellscan"
	"shout/project/plan"
)

var bashCommands = []string{"declare", "let", "mapfile", "popd", "pushd", "readarray", "shopt", "source", "typeset"}

// findBashism is given code that bash accepts. Some of bash's syntax parses in sh too, with another meaning.
func findBashism(code string, file *syntax.File, posixErr error) *codeWarning {
	bashism := func(at syntax.Pos, what string) *codeWarning {
		return warningAt(code, at, codeBashism, what+" is bash, not sh; this file runs in sh")
	}
	for node := range syntax.Preorder(file) {
		if word := bashWord(node); word != "" {
			return bashism(node.Pos(), `"`+word+`"`)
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

// bashWord returns what makes a node bash's own, or "".
func bashWord(node syntax.Node) string {
	switch node := node.(type) {
	case *syntax.TestClause:
		return "[["
	case *syntax.ArithmCmd:
		return "(("
	case *syntax.LetClause:
		return "let"
	case *syntax.SglQuoted:
		if node.Dollar {
			return "$'…'"
		}
	case *syntax.Redirect:
		if node.Op == syntax.RdrAll || node.Op == syntax.AppAll {
			return "&>"
		}
	case *syntax.DeclClause:
		if slices.Contains(bashCommands, node.Variant.Value) {
			return node.Variant.Value
		}
	case *syntax.CallExpr:
		if len(node.Args) > 0 && slices.Contains(bashCommands, node.Args[0].Lit()) {
			return node.Args[0].Lit()
		}
	}
	return ""
}

// useBash is the fix for a bashism.
func (c *Checker) useBash() *parser.Fix {
	const title = "Use @shell bash"
	if d, ok := c.Header.Last("shell", ""); ok && d.Via == plan.OwnFile {
		start := d.ValueRange().Shift(d.Line).Start
		_, end := shellscan.FirstWord(d.Value)
		return parser.Replace(title, parser.Span(start.Line, start.Col, start.Col+end), "bash")
	}
	if edit, ok := c.File.DirectiveEdit("@shell bash"); ok {
		return parser.Replace(title, edit.Range, edit.Text)
	}
	return nil
}
