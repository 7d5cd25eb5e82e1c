package report

import (
	"fmt"
	"slices"
	"strings"

	"shout/expect"
	"shout/parser"
	"shout/project/plan"
	"shout/runner/event"
)

const (
	maxCommandLines = 12
	maxOutputLines  = 40
	maxProblems     = 20
)

func note(format string, args ...any) Line { return Line{Text: fmt.Sprintf(format, args...)} }

// command shows a command, if there is one, as its file has it.
func command(step *plan.Step) []Line {
	if step == nil {
		return nil
	}
	code := step.Code
	var lines []Line
	for text := range strings.SplitSeq(code, "\n") {
		if len(lines) == maxCommandLines {
			return append(lines, Line{Style: Aside, Text: "(" + Plural(strings.Count(code, "\n")+1-len(lines), "more line") + ")"})
		}
		prompt := "> "
		if lines == nil {
			prompt = "$ "
		}
		lines = append(lines, Line{Style: Prompt, Text: prompt + Visible(excerpt(text, 0))})
	}
	return lines
}

// Tail shows the end of output that is compared with nothing, since errors come last.
func Tail(output string) []Line {
	var lines []Line
	for output = strings.TrimRight(output, "\n"); output != ""; {
		if len(lines) == maxOutputLines {
			lines = append(lines, Line{Style: Aside, Text: "(" + Plural(strings.Count(output, "\n")+1, "earlier line") + ")"})
			break
		}
		start := strings.LastIndexByte(output, '\n') + 1
		lines = append(lines, Line{Style: Same, Text: Visible(excerpt(output[start:], 0))})
		output = output[:max(start-1, 0)]
	}
	slices.Reverse(lines)
	return lines
}

func titled(title string, lines []Line) []Line {
	if len(lines) == 0 {
		return nil
	}
	return append([]Line{{Style: Aside, Text: title}}, lines...)
}

// Detail explains a result that did not pass. It does not repeat the command.
func Detail(r *event.Result) []Line {
	var lines []Line
	for i, p := range r.Problems {
		if i == maxProblems {
			return append(lines, Line{Style: Aside, Text: "(" + Plural(len(r.Problems)-i, "more error") + ")"})
		}
		lines = append(lines, note("%s", Problem(r.File.Name, p)))
	}
	if r.Reason != "" {
		lines = append(lines, note("%s", Visible(r.Reason)))
	}
	c := r.Comparison
	if c == nil {
		return append(lines, titled("output so far:", Tail(r.Output))...)
	}
	if c.Unsent != nil && !c.CutShort {
		lines = append(lines, note("%s", endedEarly(c)))
	}
	if !c.StatusOK {
		lines = append(lines, note("%s", statuses(c)))
	}
	switch {
	case !c.OutputOK, c.Unsent != nil && !c.CutShort:
		lines = append(lines, diff(c)...)
	case c.CutShort:
		lines = append(lines, titled("output so far:", Tail(r.Output))...)
	case c.Notation.Enabled().Stderr:
		lines = append(lines, titled("standard output:", Tail(c.Output))...)
		lines = append(lines, titled("standard error:", Tail(c.Stderr))...)
	default:
		lines = append(lines, titled("output:", Tail(r.Output))...)
	}
	return slices.Concat(lines, values(r), hints(r))
}

// Problem returns a problem as compilers print them.
func Problem(name string, p parser.Problem) string {
	return Visible(fmt.Sprintf("%s:%d:%d: %s: %s", name, p.Range.Start.Line+1, p.Range.Start.Col+1, p.Severity, p.Message))
}

func statuses(c *expect.Comparison) string {
	if c.Case.Status == parser.AnyFailure {
		return fmt.Sprintf("expected any status but 0, 126 and 127, got %d", c.Status)
	}
	return fmt.Sprintf("expected status %s, got %d", c.Case.Status, c.Status)
}

func endedEarly(c *expect.Comparison) string {
	return fmt.Sprintf("the command ended before the input on line %d", c.Unsent.Line+1)
}
