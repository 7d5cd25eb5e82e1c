package expect

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"shout/parser"
	"shout/parser/shellscan"
)

// Write implements Notation. It uses "(esc)" only where nothing else reads back.
func (t *Transcript) Write(segments []Segment, target Target) string {
	if len(segments) == 1 && segments[0].Kind == Literal && t.needsNoSigns(segments[0].Text, target) {
		return segments[0].Text
	}
	segments = Join(segments)
	if len(segments) == 1 && segments[0].Kind == Wildcard {
		// A lone "..." would stand for any number of lines.
		return parser.Ellipsis + parser.Ellipsis
	}
	if line := t.write(segments, target, false); isWritable(line, target) && t.readsBack(line, segments, target) {
		return line
	}
	line := t.write(segments, target, true)
	for _, text := range target.Forbidden {
		last := len(text) - 1
		line = strings.ReplaceAll(line, text, text[:last]+hexEscape(text[last:]))
	}
	return line
}

// Guard implements Notation.
func (t *Transcript) Guard(line string, position Position) string {
	switch {
	case position.EndsOutput && parser.IsBlank(line):
		return t.write([]Segment{{Text: line}}, Target{}, true)
	case position.AfterOpenCommand && parser.IsContinuation(line), position.EndsCase && parser.IsStatus(line):
		return `\` + line
	}
	return line
}

// needsNoSigns is the quick test for the many lines of output that are written as they are.
func (t *Transcript) needsNoSigns(line string, target Target) bool {
	return parser.IsPlain(line) && isWritable(line, target) && !t.notations.IsReserved(line) && t.notations.Split(line).Input == ""
}

// isWritable reports whether a line has nothing forbidden, and nothing that an editor would mangle or strip.
func isWritable(line string, target Target) bool {
	last, _ := utf8.DecodeLastRuneInString(line)
	hasControl := strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && unicode.IsControl(r) })
	isForbidden := slices.ContainsFunc(target.Forbidden, func(text string) bool { return strings.Contains(line, text) })
	return !unicode.IsSpace(last) && utf8.ValidString(line) && !hasControl && !isForbidden
}

func (t *Transcript) readsBack(line string, segments []Segment, target Target) bool {
	if !target.Stderr && t.notations.Split(line).Input != "" {
		return false
	}
	return slices.EqualFunc(Join(t.Read(line)), segments, func(read, meant Segment) bool {
		if meant.Name != "" {
			return read.Name == meant.Name
		}
		return read.Kind == meant.Kind && (meant.Kind == Wildcard || read.Text == meant.Text)
	})
}

// write returns the line for segments that have been joined.
func (t *Transcript) write(segments []Segment, target Target, withEscapes bool) string {
	var out strings.Builder
	for i, segment := range segments {
		isLast := i == len(segments)-1
		switch {
		case segment.Kind == Wildcard:
			out.WriteString(parser.Ellipsis)
		case segment.Kind != Literal && t.isBraced(segments, i):
			out.WriteString("${" + segment.Name + "}")
		case segment.Kind != Literal:
			out.WriteString("$" + segment.Name)
		case !withEscapes:
			t.writeText(&out, segment.Text, func(text string, _ int) string { return text })
		default:
			afterName := i > 0 && segments[i-1].Name != "" && !t.isBraced(segments, i-1)
			beforeWildcard := !isLast && segments[i+1].Kind == Wildcard
			t.writeText(&out, segment.Text, func(character string, at int) string {
				rest := segment.Text[at:]
				extendsName := at == 0 && afterName && startsWithNameByte(rest)
				joinsWildcard := beforeWildcard && (rest == "." || rest == "..")
				isFinalSpace := isLast && rest == character && strings.TrimSpace(character) == ""
				return escape(character, extendsName || joinsWildcard || isFinalSpace)
			})
		}
	}
	if withEscapes {
		out.WriteString(parser.EscapeSuffix)
	}
	if !target.Stderr && t.notations.IsReserved(out.String()) {
		return `\` + out.String()
	}
	return out.String()
}

// isBraced reports whether the placeholder at an index needs braces to part it from what follows, and can have them.
func (t *Transcript) isBraced(segments []Segment, i int) bool {
	runsOn := i+1 < len(segments) && segments[i+1].Kind == Literal && startsWithNameByte(segments[i+1].Text)
	return runsOn && slices.Contains(t.notations.Declared, segments[i].Name)
}

func startsWithNameByte(text string) bool {
	return text != "" && shellscan.NameLength("_"+text[:1]) == 2
}

// writeText writes literal text. A backslash keeps dots and "$" from being signs, and convert gives any other character.
func (t *Transcript) writeText(out *strings.Builder, text string, convert func(character string, at int) string) {
	for at := 0; at < len(text); {
		rest := text[at:]
		_, size := utf8.DecodeRuneInString(rest)
		switch {
		case strings.HasPrefix(rest, parser.Ellipsis):
			out.WriteString(`\` + parser.Ellipsis)
			size = len(parser.Ellipsis)
		case t.notations.PlaceholderAt(rest).End > 0:
			out.WriteString(`\$`)
		default:
			out.WriteString(convert(rest[:size], at))
		}
		at += size
	}
}

// escape returns a character as an "(esc)" line has it. With always, even one that could stand for itself is escaped.
func escape(character string, always bool) string {
	if i := strings.Index("\\\t\r\x1b", character); i >= 0 {
		return `\` + `\tre`[i:i+1]
	}
	if always || !utf8.ValidString(character) || strings.ContainsFunc(character, unicode.IsControl) {
		return hexEscape(character)
	}
	return character
}

func hexEscape(text string) string {
	const digits = "0123456789abcdef"
	var out []byte
	for _, b := range []byte(text) {
		out = append(out, '\\', 'x', digits[b>>4], digits[b&15])
	}
	return string(out)
}
