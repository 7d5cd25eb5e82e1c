package expect

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"shout/parser"
)

// matcher decides which lines of output an expected line matches. Only one of literals, source and test is set.
type matcher struct {
	// literals are the texts before, between and after the open segments.
	literals []string
	// open holds the line's open segments, unless they are all wildcards.
	open []Segment
	// source is a regular expression with a group for each open segment.
	source string
	test   func(line string) bool
}

// openGroup starts the group of an open segment. Its name tells it from the groups that a user writes.
const (
	openGroupName = "shout_open"
	openGroup     = "(?P<" + openGroupName + ">"
)

func newMatcher(segments []Segment) *matcher {
	if hasKind(segments, Unset) {
		return &matcher{test: func(string) bool { return false }}
	}
	m := &matcher{}
	if hasKind(segments, Pattern) || hasKind(segments, Capture) {
		m.open = slices.Clone(slices.DeleteFunc(slices.Clone(segments), func(s Segment) bool { return !s.IsOpen() }))
	}
	if hasKind(segments, Regexp) {
		m.source = regexpSource(segments)
		return m
	}
	m.literals = make([]string, 0, len(segments)/2+1)
	var literal []string
	for _, segment := range segments {
		if segment.IsOpen() {
			m.literals = append(m.literals, strings.Join(literal, ""))
			literal = literal[:0]
		} else {
			literal = append(literal, segment.Text)
		}
	}
	m.literals = append(m.literals, strings.Join(literal, ""))
	return m
}

func hasKind(segments []Segment, kind SegmentKind) bool {
	return slices.ContainsFunc(segments, func(s Segment) bool { return s.Kind == kind })
}

func regexpSource(segments []Segment) string {
	var source strings.Builder
	for _, segment := range segments {
		switch segment.Kind {
		case Regexp:
			source.WriteString(segment.Text)
		case Wildcard:
			source.WriteString(openGroup + ".*?)")
		case Pattern, Capture:
			source.WriteString(openGroup + segment.declared.source() + ")")
		default:
			source.WriteString("(?:" + regexp.QuoteMeta(segment.Text) + ")")
		}
	}
	return parser.WholeLine(source.String())
}

func (m *matcher) matches(line string) bool {
	switch {
	case m.test != nil:
		return m.test(line)
	case m.source != "":
		// The parser has passed the pattern, so it is nil only if a variable's value is not UTF-8.
		re := compiled(regexpKey{source: m.source})
		return re != nil && re.MatchString(line)
	case m.open == nil:
		return glob(m.literals, line, nil)
	}
	_, ok := m.texts(line)
	return ok
}

// texts returns the text that each open segment takes in a line. Where there is a
// choice, a wildcard takes as little as it can, and a pattern as much.
func (m *matcher) texts(line string) ([]string, bool) {
	switch {
	case m.test != nil:
		return nil, m.test(line)
	case m.source != "":
		return groupTexts(m.source, line)
	case m.open == nil:
		var texts []string
		ok := glob(m.literals, line, &texts)
		return texts, ok
	case !glob(m.literals, line, nil):
		return nil, false
	}
	attempt := lineSearch{matcher: m, texts: make([]string, len(m.open)), stepsLeft: spareSteps + 4*len(m.open) + len(line)/bytesPerStep}
	if attempt.from(0, line[len(m.literals[0]):]) {
		return attempt.texts, true
	}
	if attempt.stepsLeft > 0 {
		return nil, false
	}
	return m.textsByRegexp(line)
}

// glob reports whether line is the literals with anything between them, and can note what that was.
func glob(literals []string, line string, between *[]string) bool {
	last := len(literals) - 1
	if last == 0 {
		return line == literals[0]
	}
	line, starts := strings.CutPrefix(line, literals[0])
	line, ends := strings.CutSuffix(line, literals[last])
	if !starts || !ends {
		return false
	}
	for _, literal := range literals[1:last] {
		before, after, found := strings.Cut(line, literal)
		if !found {
			return false
		}
		line = after
		if between != nil {
			*between = append(*between, before)
		}
	}
	if between != nil {
		*between = append(*between, line)
	}
	return true
}

// A lineSearch may take a few steps for each segment, and spareSteps more, before a
// regular expression takes over. Passing over bytesPerStep bytes counts as a step.
const spareSteps, bytesPerStep = 256, 64

// lineSearch matches a line by backtracking over its patterns, each of which is compiled once for all
// lines. That settles nearly every line, where an expression for each would take a hundred times as long to compile.
type lineSearch struct {
	matcher   *matcher
	texts     []string
	stepsLeft int
}

// from reports whether rest matches from the open segment at an index to the end of the line.
func (s *lineSearch) from(index int, rest string) bool {
	if index == len(s.texts) {
		return rest == ""
	}
	segment := s.matcher.open[index]
	next := s.matcher.literals[index+1]
	if index == len(s.texts)-1 {
		s.stepsLeft--
		text, ends := strings.CutSuffix(rest, next)
		s.texts[index] = text
		return ends && segment.Accepts(text)
	}
	endsAt := func(end int) bool {
		if !strings.HasPrefix(rest[end:], next) || next == "" && end < len(rest) && !utf8.RuneStart(rest[end]) {
			return false
		}
		s.stepsLeft--
		s.texts[index] = rest[:end]
		return segment.Accepts(rest[:end]) && s.from(index+1, rest[end+len(next):])
	}
	if segment.Kind == Wildcard {
		for end := 0; end <= len(rest) && s.stepsLeft > 0; end++ {
			if (end+1)%bytesPerStep == 0 {
				s.stepsLeft--
			}
			if endsAt(end) {
				return true
			}
		}
		return false
	}
	for end := segment.declared.longestPrefix(rest); end > 0 && s.stepsLeft > 0; end-- {
		if endsAt(end) {
			return true
		}
	}
	return false
}

// textsByRegexp is texts in linear time, however the line repeats itself.
func (m *matcher) textsByRegexp(line string) ([]string, bool) {
	var segments []Segment
	for i, literal := range m.literals {
		// An expression reads each byte that is not UTF-8 as U+FFFD, so the literals are checked again below.
		segments = append(segments, Segment{Text: string([]rune(literal))})
		if i < len(m.open) {
			segments = append(segments, m.open[i])
		}
	}
	texts, ok := groupTexts(regexpSource(segments), line)
	if !ok {
		return nil, false
	}
	var rebuilt strings.Builder
	for i, text := range texts {
		rebuilt.WriteString(m.literals[i] + text)
	}
	return texts, rebuilt.String()+m.literals[len(texts)] == line
}

func groupTexts(source, line string) ([]string, bool) {
	re := compiled(regexpKey{source: source})
	if re == nil {
		return nil, false
	}
	groups := re.FindStringSubmatch(line)
	var texts []string
	for i, group := range groups {
		if re.SubexpNames()[i] == openGroupName {
			texts = append(texts, group)
		}
	}
	return texts, groups != nil
}
