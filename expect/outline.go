package expect

import (
	"strings"

	"shout/parser"
)

func countExpected(c *parser.Case) int {
	count := 0
	for _, run := range c.Expected {
		count += strings.Count(run.Text, "\n")
	}
	return count
}

// expectedLines returns a case's lines as they are written.
func expectedLines(c *parser.Case, notation Notation) []Expected {
	lines := make([]Expected, 0, countExpected(c)+1)
	for _, run := range c.Expected {
		first := len(lines)
		isPlain := notation.IsPlain(run.Text)
		for n, text := range run.Lines() {
			lines = append(lines, Expected{Text: text, Line: int32(n), isPlain: isPlain})
		}
		if len(lines) > first {
			lines[first].Optional = parser.HasMark(run.Marks, "optional")
			lines[first].Repeated = parser.HasMark(run.Marks, "repeated")
		}
	}
	return lines
}

// outline returns an alignment for each stream or frame of a case. They have only their expected lines, which are not compiled.
func outline(c *parser.Case, notation Notation) []*Alignment {
	lines := expectedLines(c, notation)
	all := []*Alignment{{Want: lines}}
	if enabled := notation.Enabled(); enabled.Stderr || enabled.Terminal {
		all = splitIntoParts(lines, enabled)
	}
	for _, a := range all {
		a.Unordered = c.Unordered()
		// The parser has dropped the blank lines that end the case, but not those that end a stream or a frame.
		for len(all) > 1 && len(a.Want) > 0 && parser.IsBlank(a.Want[len(a.Want)-1].Text) {
			a.Want = a.Want[:len(a.Want)-1]
		}
	}
	return all
}

// splitIntoParts sorts lines into streams or frames. The first of those takes over the memory of lines.
func splitIntoParts(lines []Expected, enabled parser.Notations) []*Alignment {
	current := &Alignment{Want: lines[:0]}
	stderr := &Alignment{Stderr: true}
	all := []*Alignment{current}
	for _, want := range lines {
		line := enabled.Split(want.Text)
		want.Text = line.Output
		if line.Stderr {
			stderr.Want = append(stderr.Want, want)
		} else if line.HasOutput {
			current.Want = append(current.Want, want)
		}
		if line.Input != "" {
			current.Input = &Input{Text: line.Input, Line: int(want.Line)}
			current = &Alignment{}
			all = append(all, current)
		}
	}
	if enabled.Stderr {
		all = append(all, stderr)
	}
	return all
}

// compileLines gives each expected line its matcher. It reports whether any of them captures a variable.
func compileLines(alignments []*Alignment, notation Notation) (captures bool) {
	// Lines that repeat share a matcher. They repeat early, so only the first are remembered.
	const remembered = 1024
	known := map[string]*matcher{}
	for _, a := range alignments {
		a.failedPairs = nil
		for i := range a.Want {
			want := &a.Want[i]
			want.AnyLines = !want.isPlain && notation.HasDirectives() && parser.IsAnyLines(want.Text)
			if want.isPlain || want.AnyLines {
				continue
			}
			m, isKnown := known[want.Text]
			if !isKnown {
				m = notation.compile(want.Text)
			}
			if !isKnown && m != nil && len(known) < remembered {
				known[want.Text] = m
			}
			want.matcher = m
			captures = captures || want.captures()
		}
	}
	return captures
}
