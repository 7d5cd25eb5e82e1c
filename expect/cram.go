package expect

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"shout/parser"
)

// Cram is the notation of cram's .t files. cram writes each line of output, and
// the status, as it would stand in the file, and matches patterns against that.
type Cram struct {
	// Indent starts each line of the file, and so each line that a pattern is tried on.
	Indent string
}

// Spellings implements Notation.
func (c Cram) Spellings() []Notation { return []Notation{c} }

// Render implements Notation.
func (Cram) Render(output string, status int) string {
	if status == 0 && strings.HasSuffix(output, "\n") && !needsCramEscape(output) {
		return output
	}
	var out strings.Builder
	for output != "" {
		// A carriage return ends a line too.
		end := strings.IndexAny(output, "\r\n") + 1
		if end == 0 {
			end = len(output)
		} else if strings.HasPrefix(output[end-1:], "\r\n") {
			end++
		}
		line, ended := strings.CutSuffix(output[:end], "\n")
		if output = output[end:]; !ended {
			line += " (no-eol)"
		}
		if needsCramEscape(line) {
			line = cramEscape(line)
		}
		out.WriteString(line)
		out.WriteByte('\n')
	}
	if status != 0 {
		fmt.Fprintf(&out, "[%d]\n", status)
	}
	return out.String()
}

func needsCramEscape(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' && c != '\n' || c > '~' {
			return true
		}
	}
	return false
}

func cramEscape(line string) string {
	var out strings.Builder
	for _, c := range []byte(line) {
		switch i := strings.IndexByte("\\\t\r", c); {
		case i >= 0:
			out.WriteString(`\` + `\tr`[i:i+1])
		case c < ' ' || c > '~':
			fmt.Fprintf(&out, `\x%02x`, c)
		default:
			out.WriteByte(c)
		}
	}
	return out.String() + parser.EscapeSuffix
}

// cramUnescape reads a line that ends in "(esc)" as Python reads a bytes literal.
func cramUnescape(line string) string {
	line, escaped := strings.CutSuffix(line, parser.EscapeSuffix)
	if !escaped {
		return line
	}
	var out []byte
	for {
		before, rest, found := strings.Cut(line, `\`)
		if out, line = append(out, before...), rest; !found {
			return string(out)
		}
		head := rest[:min(len(rest), 3)]
		octal := head[:len(head)-len(strings.TrimLeft(head, "01234567"))]
		if n, err := strconv.ParseUint(octal, 8, 16); err == nil {
			out, line = append(out, byte(n)), rest[len(octal):]
		} else if n, err := strconv.ParseUint(strings.TrimPrefix(head, "x"), 16, 8); err == nil && len(head) == 3 && head[0] == 'x' {
			out, line = append(out, byte(n)), rest[3:]
		} else if i := strings.Index(`\'"abfnrtv`, head[:min(len(head), 1)]); i >= 0 && head != "" {
			out, line = append(out, "\\'\"\a\b\f\n\r\t\v"[i]), rest[1:]
		} else {
			out = append(out, '\\')
		}
	}
}

// IsPlain implements Notation.
func (Cram) IsPlain(source string) bool {
	return !strings.Contains(source, ")") && !needsCramEscape(source)
}

// Compile tries the line's own text first, as cram does.
func (c Cram) Compile(line string) Pattern {
	if c.IsPlain(line) {
		return Pattern{Text: line}
	}
	text, pattern := cramUnescape(line), func(string) bool { return false }
	expression, isPattern := strings.CutSuffix(line, parser.RegexpSuffix)
	if glob, isGlob := strings.CutSuffix(line, " (glob)"); isGlob {
		expression, isPattern = globExpression(glob), true
	}
	if isPattern {
		if translated, err := parser.CramRegexp(expression, c.Indent); err == nil {
			if re, err := regexp.Compile(translated); err == nil {
				pattern = func(actual string) bool { return re.MatchString(c.Indent + actual) }
			}
		}
	}
	return Pattern{Text: line, Test: func(actual string) bool {
		return actual == line || actual == text || cramUnescape(actual) == text || pattern(actual)
	}}
}

func globExpression(glob string) string {
	var out strings.Builder
	for i := 0; i < len(glob); i++ {
		switch c := glob[i]; {
		case c == '\\' && i+1 < len(glob) && strings.IndexByte(`*?\`, glob[i+1]) >= 0:
			out.WriteString(glob[i : i+2])
			i++
		case c == '*':
			out.WriteString(".*")
		case c == '?':
			out.WriteByte('.')
		default:
			out.WriteString(regexp.QuoteMeta(glob[i : i+1]))
		}
	}
	return out.String()
}

// Spell keeps output from reading back as a command or a pattern, which cram itself does not.
func (Cram) Spell(line, _ string) string {
	isCommand := strings.HasPrefix(line, "$ ") || strings.HasPrefix(line, "> ")
	if !isCommand && !strings.HasSuffix(line, parser.RegexpSuffix) && !strings.HasSuffix(line, " (glob)") {
		return line
	}
	if line = cramEscape(cramUnescape(line)); isCommand {
		return fmt.Sprintf(`\x%02x%s`, line[0], line[1:])
	}
	return line
}

// Fit implements Notation. No line of a cram file depends on its place.
func (Cram) Fit(line string, _ Place) string { return line }
