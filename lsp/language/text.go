package language

import (
	"strings"

	"shout/runner/report"
)

// Text is paragraphs for a hover or a completion. What comes from a user's
// file is always code or escaped, so it can never turn into a link or an image.
type Text []paragraph

type paragraph struct{ markdown, plain string }

// doc adds Markdown of shout's own.
func (t Text) doc(markdown string) Text {
	return append(t, paragraph{markdown, strings.ReplaceAll(markdown, "`", "")})
}

// say adds a sentence that may hold a user's text.
func (t Text) say(sentence string) Text {
	sentence = report.Visible(sentence)
	var escaped strings.Builder
	for _, r := range sentence {
		if strings.ContainsRune("\\`*_[]<>!&~|#@$", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return append(t, paragraph{escaped.String(), sentence})
}

// code adds a block of a user's text, cut to what a hover can show.
func (t Text) code(language, text string) Text {
	const mostLines = 20
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		if len(lines) == mostLines {
			lines = append(lines, "… "+report.Plural(strings.Count(text, "\n")+1-mostLines, "more line"))
			break
		}
		lines = append(lines, report.FirstLine(line, 400))
	}
	text = strings.Join(lines, "\n")
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return append(t, paragraph{fence + language + "\n" + text + "\n" + fence, text})
}

// Render returns the text as Markdown, or plain.
func (t Text) Render(markdown bool) string {
	parts := make([]string, len(t))
	for i, p := range t {
		parts[i] = p.plain
		if markdown {
			parts[i] = p.markdown
		}
	}
	return strings.Join(parts, "\n\n")
}
