package parser_test

import (
	"testing"

	"pgregory.net/rapid"

	"shout/internal/seeded"
	"shout/parser"
)

var markdown = parser.Options{Syntax: parser.Markdown{}}

func drawMarkdown(t *rapid.T) string {
	start := rapid.SampledFrom([]string{"", "<!-- shout -->\n", "<!-- shout -->\n", "---\na: 1\n<!-- shout -->\n"}).Draw(t, "start")
	return start + seeded.Text(seeded.Markdown, 60).Draw(t, "text")
}

func TestMarkdownKeepsEveryByte(t *testing.T) {
	seeded.Check(t, "2000", func(t *rapid.T) { checkParse(t, drawMarkdown(t), markdown) })
}

func FuzzMarkdown(f *testing.F) {
	f.Add("<!-- shout -->\n> 1. a\n>\n>    ```console\n>    $ a\n>\tb\n")
	f.Fuzz(func(t *testing.T, text string) { checkParse(t, "<!-- shout -->\n"+text, markdown) })
}

func markdownEditsEqualAFreshParse(t *rapid.T) {
	checkEdits(t, drawMarkdown(t), seeded.Markdown, markdown)
}

func TestMarkdownEditsEqualAFreshParse(t *testing.T) {
	seeded.Check(t, "600", markdownEditsEqualAFreshParse)
}

func FuzzMarkdownEdits(f *testing.F) { seeded.Fuzz(f, markdownEditsEqualAFreshParse) }
