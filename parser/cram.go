package parser

import (
	"errors"
	"regexp/syntax"
	"strings"

	"shout/parser/shellscan"
)

const (
	cramIndent       = "  "
	cramCommand      = "  $ "
	cramContinuation = "  > "
)

func (s *scanner) cramKindOf(line string) Kind {
	switch {
	case strings.HasPrefix(line, cramCommand):
		return Command
	case s.inBody && strings.HasPrefix(line, cramIndent):
		return Output
	}
	return Text
}

func (s *scanner) cramBlock(b *Block) {
	if b.Kind = s.cramKindOf(s.peek()); b.Kind != Command {
		s.run(b, s.cramKindOf, s.checkCramLine)
		return
	}
	s.inBody, b.prompt, b.Continues = true, cramPrompt, true
	for s.take(); strings.HasPrefix(s.peek(), cramContinuation); {
		s.take()
	}
	if s.at == len(s.text) {
		s.appetite = continuation
	}
}

func (s *scanner) checkCramLine(n int, line string) {
	whole := Span(n, 0, len(line))
	text, indented := strings.CutPrefix(line, cramIndent)
	pattern, isPattern := strings.CutSuffix(text, RegexpSuffix)
	switch {
	case !indented:
	case !s.inBody:
		s.report(Problem{Range: whole, Code: "stray-output", Message: "cram reads an indented line as output, but no command comes before this one"})
	case strings.HasPrefix(line, cramContinuation):
		s.report(Problem{Range: whole, Code: "stray-output", Message: `cram runs a "> " line, so it must follow its command directly; if it is output, write \x3e for ">" and end it with (esc)`})
	case isPattern:
		if _, err := CramRegexp(pattern); errors.Is(err, ErrNotPython) {
			s.report(Problem{Range: whole, Severity: Warning, Code: "bad-pattern", Message: err.Error()})
		} else if err != nil {
			s.report(Problem{Range: whole, Code: "bad-pattern", Message: "Go's regular expressions cannot express this pattern: " + describe(err)})
		}
	}
}

// ErrNotPython is the error for a pattern that cram rejects too.
var ErrNotPython = errors.New("this is not a valid regular expression, so it matches only its own text")

// CramRegexp translates a cram pattern, which is Python's, into Go's syntax. As
// in cram, the result is to be matched against the line with its indent, and
// only its last alternative must reach the end.
func CramRegexp(pattern string) (string, error) {
	var out strings.Builder
	out.WriteString(cramIndent)
	class := -1 // where the members of the open "[" start
	for i := 0; i < len(pattern); i++ {
		text, rest := pattern[i:i+1], pattern[i+1:]
		switch {
		case text == `\` && rest != "":
			i++
			if text = pattern[i-1 : i+1]; strings.ContainsAny(text[1:], "zpPQECK") || strings.HasPrefix(rest, "x{") {
				return "", ErrNotPython
			} else if text == `\Z` {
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
