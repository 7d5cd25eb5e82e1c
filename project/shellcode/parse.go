// Package shellcode reads what shell code says: its names, its calls and the
// kinds of its words. It runs nothing, and speaks in offsets into the code.
//
// The parser rejects some valid shell, so what is found here may help a user
// but must never fail a test.
package shellcode

import (
	"errors"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"shout/parser/shellscan"
)

// The bounds on code that is given to the parser, which recurses on brackets and takes a hundred bytes for each that it reads.
const (
	maxNesting = 20_000
	maxSize    = 1 << 20
)

// parsers holds used parsers. That takes about 30% off a check of 50,000 commands with pipes.
var parsers = sync.Pool{New: func() any { return syntax.NewParser(syntax.KeepComments(true)) }}

// Parse parses code for a shell. bash's syntax serves for sh, whose own is a part of it.
func Parse(code string, flavor shellscan.Flavor) (*syntax.File, error) {
	switch flavor {
	case shellscan.PowerShell:
		return nil, errors.New("PowerShell cannot be parsed")
	case shellscan.Zsh:
		return ParseAs(code, syntax.LangZsh)
	default:
		return ParseAs(code, syntax.LangBash)
	}
}

// ParseAs parses code in exactly one language.
func ParseAs(code string, language syntax.LangVariant) (*syntax.File, error) {
	if len(code) > maxSize || strings.Count(code, "(")+strings.Count(code, "{") > maxNesting {
		return nil, errors.New("too long, or too many brackets")
	}
	p := parsers.Get().(*syntax.Parser)
	defer parsers.Put(p)
	syntax.Variant(language)(p)
	return p.Parse(strings.NewReader(code), "")
}

// Span is the bytes [Start, End) of some code.
type Span struct{ Start, End int }

// Touches reports whether an offset is in the span or at its end.
func (s Span) Touches(offset int) bool { return s.Start <= offset && offset <= s.End }

func spanOf(node syntax.Node, code string) Span {
	start := min(int(node.Pos().Offset()), len(code))
	return Span{start, max(start, min(int(node.End().Offset()), len(code)))}
}

// IsPlain reports whether code is a program and its arguments with no syntax at all, as most commands are.
func IsPlain(code string) bool {
	start, end := shellscan.FirstWord(code)
	return !strings.ContainsAny(code, "\n|&;<>()$`\\\"'[]{}=!#") && !keywords[code[start:end]]
}

// keywords are the first words that make plain words more than a call.
var keywords = map[string]bool{
	"case": true, "coproc": true, "declare": true, "do": true, "done": true, "elif": true, "else": true, "esac": true, "export": true,
	"fi": true, "for": true, "function": true, "if": true, "in": true, "let": true, "local": true, "readonly": true, "select": true,
	"then": true, "time": true, "typeset": true, "until": true, "while": true,
	"end": true, "foreach": true, "repeat": true, // zsh's own
}
