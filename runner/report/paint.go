package report

import (
	"slices"
	"strings"
	"unicode"

	"github.com/fatih/color"
)

// Paint returns text with some attributes, if the output has colour.
func (o Output) Paint(text string, attributes ...color.Attribute) string {
	if !o.Color || text == "" {
		return text
	}
	c := color.New(attributes...)
	c.EnableColor()
	return c.Sprint(text)
}

// paragraph returns a title, and some lines indented below it.
func (o Output) paragraph(title string, lines []Line) string {
	var text strings.Builder
	text.WriteString(title + "\n")
	for _, line := range lines {
		text.WriteString(strings.TrimRight("  "+o.styled(line), " ") + "\n")
	}
	return text.String()
}

func (o Output) styled(line Line) string {
	switch line.Style {
	case Aside:
		return o.Paint(line.String(), color.Faint)
	case Prompt:
		return o.Paint(line.String(), color.Bold)
	case Removed:
		return o.Paint("- ", color.FgRed) + o.markWords(line, color.FgRed)
	case Added:
		return o.Paint("+ ", color.FgGreen) + o.markWords(line, color.FgGreen)
	default:
		return line.String()
	}
}

// markWords paints a changed line, with the words that differ from its partner's in reverse.
func (o Output) markWords(line Line, hue color.Attribute) string {
	if !o.Color || line.Other == "" {
		return o.Paint(line.Text, hue)
	}
	words := splitWords(line.Text)
	changed := changedWords(words, splitWords(line.Other))
	var out strings.Builder
	for from := 0; from < len(words); {
		to := from
		for to < len(words) && changed[to] == changed[from] {
			to++
		}
		attributes := []color.Attribute{hue}
		if changed[from] {
			attributes = append(attributes, color.ReverseVideo)
		}
		out.WriteString(o.Paint(strings.Join(words[from:to], ""), attributes...))
		from = to
	}
	return out.String()
}

// changedWords says which words differ from the others. If all do it names none, since that would say nothing.
func changedWords(words, others []string) []bool {
	changed := make([]bool, len(words))
	if !slices.ContainsFunc(words, func(w string) bool { return w != " " && slices.Contains(others, w) }) {
		return changed
	}
	shorter := min(len(words), len(others))
	prefix := 0
	for prefix < shorter && words[prefix] == others[prefix] {
		prefix++
	}
	suffix := 0
	for prefix+suffix < shorter && words[len(words)-1-suffix] == others[len(others)-1-suffix] {
		suffix++
	}
	for i := prefix; i < len(words)-suffix; i++ {
		changed[i] = len(words) != len(others) || words[i] != others[i]
	}
	return changed
}

// splitWords cuts text into runs of letters and digits, and single other characters.
func splitWords(text string) []string {
	var words []string
	inWord := false
	for _, r := range text {
		isWord := unicode.IsLetter(r) || unicode.IsDigit(r)
		if isWord && inWord {
			words[len(words)-1] += string(r)
		} else {
			words = append(words, string(r))
		}
		inWord = isWord || r == '\\'
	}
	return words
}
