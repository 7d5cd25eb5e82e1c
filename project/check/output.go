package check

import (
	"slices"
	"strings"

	"shout/parser"
	"shout/parser/shellscan"
)

// checkOutput finds expected lines that were probably meant as commands.
func (c *Checker) checkOutput(b *parser.Block) []candidate {
	if !c.Format.Directives || strings.IndexByte(b.Source, '$') < 0 {
		return nil
	}
	var found []candidate
	for content := range b.Content() {
		n, line := content.Line, content.Text
		text := strings.TrimLeft(line, " \t")
		indent := len(line) - len(text)
		code, dollar := strings.CutPrefix(text, "$")
		start, end := shellscan.FirstWord(code)
		word := code[start:end]
		if !dollar || word == "" || indent > 0 && start == 0 || strings.HasPrefix(strings.TrimLeft(code[end:], " "), "=") {
			continue
		}
		p := parser.MissingSpace(n, line, parser.Warning)
		if indent > 0 {
			p = parser.Indented(n, indent, "command", parser.Warning)
		}
		found = append(found, candidate{b.InSource(p), func(c *Checker, b *parser.Block) bool {
			// Help texts show indented commands, and a command may print a part of itself.
			isCommand := c.isDefined(word) || indent < 2 && (strings.HasPrefix(word, "./") || c.isProgram(word))
			isPlaceholder := indent == 0 && (slices.Contains(c.Header.Notations.Placeholders, word) || slices.Contains(c.Header.Notations.Declared, word))
			return !isCommand || isPlaceholder || strings.Contains(c.File.Block(c.File.CommandAt(c.indexOf(b))).Text()[1:], text)
		}})
	}
	return found
}

// isDefined reports whether the shell or the file gives a word a meaning as a command.
func (c *Checker) isDefined(word string) bool {
	_, isMacro := c.Header.Macro(word)
	_, isMock := c.Header.Last("mock", word)
	return isMacro || isMock || shellscan.IsName(word) && slices.Contains(c.Header.Shell.Dialect.Builtins, word)
}
