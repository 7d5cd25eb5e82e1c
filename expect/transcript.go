package expect

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"shout/parser"
)

// Options say what the placeholders of one run of a file stand for.
type Options struct {
	// Values holds every placeholder's value, by name.
	Values map[string]string
	// Directories names those that are directories, the test's own first.
	Directories []string
	// Port names the one that is the port, unless the file set its own.
	Port string
	// RowNames names the variables of the @each row.
	RowNames []string
	// Patterns and Vars are the file's @pattern and @var lines, in order and with each name once.
	Patterns, Vars []Declaration
	// Stderr is set by @stderr, and Terminal by @tty.
	Stderr, Terminal bool
}

// Declaration is a @pattern or a @var, as it is written.
type Declaration struct{ Name, Regexp string }

// Transcript is the notation of .shout files, for one run.
type Transcript struct {
	options Options
	values  map[string]string
	names   []string
	// spelled are further variables that an update writes by name.
	spelled  []string
	anywhere bool
}

// NewTranscript returns the notation for one run of a file.
func NewTranscript(options Options) *Transcript {
	return &Transcript{options: options, values: options.Values, names: slices.Sorted(maps.Keys(options.Values))}
}

// Spellings adds the notations that spell the values of an @each row as placeholders:
// first where they stand as words, and then wherever they can.
func (t *Transcript) Spellings() []Notation {
	asWords := *t
	asWords.spelled = slices.Sorted(slices.Values(t.options.RowNames))
	anywhere := asWords
	anywhere.anywhere = true
	return []Notation{t, &asWords, &anywhere}
}

// Render drops the newlines that end the output, and the status.
func (*Transcript) Render(output string, _ int) string {
	switch n := len(strings.TrimRight(output, "\n")); {
	case n == 0:
		return ""
	case n < len(output):
		return output[:n+1]
	}
	return output + "\n"
}

// IsPlain implements Notation.
func (*Transcript) IsPlain(source string) bool {
	return strings.IndexByte(source, '\r') < 0 && parser.IsPlain(source)
}

// Compile implements Notation.
func (t *Transcript) Compile(line string) Pattern {
	p := Pattern{Text: line, AnyLines: parser.IsAnyLines(line)}
	switch {
	case p.AnyLines || parser.IsPlain(line):
	case strings.HasSuffix(line, parser.RegexpSuffix):
		p.Test = t.compileRegexp(line)
	default:
		if parts := t.fixedParts(line); len(parts) > 1 || parts[0] != line {
			p.Test = func(actual string) bool { return glob(parts, actual, nil) }
		}
	}
	return p
}

func (t *Transcript) compileRegexp(line string) func(string) bool {
	var pattern strings.Builder
	for piece := range parser.Pieces(line, t.names) {
		if piece.Kind == parser.Placeholder {
			pattern.WriteString("(?:" + regexp.QuoteMeta(t.values[piece.Text]) + ")")
		} else {
			pattern.WriteString(piece.Text)
		}
	}
	re, err := regexp.Compile(parser.WholeLine(pattern.String()))
	if err != nil {
		// The parser has passed the pattern, so a placeholder's value is not UTF-8.
		return func(string) bool { return false }
	}
	return re.MatchString
}

// fixedParts returns the texts before, between and after the wildcards of a line.
func (t *Transcript) fixedParts(line string) []string {
	var (
		parts []string
		part  strings.Builder
	)
	for piece := range parser.Pieces(line, t.names) {
		switch piece.Kind {
		case parser.Wildcard:
			parts = append(parts, part.String())
			part.Reset()
		case parser.Placeholder:
			part.WriteString(t.values[piece.Text])
		default:
			part.WriteString(piece.Text)
		}
	}
	return append(parts, part.String())
}

// Wildcards returns what each "..." within an expected line matches in an actual one.
func (t *Transcript) Wildcards(expected, actual string) []string {
	var matched []string
	if !glob(t.fixedParts(expected), actual, &matched) {
		return nil
	}
	return matched
}

// glob reports whether line is the parts with anything between them, and can note what that was.
func glob(parts []string, line string, between *[]string) bool {
	last := len(parts) - 1
	if last == 0 {
		return line == parts[0]
	}
	line, starts := strings.CutPrefix(line, parts[0])
	line, ends := strings.CutSuffix(line, parts[last])
	if !starts || !ends {
		return false
	}
	for _, part := range parts[1:last] {
		before, after, found := strings.Cut(line, part)
		if !found {
			return false
		}
		if line = after; between != nil {
			*between = append(*between, before)
		}
	}
	if between != nil {
		*between = append(*between, line)
	}
	return true
}
