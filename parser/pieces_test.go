package parser_test

import (
	"fmt"
	"strings"
	"testing"

	"shout/parser"
)

func TestPiecesUnderNotations(t *testing.T) {
	plain := parser.Notations{Placeholders: []string{"PORT"}}
	streams := parser.Notations{Placeholders: []string{"PORT"}, Declared: []string{"ID"}, Stderr: true}
	terminal := parser.Notations{Declared: []string{"ID"}, Terminal: true}
	kinds := map[parser.PieceKind]string{
		parser.Literal: "text", parser.Escaped: "escape", parser.Wildcard: "any", parser.Placeholder: "name",
		parser.Regexp: "re", parser.Suffix: "suffix", parser.Stream: "stream", parser.Input: "input",
	}
	for _, c := range []struct {
		notations  parser.Notations
		line, want string
	}{
		{plain, `2> $ID ${PORT} (type a)`, `text<2> $ID ${PORT} (type a)>`},
		{plain, `\2> a`, `text<\2> a>`},
		{streams, `2> ${ID}s ${PORT}...`, `stream<2> >name<${ID}>text<s ${PORT}>any<...>`},
		{streams, `2>`, `stream<2>>`},
		{streams, `2>a`, `text<2>a>`},
		{streams, `\2> \${ID}`, `escape<\2>text<> >escape<\$>text<{ID}>`},
		{streams, `2> \$ID$ID+ (re)`, `stream<2> >re<\$ID>name<$ID>re<+>suffix< (re)>`},
		{terminal, `a... (type $ID (type b)) `, `text<a>any<...>input<(type >name<$ID>input< (type b))>`},
		{terminal, `\d (re) (press "$ID")`, `re<\d>suffix< (re)>input<(press "$ID")>`},
		{terminal, `(press h for help) (press q)`, `text<(press h for help)>input<(press q)>`},
		{terminal, `(press "a (type b")`, `input<(press "a (type b")>`},
		{terminal, `a (type b) (esc)`, `text<a (type b)>suffix< (esc)>`},
		{terminal, `a(type b)`, `text<a(type b)>`},
		{terminal, `(type a) b`, `text<(type a) b>`},
	} {
		var got strings.Builder
		for piece := range c.notations.Pieces(c.line) {
			fmt.Fprintf(&got, "%s<%s>", kinds[piece.Kind], c.line[piece.Start:piece.End])
		}
		if got.String() != c.want {
			t.Errorf("%s is cut into %s, want %s", c.line, got.String(), c.want)
		}
	}
}

func TestProblemsUnderNotations(t *testing.T) {
	terminal := parser.Notations{Terminal: true}
	line := "Go on? (press Up Entr)"
	problems := terminal.Problems(0, line)
	if len(problems) != 1 || problems[0].Fix == nil || parser.ApplyEdits(line, problems[0].Fix.Edits) != "Go on? (press Up Enter)" {
		t.Errorf("a wrong key gives %+v", problems)
	}
	for notations, lines := range map[*parser.Notations][]string{&terminal: {"a( (re) (type b)", "(press )"}, {Stderr: true}: {"2> *a (re)"}} {
		for _, line := range lines {
			if len(notations.Problems(0, line)) != 1 || len(parser.Notations{}.Problems(0, line)) != 0 {
				t.Errorf("%s must have a problem under its notation, and only then", line)
			}
		}
	}
}

func TestDeclarations(t *testing.T) {
	for declaration, want := range map[[2]string]string{
		{"UUID", ""}: "", {"N", `^\d+$`}: "", {"N", `a*b`}: "",
		{"", ""}: "missing", {"1a", "x"}: "not a name", {"UUDI", ""}: `did you mean "UUID"`, {"N", "a("}: "bad regular expression",
		{"N", `\d*`}: "empty", {"N", `a|`}: "empty", {"N", `(a?){2}\b`}: "empty", {"N", `^$`}: "empty",
	} {
		err := parser.CheckPattern(declaration[0], declaration[1])
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", declaration, err, want)
		}
	}
}
