package plan

import (
	"shout/parser"
)

// markdownFormat is a transcript within a Markdown document. READMEs are full of
// commands that nobody means to run, so a file is a test only if it says so.
var markdownFormat = &Format{
	Features:   Features{Expectations: true, Directives: true},
	Variables:  transcriptVariables,
	extensions: []string{".md", ".markdown"},
	hidden:     homeVariables,
	syntax:     func(string) parser.Syntax { return parser.Markdown{} },
	isTest:     parser.CheckMarkdown,
	read:       readTranscript,
}
