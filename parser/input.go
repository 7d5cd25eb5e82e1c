package parser

import (
	"iter"
	"strings"

	"shout/parser/keys"
)

// How the two inputs begin.
const (
	TypePrefix  = "(type "
	PressPrefix = "(press "
)

// inputStart returns the offset of the input that ends a line, or -1.
func inputStart(line string) int {
	// Only the last suffix counts.
	line = strings.TrimRight(line, blanks)
	if !strings.HasSuffix(line, ")") || strings.HasSuffix(line, EscapeSuffix) || strings.HasSuffix(line, RegexpSuffix) {
		return -1
	}
	wrongPress := -1
	for at := range len(line) {
		if line[at] != '(' || at > 0 && line[at-1] != ' ' {
			continue
		}
		if strings.HasPrefix(line[at:], TypePrefix) {
			return at
		}
		// A prompt may say "(press h for help)" before the real input.
		if strings.HasPrefix(line[at:], PressPrefix) {
			if _, err := pressed(line[at:]); err == nil {
				return at
			}
			wrongPress = at
		}
	}
	return wrongPress
}

func pressed(input string) (keys.Input, *keys.Error) {
	return keys.Press(input[len(PressPrefix) : len(input)-1])
}

// inputPieces cuts up the Input of an ExpectedLine. Only typed text has placeholders.
func (n Notations) inputPieces(input string) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		isTyped := strings.HasPrefix(input, TypePrefix)
		pieceAt := func(at int) Piece {
			if !isTyped {
				return Piece{}
			}
			return n.namePiece(input[at:])
		}
		cutPieces(input, Input, pieceAt, yield)
	}
}

// Keys returns what the Input of an ExpectedLine sends. A placeholder that has no value is
// typed as it is written. An input that has Problems sends nothing.
func (n Notations) Keys(input string, valueOf func(name string) (string, bool)) keys.Input {
	if strings.HasPrefix(input, PressPrefix) {
		sent, _ := pressed(input)
		return sent
	}
	var filled strings.Builder
	for piece := range n.inputPieces(input) {
		text := piece.Text
		if piece.Kind == Placeholder {
			text = input[piece.Start:piece.End]
			if value, ok := valueOf(piece.Text); ok {
				text = value
			}
		}
		filled.WriteString(text)
	}
	return keys.Type(filled.String()[len(TypePrefix) : filled.Len()-1])
}

// MayHaveProblems reports whether any line can have Problems under the notations.
func (n Notations) MayHaveProblems() bool { return n.Stderr || n.Terminal }

// Problems returns what is wrong with an expected line only because of the notations, which
// the scanner does not know. number is the line's number.
func (n Notations) Problems(number int, line string) []Problem {
	var problems []Problem
	split := n.Split(line)
	// The scanner has reported a line that ends in a pattern and is not one as a whole.
	whole, endsInPattern := strings.CutSuffix(line, RegexpSuffix)
	if pattern, ok := strings.CutSuffix(split.Output, RegexpSuffix); ok && split.Output != line {
		if err := checkRegexp(pattern); err != nil && (!endsInPattern || checkRegexp(whole) == nil) {
			problems = append(problems, Problem{
				Range: Span(number, split.OutputStart, split.OutputStart+len(pattern)), Code: "bad-pattern",
				Message: "bad regular expression: " + describe(err),
			})
		}
	}
	if !strings.HasPrefix(split.Input, PressPrefix) {
		return problems
	}
	if _, err := pressed(split.Input); err != nil {
		start := split.InputStart + len(PressPrefix)
		problem := Problem{Range: Span(number, start+err.Start, start+err.End), Code: "bad-key", Message: err.Message}
		if err.Fix != "" {
			problem.Fix = Replace("Change to "+err.Fix, problem.Range, err.Fix)
		} else {
			problem.Message += "; if the line is output, end it with (esc)"
		}
		problems = append(problems, problem)
	}
	return problems
}
