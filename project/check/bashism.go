package check

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"shout/parser"
	"shout/parser/shellscan"
	"shout/project/plan"
	"shout/project/shellcode"
)

var bashCommands = []string{"declare", "let", "mapfile", "popd", "pushd", "readarray", "shopt", "source", "typeset"}

// Whatever bashWord reports holds one of bashSigns or bashCommands, so a new case there needs a sign here.
// The last sign is a line join, which can split any of the others.
var bashSigns = []string{"[[", "((", "$'", "&>", "\\\n"}

// checkAsSh returns the first bashism in code, or else bash's error if neither shell accepts it.
func checkAsSh(code string) (*codeWarning, error) {
	_, posixErr := shellcode.ParseAs(code, syntax.LangPOSIX)
	// Code that sh accepts, and that has no sign of bash, needs no second parse.
	isInCode := func(text string) bool { return strings.Contains(code, text) }
	if posixErr == nil && !slices.ContainsFunc(bashSigns, isInCode) && !slices.ContainsFunc(bashCommands, isInCode) {
		return nil, nil
	}
	file, err := shellcode.ParseAs(code, syntax.LangBash)
	switch {
	case err == nil:
		return findBashism(code, file, posixErr), nil
	case posixErr == nil:
		return nil, nil
	}
	return nil, err
}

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
