package expect

import (
	"maps"
	"slices"
	"strings"

	"shout/parser"
)

// Options say what the expected output of one run of a file can name.
type Options struct {
	// Values holds every placeholder's value, by name.
	Values map[string]string
	// Directories names those that are directories, the test's own first.
	Directories []string
	// Port names the one that is the port, unless the file set its own.
	Port string
	// TempDir is the run's own temporary directory. It has no placeholder and is never the same twice, so an update writes a wildcard for it.
	TempDir string
	// RowNames names the variables of the @each row.
	RowNames []string
	// Patterns and Vars are the file's @pattern and @var lines, in order and with each name once.
	Patterns, Vars []Declaration
	// Stderr is set by @stderr, and Terminal by @tty.
	Stderr, Terminal bool
}

// Declaration is a @pattern or a @var, as it is written.
type Declaration struct{ Name, Regexp string }

// rowNaming says where an update writes the name of a variable of the @each row for its value.
type rowNaming uint8

const (
	nowhere rowNaming = iota
	asWords
	withinWords
)

// Transcript is the notation of .shout files, for one run.
type Transcript struct {
	options   *Options
	notations parser.Notations
	// patterns and vars have the Kind that they have without a value.
	patterns, vars []Segment
	// variables holds the values of vars.
	variables map[string]string
	rowNaming rowNaming
	// passedOver holds the texts that are not to get the name of a @var.
	passedOver []Value
}

// NewTranscript returns the notation for one run of a file.
func NewTranscript(options Options) *Transcript {
	options.RowNames = slices.Sorted(slices.Values(options.RowNames))
	t := &Transcript{options: &options}
	t.notations = parser.Notations{Placeholders: slices.Sorted(maps.Keys(options.Values)), Stderr: options.Stderr, Terminal: options.Terminal}
	for _, v := range options.Vars {
		segment := Segment{Kind: Unset, Name: v.Name}
		if v.Regexp != "" {
			segment = Segment{Kind: Capture, Name: v.Name, declared: newDeclaredRegexp(v.Regexp, false)}
		}
		t.vars = append(t.vars, segment)
		t.notations.Declared = append(t.notations.Declared, v.Name)
	}
	for _, p := range options.Patterns {
		declared := newDeclaredRegexp(p.Regexp, false)
		if p.Regexp == "" {
			declared = newDeclaredRegexp(parser.BuiltinRegexp(p.Name), true)
		}
		t.patterns = append(t.patterns, Segment{Kind: Pattern, Name: p.Name, declared: declared})
		t.notations.Declared = append(t.notations.Declared, p.Name)
	}
	return t
}

// Enabled implements Notation.
func (t *Transcript) Enabled() parser.Notations { return t.notations }

// HasDirectives implements Notation.
func (*Transcript) HasDirectives() bool { return true }

// WithVariables implements Notation.
func (t *Transcript) WithVariables(variables map[string]string) Notation { return t.with(variables) }

func (t *Transcript) with(variables map[string]string) *Transcript {
	if len(variables) == 0 {
		return t
	}
	bound := *t
	bound.variables = merged(t.variables, variables)
	return &bound
}

// WithoutName implements Notation.
func (t *Transcript) WithoutName(name, text string) Notation {
	other := *t
	other.passedOver = append(slices.Clip(t.passedOver), Value{Name: name, Text: text})
	return &other
}

// merged returns a new map with the entries of both, of which the later win.
func merged(earlier, later map[string]string) map[string]string {
	all := make(map[string]string, len(earlier)+len(later))
	maps.Copy(all, earlier)
	maps.Copy(all, later)
	return all
}

// Variants adds the notations that write the values of an @each row by name:
// first where they stand as words, and then wherever they can.
func (t *Transcript) Variants() []Notation {
	variants := []Notation{t}
	if len(t.options.RowNames) > 0 {
		for _, naming := range []rowNaming{asWords, withinWords} {
			variant := *t
			variant.rowNaming = naming
			variants = append(variants, &variant)
		}
	}
	return variants
}

// resolve returns what a placeholder stands for.
func (t *Transcript) resolve(name string) Segment {
	isNamed := func(s Segment) bool { return s.Name == name }
	if i := slices.IndexFunc(t.vars, isNamed); i >= 0 {
		if value, isSet := t.variables[name]; value != "" || isSet && t.vars[i].Kind == Unset {
			return Segment{Kind: Variable, Name: name, Text: value}
		}
		return t.vars[i]
	}
	if i := slices.IndexFunc(t.patterns, isNamed); i >= 0 {
		return t.patterns[i]
	}
	return Segment{Kind: Variable, Name: name, Text: t.options.Values[name]}
}

// Read implements Notation.
func (t *Transcript) Read(line string) []Segment {
	var segments segmentList
	for piece := range t.notations.OutputPieces(line) {
		switch piece.Kind {
		case parser.Wildcard:
			segments.add(Segment{Kind: Wildcard})
		case parser.Placeholder:
			segments.add(t.resolve(piece.Text))
		case parser.Regexp:
			segments.add(Segment{Kind: Regexp, Text: piece.Text})
		case parser.Suffix:
			// A pattern may be empty, or have only placeholders.
			if strings.HasSuffix(line, parser.RegexpSuffix) {
				segments.add(Segment{Kind: Regexp})
			}
		default:
			segments.add(Segment{Text: piece.Text})
		}
	}
	return segments.finish()
}

// PatternFor implements Notation.
func (t *Transcript) PatternFor(texts []string) (Segment, bool) {
	for _, pattern := range t.patterns {
		if !slices.ContainsFunc(texts, func(text string) bool { return !pattern.Accepts(text) }) {
			return pattern, true
		}
	}
	return Segment{}, false
}

// render drops the newlines that end the output, and the status.
func (*Transcript) render(output string, _ int) string {
	switch n := len(strings.TrimRight(output, "\n")); {
	case n == 0:
		return ""
	case n < len(output):
		return output[:n+1]
	}
	return output + "\n"
}

// IsRegexp implements Notation.
func (*Transcript) IsRegexp(line string) bool { return strings.HasSuffix(line, parser.RegexpSuffix) }

// IsPlain implements Notation.
func (*Transcript) IsPlain(source string) bool {
	return strings.IndexByte(source, '\r') < 0 && parser.IsPlain(source)
}

func (t *Transcript) compile(line string) *matcher {
	if parser.IsPlain(line) {
		return nil
	}
	// Most other lines have only wildcards. Not reading them as segments halves the time to compare them.
	if parser.IsPlainBetweenWildcards(line) {
		return &matcher{literals: strings.Split(line, parser.Ellipsis)}
	}
	m := newMatcher(t.Read(line))
	if len(m.literals) == 1 && m.literals[0] == line {
		return nil
	}
	return m
}

func (*Transcript) unsupported(string) error { return nil }
