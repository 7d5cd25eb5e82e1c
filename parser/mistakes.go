package parser

import (
	"errors"
	"fmt"
	"iter"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// checkText looks at a line above the first command.
func (s *scanner) checkText(n int, line string) {
	if mistake := mistakeIn(n, line); mistake != nil {
		s.report(*mistake)
	}
}

func mistakeIn(n int, line string) *Problem {
	if len(line) > 1 && line[0] == '$' && !unicode.IsDigit(rune(line[1])) {
		return new(MissingSpace(n, line, Error))
	}
	return indentedMistake(n, line)
}

// StrayText yields a warning for each line of a Text block that is neither blank
// nor has a problem already. They are made on demand, since a file that is no transcript has millions.
func (b *Block) StrayText() iter.Seq[Problem] {
	return func(yield func(Problem) bool) {
		for n, line := range eachLine(b.Text(), 0) {
			if IsBlank(line) || slices.ContainsFunc(b.Problems, func(p Problem) bool { return p.Range.Start.Line == n }) {
				continue
			}
			warning := Problem{
				Range: Span(n, 0, len(line)), Severity: Warning, Code: "stray-text",
				Message: `text before the first command is ignored; start it with "# " to make it a comment`,
				Fix:     Replace("Make it a comment", Span(n, 0, 0), "# "),
			}
			if !yield(b.InSource(warning)) {
				return
			}
		}
	}
}

// MissingSpace is the problem with line n when it reads "$echo" for "$ echo".
func MissingSpace(n int, line string, severity Severity) Problem {
	word, _, _ := strings.Cut(line, " ")
	return Problem{
		Range: Span(n, 0, len(word)), Severity: severity, Code: "mistyped-command",
		Message: fmt.Sprintf(`a command needs a space after "$"; did you mean %.60q?`, "$ "+line[1:]),
		Fix:     Replace(`Add a space after "$"`, Span(n, 1, 1), " "),
	}
}

// Indented is the problem with line n when a command or a directive starts at column col.
func Indented(n, col int, what string, severity Severity) Problem {
	return Problem{
		Range: Span(n, 0, col+1), Severity: severity, Code: "mistyped-" + what,
		Message: "a " + what + " must start in the first column; remove the indentation",
		Fix:     Replace("Remove the indentation", Span(n, 0, col), ""),
	}
}

// indentedMistake returns the problem with a command or a directive that is indented.
func indentedMistake(n int, line string) *Problem {
	// Invisible characters come with text pasted from the web, or a second byte-order mark.
	rest := strings.TrimLeftFunc(line, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	col := len(line) - len(rest)
	switch {
	case col > 0 && commandPrefix(rest) > 0:
		return new(Indented(n, col, "command", Error))
	case col > 0 && directiveOn(rest) != nil:
		return new(Indented(n, col, "directive", Error))
	}
	return nil
}

// checkSwallowed looks at a setup file's plain command that never ends. A shell
// accepts an unclosed heredoc, and a @mock within it would then be lost unseen.
func (s *scanner) checkSwallowed() {
	source := s.taken()
	for _, line := range eachLine(source, 0) {
		if IsCommand(line) || directiveOn(line) != nil {
			first, _ := cutLine(source)
			s.report(Problem{
				Range: Span(0, 0, len(first)), Code: "unfinished-command",
				Message: fmt.Sprintf("this command is never finished, so it takes in the line %.60q", line),
			})
			return
		}
	}
}

// checkOutput looks at a line of expected output.
func (s *scanner) checkOutput(n int, line string) {
	if isLateDirective(line) {
		d := directiveOn(line)
		s.report(Problem{
			Range: Span(n, 0, 1+len(d.Name)), Code: "late-directive",
			Message: fmt.Sprintf(`@%s must come before the first command; if this line is output, write \@%[1]s`, d.Name),
			Fix:     Replace("Treat the line as output", Span(n, 0, 0), `\`),
		})
	} else if pattern, ok := strings.CutSuffix(line, RegexpSuffix); ok {
		if err := checkRegexp(pattern); err != nil {
			s.report(Problem{Range: Span(n, 0, len(pattern)), Code: "bad-pattern", Message: "bad regular expression: " + describe(err)})
		}
	}
}

// WholeLine returns a regular expression that matches only where pattern covers a line.
func WholeLine(pattern string) string { return `^(?:` + pattern + `)$` }

func checkRegexp(pattern string) error {
	// Alone first: "a)(b" is only valid once wrapped, and `\Qa` only before.
	if _, err := syntax.Parse(pattern, syntax.Perl); err != nil {
		return err
	}
	// A valid pattern breaks when wrapped only by an open \Q, or by a limit on size or depth that no short
	// one is near. Not parsing the others again takes a fifth off a file of 10,000 patterns.
	const short = 500
	if len(pattern) < short && !strings.Contains(pattern, `\Q`) {
		return nil
	}
	_, err := syntax.Parse(WholeLine(pattern), syntax.Perl)
	return err
}

func describe(err error) string {
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return fmt.Sprintf("%s in `%.60s`", bad.Code, bad.Expr)
	}
	return err.Error()
}

// checkBytes reports what cannot be handed to a shell, and line endings that
// would make a whole file read as one line.
func (s *scanner) checkBytes(b *Block) {
	if b.Kind == Output || s.problemCount >= maxProblems || !strings.ContainsAny(b.Source, "\x00\r") {
		return
	}
	for n, line := range b.Lines() {
		if col := strings.IndexByte(line, 0); col >= 0 && b.Kind != Comment {
			s.report(Problem{
				Range: Span(n, col, col+1), Code: "bad-byte",
				Message: "this line has a NUL byte; save the file as UTF-8, or as UTF-16 with a byte-order mark",
			})
		} else if col := strings.IndexByte(line, '\r'); col >= 0 && (b.Kind != Command || !strings.HasSuffix(b.Source, "\n")) {
			s.report(Problem{
				Range: Span(n, col, col+1), Code: "bad-byte",
				Message: "a carriage return alone does not end a line; save the file with LF or CRLF line endings",
			})
		}
	}
}
