package parser

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"shout/parser/shellscan"
)

// The marks of expected lines.
const (
	Ellipsis     = "..."
	EscapeSuffix = " (esc)"
	RegexpSuffix = " (re)"
)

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
	// Placeholder matches the value of the variable that Text names.
	Placeholder
	// Regexp is part of a regular expression.
	Regexp
	// Suffix is " (esc)" or " (re)", and matches nothing.
	Suffix
)

// Piece is the part of an expected line from byte Start up to End.
type Piece struct {
	Kind       PieceKind
	Start, End int
	Text       string
}

// IsAnyLines reports whether an expected line is a lone "...".
func IsAnyLines(line string) bool {
	return strings.HasPrefix(line, Ellipsis) && strings.TrimRight(line, blanks) == Ellipsis
}

// IsPlain is a quick test that expected lines, one or many, match only themselves.
// It may say no to some that do.
func IsPlain(text string) bool {
	return strings.IndexByte(text, '\\') < 0 && strings.IndexByte(text, '$') < 0 &&
		!strings.Contains(text, Ellipsis) && !strings.Contains(text, "(re)") && !strings.Contains(text, "(esc)")
}

// Pieces cuts an expected line up, from left to right. names are the placeholders in force.
func Pieces(line string, names []string) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		body, escapes := strings.CutSuffix(line, EscapeSuffix)
		plain := Literal
		if pattern, ok := strings.CutSuffix(line, RegexpSuffix); ok {
			body, plain = pattern, Regexp
		}
		start := 0
		for at := 0; at < len(body); {
			piece := special(body, at, plain, escapes, names)
			if at == 0 && plain == Literal && isGuarded(line) {
				piece = Piece{Escaped, 0, 2, line[1:2]}
			}
			switch {
			case piece.End == 0:
				at++
			case piece.Kind == plain:
				at = piece.End
			case start < at && !yield(Piece{plain, start, at, body[start:at]}), !yield(piece):
				return
			default:
				start, at = piece.End, piece.End
			}
		}
		if start < len(body) && !yield(Piece{plain, start, len(body), body[start:]}) {
			return
		}
		if len(body) < len(line) {
			yield(Piece{Kind: Suffix, Start: len(body), End: len(line)})
		}
	}
}

// isGuarded reports whether line starts with a backslash that only keeps the rest from being syntax.
func isGuarded(line string) bool {
	rest, ok := strings.CutPrefix(line, `\`)
	return ok && (IsReserved(rest) || IsContinuation(rest) || IsStatus(rest))
}

// special returns the piece that starts at body[at], or the zero Piece for an ordinary byte.
func special(body string, at int, plain PieceKind, escapes bool, names []string) Piece {
	rest := body[at:]
	piece := func(kind PieceKind, length int, text string) Piece { return Piece{kind, at, at + length, text} }
	if name := placeholder(rest, names); name != "" {
		return piece(Placeholder, 1+len(name), name)
	}
	after, backslash := strings.CutPrefix(rest, `\`)
	switch {
	case plain == Regexp && backslash && after != "":
		return piece(Regexp, 2, "")
	case plain == Regexp:
		return Piece{}
	case strings.HasPrefix(rest, Ellipsis):
		return piece(Wildcard, len(Ellipsis), "")
	case !backslash:
		return Piece{}
	case strings.HasPrefix(after, Ellipsis):
		return piece(Escaped, 1+len(Ellipsis), Ellipsis)
	case placeholder(after, names) != "":
		return piece(Escaped, 2, "$")
	case !escapes || after == "":
		return Piece{}
	}
	if i := strings.IndexByte(`\tre`, after[0]); i >= 0 {
		return piece(Escaped, 2, "\\\t\r\x1b"[i:i+1])
	}
	if len(after) >= 3 && after[0] == 'x' {
		if n, err := strconv.ParseUint(after[1:3], 16, 8); err == nil {
			return piece(Escaped, 4, string([]byte{byte(n)}))
		}
	}
	return Piece{}
}

// placeholder returns the name, if text starts with "$" and one of names.
func placeholder(text string, names []string) string {
	if text == "" || text[0] != '$' {
		return ""
	}
	if name := text[1 : 1+shellscan.NameLength(text[1:])]; slices.Contains(names, name) {
		return name
	}
	return ""
}
