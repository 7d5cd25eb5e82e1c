package main

import (
	"fmt"
	"strings"

	"shout/parser"
)

// helpWidth is the most columns that a line of help takes.
const helpWidth = 80

// introduction is the top of "shout --help".
func introduction() string {
	text := "shout tests command-line programs with transcripts: \"$ command\", then output.\n\n" +
		"Try it:\n  shout example > hello.shout && shout test hello.shout\n\n" +
		"Directives, above a transcript's first command:"
	for _, d := range parser.Directives {
		text += helpEntry(d.Usage, d.Doc)
	}
	text += "\n\nMarks, on the line above a command, a heading or an expected line:"
	for _, m := range parser.Marks {
		text += helpEntry(m.Usage, m.Doc)
	}
	return text
}

// helpEntry puts the first sentence of some Markdown beside a usage.
func helpEntry(usage, doc string) string {
	const margin = 24
	summary, _, _ := strings.Cut(strings.ReplaceAll(doc, "`", ""), ". ")
	text := ""
	line := fmt.Sprintf("%-*s", margin, "  "+usage)
	for word := range strings.FieldsSeq(strings.TrimSuffix(summary, ".")) {
		if len(line)+1+len(word) > helpWidth {
			text += "\n" + line
			line = strings.Repeat(" ", margin)
		}
		line += " " + word
	}
	return text + "\n" + line
}
