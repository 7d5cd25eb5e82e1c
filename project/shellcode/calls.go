package shellcode

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"shout/parser/shellscan"
)

// Word is one word of a call.
type Word struct {
	Span
	// Value is the word without its quotes, or "" if that takes running something to know.
	Value string
}

// Lookup gives the value of a variable, if it is known without running anything.
type Lookup func(name string) (value string, known bool)

// runners run the command that follows them, and functions too unless they are programs.
var runners = []string{"builtin", "command", "env", "exec", "nohup", "shout_until"}

// Calls returns the words of each simple command, from the program's on. lookup may be nil.
func Calls(code string, flavor shellscan.Flavor, lookup Lookup) [][]Word {
	file, err := Parse(code, flavor)
	if err != nil {
		return nil
	}
	var calls [][]Word
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			continue
		}
		var words []Word
		for _, arg := range call.Args {
			word := Word{spanOf(arg, code), valueOf(arg, lookup)}
			if len(words) > 0 || !PrecedesProgram(word.Value) {
				words = append(words, word)
			}
		}
		if len(words) > 0 {
			calls = append(calls, words)
		}
	}
	return calls
}

// PrecedesProgram reports whether a word may stand before the program of a call.
func PrecedesProgram(word string) bool {
	n := shellscan.NameLength(word)
	return slices.Contains(runners, word) || n > 0 && strings.HasPrefix(word[n:], "=")
}

// valueOf is written by hand because mvdan/sh's own expansion reads the disk and the user database.
func valueOf(word *syntax.Word, lookup Lookup) string {
	value, _ := joinParts(word.Parts, lookup)
	return value
}

func joinParts(parts []syntax.WordPart, lookup Lookup) (string, bool) {
	var all strings.Builder
	for _, part := range parts {
		value, known := "", false
		switch part := part.(type) {
		case *syntax.Lit:
			value, known = part.Value, !strings.Contains(part.Value, `\`)
		case *syntax.SglQuoted:
			value, known = part.Value, !part.Dollar
		case *syntax.DblQuoted:
			value, known = joinParts(part.Parts, lookup)
		case *syntax.ParamExp:
			isBare := part.Param != nil && (part.Short || int(part.End().Offset()-part.Pos().Offset()) == len("${}")+len(part.Param.Value))
			if isBare && lookup != nil {
				value, known = lookup(part.Param.Value)
			}
		}
		if !known {
			return "", false
		}
		all.WriteString(value)
	}
	return all.String(), true
}
