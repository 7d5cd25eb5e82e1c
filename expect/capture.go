package expect

import (
	"maps"
	"slices"
)

// A variable that is captured in one line must be the same text in the others. Nearly always,
// the lines agree when each is matched by itself. If not, each value that the variable could have is tried.

// captureWork is how many lines the search for values may compare. Past it the command
// fails, since the search could otherwise take exponential time.
const captureWork = 1 << 20

func (e *Expected) captures() bool { return e.matcher != nil && hasKind(e.matcher.open, Capture) }

// capturesName reports whether the line captures a variable.
func (e *Expected) capturesName(name string) bool {
	return e.matcher != nil && slices.ContainsFunc(e.matcher.open, func(s Segment) bool { return s.Kind == Capture && s.Name == name })
}

// capturedFrom returns the text that a variable first takes in a line of output, or "".
func (e *Expected) capturedFrom(line, name string) string {
	texts, _ := e.matcher.texts(line)
	for i, text := range texts {
		if e.matcher.open[i].Name == name {
			return text
		}
	}
	return ""
}

// readCaptures returns the text that each variable takes in the first of its lines that
// matched. conflict names a variable that takes another text as well.
func readCaptures(alignments []*Alignment) (values map[string]string, conflict string) {
	values = map[string]string{}
	firstLine := map[string]int32{}
	for _, a := range alignments {
		for w, line := range a.taken() {
			want := &a.Want[w]
			if !want.captures() {
				continue
			}
			texts, _ := want.matcher.texts(line)
			for i, text := range texts {
				segment := want.matcher.open[i]
				// In a "(re)" line, the variable may be in a part that did not match.
				if segment.Kind != Capture || text == "" {
					continue
				}
				earlier, seen := values[segment.Name]
				if seen && earlier != text && conflict == "" {
					conflict = segment.Name
				}
				if !seen || want.Line < firstLine[segment.Name] {
					values[segment.Name] = text
					firstLine[segment.Name] = want.Line
				}
			}
		}
	}
	return values, conflict
}

// matchAll reports whether every stream or frame matches, and returns the variables that are then captured.
func matchAll(alignments []*Alignment, notation Notation) (map[string]string, bool) {
	return newCaptureSearch(alignments).match(notation)
}

func newCaptureSearch(alignments []*Alignment) *captureSearch {
	lines := 64
	for _, a := range alignments {
		lines += len(a.Want) + a.Got.Len()
	}
	return &captureSearch{alignments: alignments, triesLeft: max(16, captureWork/lines)}
}

type captureSearch struct {
	alignments []*Alignment
	triesLeft  int
}

// mention is an expected line that captures a variable, as it was compiled while the variable had no value.
type mention struct {
	alignment *Alignment
	index     int
	want      Expected
}

func (s *captureSearch) match(notation Notation) (map[string]string, bool) {
	hasCaptures := compileLines(s.alignments, notation)
	if !hasCaptures {
		return nil, matchEach(s.alignments)
	}
	return s.matchCaptures(notation)
}

// matchCaptures is match for lines that are compiled already, and of which some capture.
func (s *captureSearch) matchCaptures(notation Notation) (map[string]string, bool) {
	if !matchEach(s.alignments) {
		return nil, false
	}
	values, name := readCaptures(s.alignments)
	if name == "" {
		return values, true
	}
	mentions := s.mentions(name)
	for _, value := range candidateValues(mentions, name) {
		if s.triesLeft == 0 {
			break
		}
		s.triesLeft--
		bound := map[string]string{name: value}
		others, ok := s.match(notation.WithVariables(bound))
		if !ok {
			continue
		}
		// The value must be what its first line captures, not some part of that which fits the rest.
		captured, isPresent := firstCapture(mentions, name)
		if !isPresent {
			return others, true
		}
		if captured == value {
			return merged(others, bound), true
		}
	}
	return nil, false
}

// mentions returns the lines that capture a variable, in the file's order.
func (s *captureSearch) mentions(name string) []mention {
	var mentions []mention
	for _, a := range s.alignments {
		for i, want := range a.Want {
			if want.capturesName(name) {
				mentions = append(mentions, mention{a, i, want})
			}
		}
	}
	slices.SortFunc(mentions, func(a, b mention) int { return int(a.want.Line - b.want.Line) })
	return mentions
}

// candidateValues returns what the first line of a variable captures from any line of
// output, and the next lines too while that one is optional. Those that more lines capture come first.
func candidateValues(mentions []mention, name string) []string {
	const voters = 4
	var values []string
	votes := map[string]int{}
	mayBeFirst := true
	for i, m := range mentions {
		if !mayBeFirst && i >= voters {
			break
		}
		seen := map[string]bool{"": true}
		for g := range m.alignment.Got.Len() {
			value := m.want.capturedFrom(m.alignment.Got.At(g), name)
			if seen[value] {
				continue
			}
			seen[value] = true
			if mayBeFirst && votes[value] == 0 {
				values = append(values, value)
			}
			votes[value]++
		}
		mayBeFirst = mayBeFirst && m.want.Optional
	}
	slices.SortStableFunc(values, func(a, b string) int { return votes[b] - votes[a] })
	return values
}

// firstCapture returns what the first of the mentions that has taken a line captures from it.
func firstCapture(mentions []mention, name string) (value string, isPresent bool) {
	taken := map[*Alignment]map[int]string{}
	for _, m := range mentions {
		if taken[m.alignment] == nil {
			taken[m.alignment] = maps.Collect(m.alignment.taken())
		}
		if line, ok := taken[m.alignment][m.index]; ok {
			return m.want.capturedFrom(line, name), true
		}
	}
	return "", false
}
