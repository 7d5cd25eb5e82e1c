package parser

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"shout/parser/shellscan"
)

// The signs of expected lines.
const (
	Ellipsis     = "..."
	EscapeSuffix = " (esc)"
	RegexpSuffix = " (re)"
	StderrPrefix = "2> "
)

// Notations says which notations a file has switched on.
type Notations struct {
	// Placeholders are the variables that are written $NAME.
	Placeholders []string
	// Declared are the names from @pattern and @var, which may be written ${NAME} too.
	Declared []string
	// Stderr is set by @stderr, and Terminal by @tty.
	Stderr, Terminal bool
}

// PieceKind says what a part of an expected line matches.
type PieceKind uint8

// The kinds of piece.
const (
	// Literal matches Text, which is how it is written.
	Literal PieceKind = iota
	// Escaped matches Text, which is written some other way.
	Escaped
	// Wildcard matches any run of characters.
	Wildcard
	// Placeholder matches the variable or the pattern that Text names.
	Placeholder
	// Regexp is part of a regular expression.
	Regexp
	// Suffix is " (esc)" or " (re)", and matches nothing.
	Suffix
	// Stream is the "2> " of a line of standard error.
	Stream
	// Input is part of a "(type …)" or a "(press …)".
	Input
)

// Piece is the part of an expected line from byte Start up to End.
type Piece struct {
	Kind       PieceKind
	Start, End int
	Text       string
}

// ExpectedLine is an expected line, cut into the output that it expects and the input that follows.
type ExpectedLine struct {
	// Stderr is set if the output is expected on standard error.
	Stderr bool
	// HasOutput is false for an input on a line of its own.
	HasOutput bool
	// Output starts at byte OutputStart of the line.
	Output      string
	OutputStart int
	// Input is "(type …)", "(press …)" or empty, and starts at byte InputStart.
	Input      string
	InputStart int
}

// Split cuts an expected line into its stream, its output and its input.
func (n Notations) Split(line string) ExpectedLine {
	if n.Stderr && isStderr(line) {
		start := min(len(line), len(StderrPrefix))
		return ExpectedLine{Stderr: true, HasOutput: true, Output: line[start:], OutputStart: start}
	}
	start := -1
	if n.Terminal {
		start = inputStart(line)
	}
	if start < 0 {
		return ExpectedLine{HasOutput: true, Output: line}
	}
	prompt := strings.TrimRight(line[:start], blanks)
	split := ExpectedLine{HasOutput: prompt != "", Output: prompt, Input: strings.TrimRight(line[start:], blanks), InputStart: start}
	// The prompt "$" needs a backslash only because the input after it would make it a command.
	if prompt == `\$` {
		split.Output = "$"
		split.OutputStart = 1
	}
	return split
}

func isStderr(line string) bool {
	return strings.HasPrefix(line, StderrPrefix) || line == strings.TrimSpace(StderrPrefix)
}

// IsReserved reports whether a line would be read as something other than standard output, wherever it stands.
func (n Notations) IsReserved(line string) bool {
	return IsReserved(line) || n.Stderr && isStderr(line)
}

// IsAnyLines reports whether an expected line is a lone "...".
func IsAnyLines(line string) bool {
	return strings.HasPrefix(line, Ellipsis) && strings.TrimRight(line, blanks) == Ellipsis
}

// IsPlain is a quick test that expected output, one line or many, matches only itself.
// It may say no to some that does.
func IsPlain(text string) bool {
	return !strings.Contains(text, Ellipsis) && IsPlainBetweenWildcards(text)
}

// IsPlainBetweenWildcards is IsPlain for all of a text but its wildcards.
func IsPlainBetweenWildcards(text string) bool {
	if strings.IndexByte(text, '\\') >= 0 || strings.IndexByte(text, '$') >= 0 {
		return false
	}
	return !strings.Contains(text, "(re)") && !strings.Contains(text, "(esc)")
}

// Pieces cuts an expected line up, from left to right. The blanks around an input belong to no piece.
func (n Notations) Pieces(line string) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		split := n.Split(line)
		if split.Stderr && !yield(Piece{Kind: Stream, End: split.OutputStart}) {
			return
		}
		if yieldMoved(n.OutputPieces(split.Output), split.OutputStart, yield) {
			yieldMoved(n.inputPieces(split.Input), split.InputStart, yield)
		}
	}
}

func yieldMoved(pieces iter.Seq[Piece], offset int, yield func(Piece) bool) bool {
	for piece := range pieces {
		piece.Start += offset
		piece.End += offset
		if !yield(piece) {
			return false
		}
	}
	return true
}

// OutputPieces cuts up the Output of an ExpectedLine.
func (n Notations) OutputPieces(output string) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		body, hasEscapes := strings.CutSuffix(output, EscapeSuffix)
		ordinary := Literal
		pieceAt := func(at int) Piece {
			if at == 0 && n.isGuarded(output) {
				return Piece{Kind: Escaped, End: 2, Text: output[1:2]}
			}
			return n.textPiece(body[at:], hasEscapes)
		}
		if pattern, ok := strings.CutSuffix(output, RegexpSuffix); ok {
			body = pattern
			ordinary = Regexp
			pieceAt = func(at int) Piece { return n.regexpPiece(body[at:]) }
		}
		if cutPieces(body, ordinary, pieceAt, yield) && len(body) < len(output) {
			yield(Piece{Kind: Suffix, Start: len(body), End: len(output)})
		}
	}
}

// cutPieces yields the special pieces of text, and what lies between them as pieces of the ordinary kind.
// pieceAt is asked at each "$", "\" and ".". It gives the piece there with its length in End, or else the zero Piece.
func cutPieces(text string, ordinary PieceKind, pieceAt func(at int) Piece, yield func(Piece) bool) bool {
	start := 0
	for at := 0; at < len(text); {
		var piece Piece
		if c := text[at]; c == '$' || c == '\\' || c == '.' {
			piece = pieceAt(at)
		}
		if piece.End == 0 || piece.Kind == ordinary {
			at += max(piece.End, 1)
			continue
		}
		if start < at && !yield(Piece{ordinary, start, at, text[start:at]}) {
			return false
		}
		piece.Start = at
		piece.End += at
		if !yield(piece) {
			return false
		}
		start = piece.End
		at = piece.End
	}
	return start == len(text) || yield(Piece{ordinary, start, len(text), text[start:]})
}

// isGuarded reports whether line starts with a backslash that only keeps the rest from being syntax.
func (n Notations) isGuarded(line string) bool {
	rest, ok := strings.CutPrefix(line, `\`)
	return ok && (n.IsReserved(rest) || IsContinuation(rest) || IsStatus(rest))
}

// regexpPiece returns the special piece that starts the rest of a "(re)" line.
func (n Notations) regexpPiece(rest string) Piece {
	if len(rest) > 1 && rest[0] == '\\' {
		return Piece{Kind: Regexp, End: 2}
	}
	return n.PlaceholderAt(rest)
}

// textPiece returns the special piece that starts the rest of any other line.
func (n Notations) textPiece(rest string, hasEscapes bool) Piece {
	if strings.HasPrefix(rest, Ellipsis) {
		return Piece{Kind: Wildcard, End: len(Ellipsis)}
	}
	if piece := n.namePiece(rest); piece.End > 0 {
		return piece
	}
	after, hasBackslash := strings.CutPrefix(rest, `\`)
	switch {
	case hasBackslash && strings.HasPrefix(after, Ellipsis):
		return Piece{Kind: Escaped, End: 1 + len(Ellipsis), Text: Ellipsis}
	case !hasBackslash || !hasEscapes || after == "":
		return Piece{}
	}
	if i := strings.IndexByte(`\tre`, after[0]); i >= 0 {
		return Piece{Kind: Escaped, End: 2, Text: "\\\t\r\x1b"[i : i+1]}
	}
	if len(after) >= 3 && after[0] == 'x' {
		if value, err := strconv.ParseUint(after[1:3], 16, 8); err == nil {
			return Piece{Kind: Escaped, End: 4, Text: string([]byte{byte(value)})}
		}
	}
	return Piece{}
}

// namePiece returns the placeholder that starts text, or the "\$" that keeps one from being read.
func (n Notations) namePiece(text string) Piece {
	if after, ok := strings.CutPrefix(text, `\`); ok && n.PlaceholderAt(after).End > 0 {
		return Piece{Kind: Escaped, End: 2, Text: "$"}
	}
	return n.PlaceholderAt(text)
}

// PlaceholderAt returns the placeholder that text starts with, or the zero Piece.
func (n Notations) PlaceholderAt(text string) Piece {
	if rest, ok := strings.CutPrefix(text, "${"); ok {
		name := rest[:shellscan.NameLength(rest)]
		if strings.HasPrefix(rest[len(name):], "}") && slices.Contains(n.Declared, name) {
			return Piece{Kind: Placeholder, End: len("${}") + len(name), Text: name}
		}
	} else if rest, ok := strings.CutPrefix(text, "$"); ok {
		name := rest[:shellscan.NameLength(rest)]
		if slices.Contains(n.Placeholders, name) || slices.Contains(n.Declared, name) {
			return Piece{Kind: Placeholder, End: len("$") + len(name), Text: name}
		}
	}
	return Piece{}
}
