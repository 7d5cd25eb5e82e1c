package language

import (
	"strings"

	"shout/parser"
	"shout/project/check"
)

// TokenKind is an index into TokenTypes.
type TokenKind uint32

// The kinds of token.
const (
	promptToken TokenKind = iota
	commandToken
	macroToken
	outputToken
	patternToken
	variableToken
	statusToken
	directiveToken
	commentToken
	headingToken
)

// TokenTypes names the kinds of token by the standard types that themes colour.
var TokenTypes = []string{"operator", "function", "macro", "string", "regexp", "variable", "number", "keyword", "comment", "namespace"}

// Token is the bytes [From, To) of a line.
type Token struct {
	Line     int
	Text     string // the whole line
	From, To int
	Kind     TokenKind
}

type tokenizer struct {
	*check.Checker
	yield func(Token)
	line  Token
}

func (t *tokenizer) add(from, to int, kind TokenKind) {
	if token := t.line; from < to {
		token.From, token.To, token.Kind = from, to, kind
		t.yield(token)
	}
}

// Tokens calls yield, in order, with the tokens of the lines [from, to).
func Tokens(c *check.Checker, from, to int, yield func(Token)) {
	t := tokenizer{Checker: c, yield: yield}
	for _, b := range c.File.Blocks(max(c.File.IndexAt(from), 0)) {
		top := c.File.LineOf(b)
		if top >= to {
			return
		}
		mention, mentions := mentionIn(b)
		for n, text := range b.Lines() {
			if t.line = (Token{Line: top + n, Text: text}); top+n < from || top+n >= to {
				continue
			}
			t.tokenize(b, n, text)
			if mentions && mention.Range.Start.Line == n {
				t.firstWord(mention)
			}
		}
	}
}

func (t *tokenizer) tokenize(b *parser.Block, n int, text string) {
	switch b.Kind {
	case parser.Heading:
		t.add(0, len(text), headingToken)
	case parser.Comment, parser.Marker, parser.Text, parser.Prose:
		t.add(0, len(text), commentToken)
	case parser.Output:
		t.output(text, b.Margin(n))
	case parser.Command, parser.Setting:
		if strings.HasPrefix(text, "#") {
			t.add(0, len(text), commentToken)
		} else if b.Kind == parser.Setting && n == 0 {
			t.directive(b)
		} else if b.HasPrompts() {
			t.add(b.Margin(n), b.Margin(n)+1, promptToken)
		}
	}
}

// firstWord marks only the start of a command, which leaves the rest to a client's shell grammar.
func (t *tokenizer) firstWord(m Mention) {
	kind := commandToken
	if _, isMacro := t.Header.Macro(m.Name); isMacro {
		kind = macroToken
	}
	end := m.Range.End.Col
	if equals := strings.IndexByte(m.Name, '='); equals > 0 && kind == commandToken {
		kind, end = variableToken, m.Range.Start.Col+equals
	}
	t.add(m.Range.Start.Col, end, kind)
}

func (t *tokenizer) directive(b *parser.Block) {
	d, _ := b.Directive()
	if d.DirectiveSpec == nil {
		return
	}
	t.add(0, 1+len(d.Name), directiveToken)
	switch d.Name {
	case "env":
		t.add(d.KeyRange.Start.Col, d.KeyRange.End.Col, variableToken)
	case "mock":
		t.add(d.KeyRange.Start.Col, d.KeyRange.End.Col, commandToken)
	}
}

func (t *tokenizer) output(text string, margin int) {
	if open := strings.IndexByte(text, '['); open >= 0 {
		if _, ok := t.File.StatusAt(t.line.Line); ok {
			t.add(open, strings.IndexByte(text, ']')+1, statusToken)
			return
		}
	}
	kinds := [...]TokenKind{
		parser.Literal: outputToken, parser.Escaped: outputToken, parser.Wildcard: patternToken,
		parser.Placeholder: variableToken, parser.Regexp: patternToken, parser.Suffix: directiveToken,
		parser.Stream: promptToken, parser.Input: macroToken,
	}
	for piece := range t.Format.Pieces(text[margin:], t.Header.Notations) {
		t.add(margin+piece.Start, margin+piece.End, kinds[piece.Kind])
	}
}
