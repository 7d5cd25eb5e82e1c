package update

import (
	"slices"

	"shout/expect"
	"shout/expect/vary"
	"shout/parser"
)

// OnlyIncidental reports whether a failure differs only in what looks like times, ids and durations.
// If built-in patterns match all of those, it names them.
func OnlyIncidental(run *expect.Comparison) (builtins []string, ok bool) {
	// Every failure is asked this, so a large one is not looked into.
	bytesLeft := 1 << 16
	if run.OutputOK || !run.StatusOK || run.CutShort {
		return nil, false
	}
	var texts []string
	notation := run.Bound()
	for _, a := range run.Alignments() {
		for _, op := range a.Ops {
			if op.Differs() && op.Kind != expect.Replace {
				return nil, false
			}
			for w := op.Want; w < op.WantEnd && op.Differs(); w++ {
				old := a.Want[w].Text
				actual := a.Got.At(op.Got + w - op.Want)
				bytesLeft -= len(old) + len(actual)
				if bytesLeft < 0 {
					return nil, false
				}
				differing, ok := vary.OnlyIncidental(notation.Read(old), withoutNewPatterns(notation, old, actual, run.Case.Code))
				if !ok {
					return nil, false
				}
				texts = append(texts, differing...)
			}
		}
	}
	if !notation.HasDirectives() {
		return nil, true
	}
	return builtinsFor(texts), true
}

// withoutNewPatterns is recognize, but leaves as text what the old line has no pattern for.
func withoutNewPatterns(notation expect.Notation, old, actual, code string) []expect.Segment {
	had := notation.Read(old)
	segments := recognize(notation, old, actual, code)
	for i, segment := range segments {
		if !slices.ContainsFunc(had, func(s expect.Segment) bool { return s.Name == segment.Name }) && segment.Name != "" {
			segments[i] = expect.Segment{Text: segment.Text}
		}
	}
	return segments
}

func builtinsFor(texts []string) []string {
	var options expect.Options
	for _, builtin := range parser.BuiltinPatterns {
		options.Patterns = append(options.Patterns, expect.Declaration{Name: builtin.Name})
	}
	notation := expect.NewTranscript(options)
	var names []string
	for _, text := range texts {
		pattern, found := notation.PatternFor([]string{text})
		if !found {
			return nil
		}
		if !slices.Contains(names, pattern.Name) {
			names = append(names, pattern.Name)
		}
	}
	return names
}
