package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxWidth is the most bytes of one line that a report shows.
const maxWidth = 400

// Visible returns text with every character that could move a cursor, or pass unseen, written as an escape.
func Visible(text string) string { return escapeHidden(text, false) }

// escapeHidden with strict also escapes what is fine to read but can hide a difference:
// tabs, a final space, and marks that combine with the character before.
func escapeHidden(text string, strict bool) string {
	var out strings.Builder
	copied := 0
	for at, r := range text {
		if r > ' ' && r <= '~' || r == ' ' && at < len(text)-1 {
			continue
		}
		_, size := utf8.DecodeRuneInString(text[at:])
		hidden := r == '\t' || r == ' ' && at == len(text)-1 || r >= 0x300 && r <= 0x36f || unicode.Is(unicode.Variation_Selector, r)
		invalid := r == utf8.RuneError && size == 1
		if !invalid && (unicode.IsPrint(r) || r == '\t') && (!strict || !hidden) {
			continue
		}
		out.WriteString(text[copied:at])
		switch i := strings.IndexRune("\t\n\r\x1b", r); {
		case i >= 0:
			out.WriteString(`\` + "tnre"[i:i+1])
		case size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[at])
		default:
			fmt.Fprintf(&out, `\u{%04x}`, r)
		}
		copied = at + size
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// runeStart moves an offset back to the start of its character.
func runeStart(text string, at int) int {
	for n := 0; n < utf8.UTFMax-1 && at > 0 && at < len(text) && !utf8.RuneStart(text[at]); n++ {
		at--
	}
	return at
}

// clip cuts text to about width bytes.
func clip(text string, width int) string {
	if len(text) <= width {
		return text
	}
	return text[:runeStart(text, width)] + "…"
}

// excerpt cuts a long line down to the part around an offset, and counts what is left out.
func excerpt(line string, around int) string {
	if len(line) <= maxWidth {
		return line
	}
	from := 0
	if around > maxWidth/2 {
		from = runeStart(line, min(around, len(line))-maxWidth/4)
	}
	to := runeStart(line, min(from+maxWidth, len(line)))
	text := line[from:to]
	if from > 0 {
		text = fmt.Sprintf("(%s)…%s", Plural(from, "byte"), text)
	}
	if to < len(line) {
		text += fmt.Sprintf("…(%s)", Plural(len(line)-to, "more byte"))
	}
	return text
}

// clipAround cuts text to about width bytes, of which some come before an offset and most after it.
func clipAround(text string, around, width int) string {
	if len(text) <= width || around <= width/2 {
		return clip(text, width)
	}
	return "…" + clip(text[runeStart(text, min(around, len(text))-width/3):], width)
}

// sharedStart counts the bytes that two texts have in common before they differ.
func sharedStart(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// FirstLine returns the start of code, fit to stand in a line of text.
func FirstLine(code string, width int) string {
	line, _, more := strings.Cut(code, "\n")
	if more && len(line) < width {
		return Visible(line) + " …"
	}
	return Visible(clip(line, width))
}
