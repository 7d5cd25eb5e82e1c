package expect

import (
	"errors"
	"fmt"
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

const globSuffix = " (glob)"

// Enabled implements Notation.
func (Cram) Enabled() parser.Notations { return parser.Notations{} }

// HasDirectives implements Notation.
func (Cram) HasDirectives() bool { return false }

// WithVariables implements Notation.
func (c Cram) WithVariables(map[string]string) Notation { return c }

// WithoutName implements Notation.
func (c Cram) WithoutName(string, string) Notation { return c }

// Variants implements Notation.
func (c Cram) Variants() []Notation { return []Notation{c} }

// Recognize implements Notation. Nothing has a name in a cram file.
func (Cram) Recognize(line, _ string, kept []Span) []Segment { return cutAround(line, kept) }

// PatternFor implements Notation.
func (Cram) PatternFor([]string) (Segment, bool) { return Segment{}, false }

// Guard implements Notation. No line of a cram file depends on its position.
func (Cram) Guard(line string, _ Position) string { return line }

func (Cram) render(output string, status int) string {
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
		output = output[end:]
		if !ended {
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
		out = append(out, before...)
		line = rest
		if !found {
			return string(out)
		}
		head := rest[:min(len(rest), 3)]
		octal := head[:len(head)-len(strings.TrimLeft(head, "01234567"))]
		if n, err := strconv.ParseUint(octal, 8, 16); err == nil {
			out = append(out, byte(n))
			line = rest[len(octal):]
		} else if n, err := strconv.ParseUint(strings.TrimPrefix(head, "x"), 16, 8); err == nil && len(head) == 3 && head[0] == 'x' {
			out = append(out, byte(n))
			line = rest[3:]
		} else if i := strings.Index(`\'"abfnrtv`, head[:min(len(head), 1)]); i >= 0 && head != "" {
			out = append(out, "\\'\"\a\b\f\n\r\t\v"[i])
			line = rest[1:]
		} else {
			out = append(out, '\\')
		}
	}
}

// IsRegexp implements Notation.
func (c Cram) IsRegexp(line string) bool { return hasKind(c.Read(line), Regexp) }

// IsPlain implements Notation.
func (Cram) IsPlain(source string) bool {
	return !strings.Contains(source, ")") && !needsCramEscape(source)
}

// Read implements Notation.
func (Cram) Read(line string) []Segment {
	if pattern, ok := strings.CutSuffix(line, parser.RegexpSuffix); ok {
		return []Segment{{Kind: Regexp, Text: pattern}}
	}
	glob, isGlob := strings.CutSuffix(line, globSuffix)
	if !isGlob {
		return []Segment{{Text: line}}
	}
	var segments segmentList
	for i := 0; i < len(glob); i++ {
		switch c := glob[i]; {
		case c == '\\' && i+1 < len(glob) && strings.IndexByte(`*?\`, glob[i+1]) >= 0:
			i++
			segments.add(Segment{Text: glob[i : i+1]})
		case c == '*':
			segments.add(Segment{Kind: Wildcard})
		case c == '?':
			segments.add(Segment{Kind: Regexp, Text: "."})
		default:
			segments.add(Segment{Text: glob[i : i+1]})
		}
	}
	return segments.finish()
}

// compile tries the line's own text first, as cram does.
func (c Cram) compile(line string) *matcher {
	if c.IsPlain(line) {
		return nil
	}
	text := cramUnescape(line)
	matchesPattern := func(string) bool { return false }
	if strings.HasSuffix(line, globSuffix) {
		matchesPattern = newMatcher(c.Read(line)).matches
	} else if pattern, ok := strings.CutSuffix(line, parser.RegexpSuffix); ok {
		if source, err := parser.CramRegexp(pattern, c.Indent); err == nil {
			withIndent := matcher{source: source}
			matchesPattern = func(actual string) bool { return withIndent.matches(c.Indent + actual) }
		}
	}
	return &matcher{test: func(actual string) bool {
		return actual == line || actual == text || cramUnescape(actual) == text || matchesPattern(actual)
	}}
}

func (c Cram) unsupported(line string) error {
	if pattern, ok := strings.CutSuffix(line, parser.RegexpSuffix); ok {
		if _, err := parser.CramRegexp(pattern, c.Indent); err != nil && !errors.Is(err, parser.ErrNotPython) {
			return errors.New("is a pattern that Go's regular expressions cannot express, so it matches only its own text; write it another way")
		}
	}
	return nil
}

// Write keeps output from reading back as a command or a pattern, which cram itself does not.
func (Cram) Write(segments []Segment, _ Target) string {
	isGlob := hasKind(segments, Wildcard)
	var out strings.Builder
	for _, segment := range Join(segments) {
		switch {
		case segment.Kind == Wildcard:
			out.WriteByte('*')
		case isGlob:
			out.WriteString(strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`).Replace(segment.Text))
		default:
			out.WriteString(segment.Text)
		}
	}
	line := out.String()
	isCommand := strings.HasPrefix(line, "$ ") || strings.HasPrefix(line, "> ")
	switch {
	case isGlob && isCommand:
		return "?" + line[1:] + globSuffix
	case isGlob:
		return line + globSuffix
	case isCommand:
		return hexEscape(line[:1]) + cramEscape(cramUnescape(line))[1:]
	case strings.HasSuffix(line, parser.RegexpSuffix), strings.HasSuffix(line, globSuffix):
		return cramEscape(cramUnescape(line))
	}
	return line
}
