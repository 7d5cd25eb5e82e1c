package parser

import (
	"errors"
	"regexp/syntax"
	"strings"

	"shout/parser/shellscan"
)

// ErrNotPython is the error for a pattern that cram rejects too.
var ErrNotPython = errors.New("this is not a valid regular expression, so it matches only its own text")

// CramRegexp translates a cram pattern, which is Python's, into Go's syntax. As
// in cram, the result is to be matched against the line with its indent, and
// only its last alternative must reach the end.
func CramRegexp(pattern, indent string) (string, error) {
	var out strings.Builder
	out.WriteString(indent)
	class := -1 // where the members of the open "[" start
	for i := 0; i < len(pattern); i++ {
		text, rest := pattern[i:i+1], pattern[i+1:]
		switch {
		case text == `\` && rest != "":
			i++
			text = pattern[i-1 : i+1]
			if strings.ContainsAny(text[1:], "zpPQECK") || strings.HasPrefix(rest, "x{") {
				return "", ErrNotPython
			}
			if text == `\Z` {
				text = `\z`
			}
		case class >= 0 && text == "[":
			text = `\[` // Python has no [:alpha:]
		case class >= 0 && text == "]" && i > class:
			class = -1
		case class >= 0:
		case text == "[":
			class = len(pattern) - len(strings.TrimPrefix(rest, "^"))
		case text == "{" && strings.HasPrefix(rest, ",") && strings.HasPrefix(strings.TrimLeft(rest[1:], "0123456789"), "}"):
			text = "{0"
		case text == "(" && (strings.HasPrefix(rest, "?U") || strings.HasPrefix(rest, "?<") && shellscan.NameLength(rest[2:]) > 0):
			return "", ErrNotPython
		case text == "(" && strings.HasPrefix(rest, "?") && strings.HasPrefix(strings.TrimLeft(rest[1:], "imsU"), ")"):
			return "", ErrNotPython // flags must come first, and the indent does
		}
		out.WriteString(text)
	}
	_, err := syntax.Parse(out.String(), syntax.Perl)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		switch bad.Code {
		case syntax.ErrMissingBracket, syntax.ErrMissingParen, syntax.ErrUnexpectedParen, syntax.ErrMissingRepeatArgument, syntax.ErrTrailingBackslash:
			return "", ErrNotPython
		case syntax.ErrInvalidRepeatOp:
			if !strings.HasSuffix(bad.Expr, "+") { // "a*+" is possessive
				return "", ErrNotPython
			}
		default:
		}
	}
	return `^(?:` + out.String() + `\z)`, err
}
