package check

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"shout/parser"
	"shout/parser/shellscan"
	"shout/project/shellcode"
)

// The codes of warnings about shell code.
const (
	codeSyntax  = "shell-syntax"
	codeBashism = "bashism"
)

// codeWarning is a problem at the bytes [from, to) of shell code.
// The parser rejects some valid shell, so none is ever an error.
type codeWarning struct {
	from, to      int
	code, message string
	unfinished    bool
}

// warningAt covers the word at a position.
func warningAt(code string, at syntax.Pos, kind, message string) *codeWarning {
	from := min(int(at.Offset()), len(code))
	length := strings.IndexAny(code[from:]+" ", " \t\n")
	return &codeWarning{from: from, to: from + length, code: kind, message: message}
}

func (w *codeWarning) problem(code parser.Code) parser.Problem {
	return parser.Problem{Range: code.Range(w.from, w.to), Severity: parser.Warning, Code: w.code, Message: w.message}
}

// checkCode returns the first thing wrong with code in the file's shell, or nil.
func (c *Checker) checkCode(code string) *codeWarning {
	flavor := c.File.Flavor
	if flavor == shellscan.PowerShell {
		return nil
	}
	if start, end := shellscan.FirstWord(code); shellcode.IsPlain(code) && !slices.Contains(bashCommands, code[start:end]) {
		return nil
	}
	shape := shellscan.Inspect(flavor, code)
	// The parser knows only part of zsh, so zsh is parsed only if shellscan has found something wrong too.
	if !shape.Open && !shape.Broken && flavor == shellscan.Zsh {
		return nil
	}
	var err error
	if name := filepath.Base(c.Header.Shell.Args[0]); flavor == shellscan.POSIX && (name == "sh" || name == "dash") {
		var bashism *codeWarning
		bashism, err = checkAsSh(code)
		if bashism != nil {
			return bashism
		}
	} else {
		_, err = shellcode.Parse(code, flavor)
	}
	if bad, ok := errors.AsType[syntax.ParseError](err); ok {
		w := warningAt(code, bad.Pos, codeSyntax, bad.Text)
		w.unfinished = shape.Open
		return w
	}
	if shape.Open {
		return &codeWarning{from: max(len(code)-1, 0), to: len(code), code: codeSyntax, message: "the command is not finished", unfinished: true}
	}
	return nil
}

func (c *Checker) checkCommand(b *parser.Block) []candidate {
	text := b.Code()
	w := c.checkCode(text)
	if w == nil {
		return nil
	}
	if w.unfinished {
		w.message += `; continue the command on a line that starts with "> "`
	}
	excused := func(c *Checker, b *parser.Block) bool {
		if expanded := c.Header.Expand(text); expanded != text && c.checkCode(expanded) == nil {
			return true
		}
		if start, end := shellscan.FirstWord(text[w.from:]); w.code == codeBashism && c.isDefined(text[w.from:][start:end]) {
			return true
		}
		// A test may be about the syntax error.
		return w.code == codeSyntax && !w.unfinished && !c.File.Case(c.indexOf(b)).Status.Allows(0)
	}
	code, _ := b.Shell()
	return []candidate{{w.problem(code), excused}}
}

// checkOtherCode checks the code of a directive or a mark, if it has any. A macro is only the start of a command.
func (c *Checker) checkOtherCode(b *parser.Block, isMacro bool) []candidate {
	code, ok := b.Shell()
	if !ok {
		return nil
	}
	w := c.checkCode(code.Text)
	if w == nil || isMacro && w.code != codeBashism {
		return nil
	}
	return []candidate{{Problem: w.problem(code)}}
}

func (c *Checker) checkMark(b *parser.Block) []candidate {
	applies := func(c *Checker, b *parser.Block) bool { return c.File.MarkApplies(c.indexOf(b), c.Header.Notations) }
	return append(c.checkOtherCode(b, false), candidate{b.MisplacedMark(), applies})
}
