package language

import (
	"strings"

	"shout/parser"
	"shout/parser/shellscan"
	"shout/project/check"
	"shout/project/shellcode"
)

// TokenKind is an index into TokenTypes.
type TokenKind uint32

// The kinds of token.
const (
	operatorToken TokenKind = iota
	programToken
	macroToken
	stringToken
	patternToken
	variableToken
	statusToken
	keywordToken
	commentToken
	headingToken
	inputToken
	markToken
)

// TokenTypes names the kinds of token by the standard types that themes colour.
var TokenTypes = []string{
	"operator", "function", "macro", "string", "regexp", "variable", "number", "keyword", "comment", "namespace", "type", "decorator",
}

var roleTokens = [...]TokenKind{
	shellcode.Program: programToken, shellcode.Keyword: keywordToken, shellcode.String: stringToken,
	shellcode.Variable: variableToken, shellcode.Operator: operatorToken, shellcode.Comment: commentToken,
}

var pieceTokens = [...]TokenKind{
	parser.Literal: stringToken, parser.Escaped: stringToken, parser.Wildcard: patternToken, parser.Placeholder: variableToken,
	parser.Regexp: patternToken, parser.Suffix: keywordToken, parser.Stream: operatorToken, parser.Input: inputToken,
}

// Token is the bytes [From, To) of a line.
type Token struct {
	Line     int
	Text     string // the whole line
	From, To int
	Kind     TokenKind
}

// tokenizer gives the tokens of one block at a time.
type tokenizer struct {
	checker *check.Checker
	memory  *TokenMemory
	yield   func(Token)
	// from and to are the lines that are wanted.
	from, to int

	top   int
	lines []string
	// code holds the tokens of the block's shell code that are yet to be given, in order.
	code []Token
}

// Tokens calls yield, in order, with the tokens of the lines [from, to).
func Tokens(c *check.Checker, memory *TokenMemory, from, to int, yield func(Token)) {
	memory.begin(c.File.Flavor)
	t := tokenizer{checker: c, memory: memory, yield: yield, from: from, to: to}
	for _, b := range c.File.Blocks(max(c.File.IndexAt(from), 0)) {
		t.top = c.File.LineOf(b)
		if t.top >= to {
			return
		}
		if !b.Foreign {
			t.addBlock(b)
		}
	}
}

// add gives a token whose line counts from the block's first.
func (t *tokenizer) add(r parser.Range, kind TokenKind) {
	line, text := t.top+r.Start.Line, t.lines[r.Start.Line]
	if end := min(r.End.Col, len(text)); r.Start.Col < end && t.from <= line && line < t.to {
		t.yield(Token{Line: line, Text: text, From: r.Start.Col, To: end, Kind: kind})
	}
}

func (t *tokenizer) addBlock(b *parser.Block) {
	t.lines = t.lines[:0]
	for _, line := range b.Lines() {
		t.lines = append(t.lines, line)
	}
	t.code = t.code[:0]
	if word, isPlain := t.plainCommand(b); isPlain {
		t.code = append(t.code, word)
	} else {
		t.findCode(b)
	}
	pending := t.code
	for line := range b.Content() {
		hasCode := len(pending) > 0 && pending[0].Line == line.Line
		t.addLine(b, line, hasCode)
		for ; len(pending) > 0 && pending[0].Line == line.Line; pending = pending[1:] {
			t.add(parser.Span(line.Line, pending[0].From, pending[0].To), pending[0].Kind)
		}
	}
}

// addLine gives the tokens of a line that come before any code on it.
func (t *tokenizer) addLine(b *parser.Block, line parser.Fragment, hasCode bool) {
	whole := line.Span(0, len(line.Text))
	switch {
	case b.Kind == parser.Heading:
		t.add(whole, headingToken)
	case b.Kind == parser.Output:
		t.addOutput(line)
	case b.Kind == parser.Marker:
		m := b.Mark()
		t.add(line.Span(0, strings.Index(line.Text, m.Name)+len(m.Name)), markToken)
		if !m.HoldsShell {
			t.add(parser.Span(0, m.Col, m.Col+len(m.Argument)), commentToken)
		}
	case b.Kind == parser.Setting && line.Line == 0:
		t.addDirective(b)
	case b.Kind != parser.Command && b.Kind != parser.Setting, strings.HasPrefix(line.Text, "#") && !hasCode:
		t.add(whole, commentToken)
	case b.HasPrompts():
		t.add(line.Span(0, 1), operatorToken)
	}
}

// plainCommand returns the one token of a command that is only words, so that most commands need no role for each byte.
func (t *tokenizer) plainCommand(b *parser.Block) (word Token, isPlain bool) {
	if b.Kind != parser.Command || b.Height() > 1 {
		return word, false
	}
	for line := range b.CodeLines() {
		if isPlain = shellcode.IsPlain(line.Text); !isPlain {
			break
		}
		start, end := shellscan.FirstWord(line.Text)
		word = Token{From: line.Col + start, To: line.Col + end, Kind: programToken}
		if _, isMacro := t.checker.Header.Macro(line.Text); isMacro {
			word.Kind = macroToken
		}
	}
	return word, isPlain
}

func (t *tokenizer) findCode(b *parser.Block) {
	code, ok := b.Shell()
	if !ok {
		return
	}
	roles := t.memory.roles(code.Text)
	_, startsWithMacro := t.checker.Header.Macro(code.Text)
	for offset, line := range code.Lines {
		for from, to := 0, 0; from < len(line.Text); from = to {
			role := roles[offset+from]
			for to < len(line.Text) && roles[offset+to] == role {
				to++
			}
			if role == shellcode.NoRole {
				continue
			}
			token := Token{Line: line.Line, From: line.Col + from, To: line.Col + to, Kind: roleTokens[role]}
			if len(t.code) == 0 && startsWithMacro && !code.IsBody {
				token.Kind = macroToken
			}
			t.code = append(t.code, token)
		}
	}
}

func (t *tokenizer) addDirective(b *parser.Block) {
	d, _ := b.Directive()
	if d.Spec == nil {
		return
	}
	t.add(d.NameRange, keywordToken)
	switch {
	case namesVariable(&d):
		t.add(d.KeyRange, variableToken)
	case d.Name == "mock":
		t.add(d.KeyRange, programToken)
	case d.Name == "def":
		t.add(d.KeyRange, macroToken)
	}
	if d.Name == "pattern" || d.Name == "var" {
		t.add(d.ValueRange(), patternToken)
	}
}

func (t *tokenizer) addOutput(line parser.Fragment) {
	if strings.HasPrefix(line.Text, "[") {
		if _, ok := t.checker.File.StatusAt(t.top + line.Line); ok {
			t.add(line.Span(0, strings.IndexByte(line.Text, ']')+1), statusToken)
			return
		}
	}
	// Not cutting up a line that is all literal text halves the time for a file of long outputs.
	if t.checker.Format.IsOnePiece(line.Text, t.checker.Header.Notations) {
		t.add(line.Span(0, len(line.Text)), pieceTokens[parser.Literal])
		return
	}
	for piece := range t.checker.Format.Pieces(line.Text, t.checker.Header.Notations) {
		t.add(line.Span(piece.Start, piece.End), pieceTokens[piece.Kind])
	}
}
