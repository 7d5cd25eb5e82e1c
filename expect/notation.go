package expect

import (
	"strings"

	"shout/parser"
)

// Notation is how a kind of file writes expected output. A line, here, has no "2> " and no input.
type Notation interface {
	// Enabled returns the notations that the file has switched on.
	Enabled() parser.Notations
	// HasDirectives reports whether the file can have directives, marks and a lone "...".
	HasDirectives() bool
	// WithVariables returns the notation in which each @var has its value in variables, if it has one there.
	WithVariables(variables map[string]string) Notation
	// WithoutName returns the notation in which Recognize does not give a text the name of a @var.
	WithoutName(name, text string) Notation
	// Variants returns the notations to try for an expectation that must fit several runs, the plainest first.
	Variants() []Notation

	// IsPlain is a quick test that lines of the file match their own bytes and nothing else. It may say no to some that do.
	IsPlain(source string) bool
	// IsRegexp reports whether Read would find part of a regular expression in a line.
	IsRegexp(line string) bool
	// Read returns what an expected line is made of.
	Read(line string) []Segment
	// Recognize cuts a line of the output of code into text and what is better written by name.
	// kept holds the parts of it that are settled already, in order.
	Recognize(line, code string, kept []Span) []Segment
	// PatternFor returns a declared pattern that matches each of the texts.
	PatternFor(texts []string) (Segment, bool)
	// Write returns the plainest line that reads back as the segments.
	Write(segments []Segment, target Target) string
	// Guard changes an expected line that would be read as something else in its position.
	Guard(line string, position Position) string

	// render returns a command's result as the lines to compare, each ending in a newline.
	render(output string, status int) string
	// compile returns the matcher of a line, or nil if only the line's own text matches.
	compile(line string) *matcher
	// unsupported returns why a line is not matched as its author meant, if that is so.
	unsupported(line string) error
}

// Target says where a line is to be written.
type Target struct {
	// Stderr is set if the line will follow "2> ".
	Stderr bool
	// Forbidden lists texts that the line must not hold.
	Forbidden []string
}

// Position says what an expected line could be mistaken for.
type Position struct {
	// AfterOpenCommand is set for the first line after a command that "> " would continue.
	AfterOpenCommand bool
	// EndsOutput is set for the last line of a stream or a frame.
	EndsOutput bool
	// EndsCase is set for the last line of an expectation that has no status.
	EndsCase bool
}

// SegmentKind says what a part of a line stands for.
type SegmentKind uint8

// The kinds of segment.
const (
	// Literal stands for its Text.
	Literal SegmentKind = iota
	// Wildcard stands for any text.
	Wildcard
	// Variable stands for a variable's value, which is its Text.
	Variable
	// Pattern stands for any text that a @pattern matches.
	Pattern
	// Capture is a @var that has no value yet, and gets the text that it matches.
	Capture
	// Unset is a @var that has no value and cannot get one. It matches nothing.
	Unset
	// Regexp is a part of a regular expression.
	Regexp
)

// Segment is a part of an expected line. If it was made from output, Text is the part of the output that it covers.
type Segment struct {
	Kind       SegmentKind
	Name, Text string

	declared *declaredRegexp
}

// IsOpen reports whether the segment can stand for more than one text.
func (s Segment) IsOpen() bool { return s.Kind == Wildcard || s.Kind == Pattern || s.Kind == Capture }

// Accepts reports whether an open segment can stand for text.
func (s Segment) Accepts(text string) bool { return s.Kind == Wildcard || s.declared.matches(text) }

// Span is a segment that covers the bytes [Start, End) of a line of output.
type Span struct {
	Segment    Segment
	Start, End int
}

// Join makes one segment of literals that are neighbours, and of wildcards that are. It may return its argument.
func Join(segments []Segment) []Segment {
	if isJoined(segments) {
		return segments
	}
	var joined segmentList
	for _, segment := range segments {
		last := len(joined.segments) - 1
		if segment.Kind == Wildcard && joined.literal.Len() == 0 && last >= 0 && joined.segments[last].Kind == Wildcard {
			joined.segments[last].Text += segment.Text
		} else {
			joined.add(segment)
		}
	}
	return joined.finish()
}

func isJoined(segments []Segment) bool {
	for i, s := range segments {
		if s.Kind == Literal && s.Text == "" || i > 0 && s.Kind == segments[i-1].Kind && (s.Kind == Literal || s.Kind == Wildcard) {
			return false
		}
	}
	return true
}

// segmentList collects segments, and makes one of literals that are neighbours. A line may have millions of escapes.
type segmentList struct {
	segments []Segment
	literal  strings.Builder
}

func (l *segmentList) add(segment Segment) {
	if segment.Kind == Literal {
		l.literal.WriteString(segment.Text)
	} else {
		l.segments = append(l.finish(), segment)
	}
}

func (l *segmentList) finish() []Segment {
	if l.literal.Len() > 0 {
		l.segments = append(l.segments, Segment{Text: l.literal.String()})
		l.literal.Reset()
	}
	return l.segments
}

// WithCaptures returns the notation in which each variable that a line of output captures has its text.
func WithCaptures(notation Notation, recognized []Segment) Notation {
	for _, segment := range recognized {
		if segment.Kind == Capture {
			notation = notation.WithVariables(map[string]string{segment.Name: segment.Text})
		}
	}
	return notation
}

// cutAround returns the segments of a line in which the spans are all that is not literal.
func cutAround(line string, spans []Span) []Segment {
	segments := make([]Segment, 0, 2*len(spans)+1)
	at := 0
	for _, span := range spans {
		if at < span.Start {
			segments = append(segments, Segment{Text: line[at:span.Start]})
		}
		span.Segment.Text = line[span.Start:span.End]
		segments = append(segments, span.Segment)
		at = span.End
	}
	if at < len(line) {
		segments = append(segments, Segment{Text: line[at:]})
	}
	return segments
}

// Matches reports whether an expected line, which is not a lone "...", matches a line of output.
func Matches(notation Notation, expected, actual string) bool {
	want := Expected{Text: expected, matcher: notation.compile(expected)}
	return want.Matches(actual)
}
