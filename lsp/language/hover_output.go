package language

import (
	"fmt"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"shout/lsp/results"
	"shout/parser"
	"shout/runner/report"
)

func (c *cursor) describeOutput(last *results.Set) (Text, parser.Range) {
	if status, ok := c.checker.File.StatusAt(c.pos.Line); ok {
		return Text{}.doc(explainStatus(status)), c.wholeLine()
	}
	piece, ok := c.piece()
	if !ok {
		return nil, c.wholeLine()
	}
	r := c.line.Span(piece.Start, piece.End)
	split := c.checker.Header.Notations.Split(c.line.Text)
	switch piece.Kind {
	case parser.Wildcard:
		if parser.IsAnyLines(split.Output) {
			return c.addMatched(Text{}.doc("`...` alone on a line matches any number of lines."), last, piece.Start, true), c.wholeLine()
		}
		return c.addMatched(Text{}.doc("`...` matches any run of characters within the line."), last, piece.Start, false), r
	case parser.Placeholder:
		text := c.describeName(piece.Text)
		if _, isDeclared := c.declaration(piece.Text); isDeclared && (split.Input == "" || piece.Start < split.InputStart) {
			text = c.addMatched(text, last, piece.Start, false)
		}
		return text, r
	case parser.Suffix:
		if strings.HasSuffix(split.Output, parser.RegexpSuffix) {
			return Text{}.doc("`(re)`: the whole line is matched by a Go regular expression."), r
		}
		return Text{}.doc("`(esc)`: in this line, `\\\\`, `\\t`, `\\r`, `\\e` and `\\xNN` stand for bytes."), r
	case parser.Stream:
		return Text{}.doc("`2>`: this line is expected on standard error."), r
	case parser.Input:
		return describeInput(split.Input), c.line.Span(split.InputStart, split.InputStart+len(split.Input))
	default:
		return nil, r
	}
}

func describeInput(input string) Text {
	const when = " It is sent once the output before it matches and the program is waiting."
	if strings.HasPrefix(input, parser.TypePrefix) {
		return Text{}.doc("`(type TEXT)` types the text, and then Enter." + when)
	}
	return Text{}.doc("`(press KEY…)` presses keys, such as `Down Enter`, `Ctrl-c` or `\"quoted text\"`." + when)
}

// addMatched adds what the piece at a column of the line matched in the last run.
func (c *cursor) addMatched(text Text, last *results.Set, col int, wholeLines bool) Text {
	if last == nil {
		return text
	}
	command := c.checker.File.CommandAt(c.index)
	e := last.Of(c.checker.File.Block(command))
	if e == nil || len(e.Runs) == 0 {
		return text
	}
	intro := "In the last run it matched"
	if last.Stale(e) {
		intro = "In the last run, now stale, it matched"
	}
	now := c.checker.File.Case(command)
	lines, ok := e.Runs[0].Matched(now.ExpectedIndex(c.pos.Line), col)
	matched := strings.Join(lines, "\n")
	switch {
	case !ok:
		return text.say("In the last run this line did not match.")
	case wholeLines && len(lines) == 0:
		return text.say(intro + " no lines.")
	case wholeLines:
		return text.say(intro+" "+report.Plural(len(lines), "line")+":").code("text", matched)
	case matched == "":
		return text.say(intro + " nothing.")
	}
	return text.say(intro+":").code("text", matched)
}

var statusMeanings = map[parser.Status]string{
	0: "success", 1: "a general failure", 2: "often a wrong call or a syntax error",
	126: "the program was found but is not executable", 127: "command not found",
	130: "interrupted by SIGINT, as by Ctrl-C",
}

func explainStatus(status parser.Status) string {
	if status == parser.AnyFailure {
		return "`[*]`: any exit status but 0, 126 and 127, so a missing program never passes."
	}
	meaning, known := statusMeanings[status]
	if signal := unix.SignalName(syscall.Signal(status - 128)); !known && signal != "" {
		meaning = fmt.Sprintf("killed by %s (128 + %d)", signal, status-128)
	} else if !known {
		meaning = "a failure, whose meaning is up to the program"
	}
	return fmt.Sprintf("Exit status %d: %s.", status, meaning)
}
