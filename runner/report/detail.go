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
	for _, run := range c.Case.Stray {
		lines = append(lines, note("line %d is indented like output, but does not follow its command", run.Line+1))
	}
	if !c.StatusOK {
		lines = append(lines, note("%s", statuses(c)))
	}
	if c.OutputOK {
		lines = append(lines, titled("output:", Tail(r.Output))...)
	} else {
		lines = append(lines, titled("output differs (- expected, + actual):", diff(c))...)
	}
	if c.Status == 127 {
		lines = append(lines, note(`hint: status 127 means that a program was not found; add its directory with --path, or call it by "$SHOUT_SOURCE_DIR/…"`))
	}
	return lines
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

// firstDifference returns the first op that differs, if the output does.
func firstDifference(c *expect.Comparison) (expect.Op, bool) {
	if c != nil && !c.OutputOK {
		if i := slices.IndexFunc(c.Alignment().Ops, expect.Op.Differs); i >= 0 {
			return c.Alignment().Ops[i], true
		}
	}
	return expect.Op{}, false
}

// Headline says in one line what was expected of a result and what came.
func Headline(r *event.Result) string {
	c := r.Comparison
	switch {
	case len(r.Problems) > 0:
		return Visible(r.Problems[0].Message)
	case c == nil || c.OK():
		return Visible(r.Reason)
	}
	var parts []string
	if op, ok := firstDifference(c); ok {
		d := differ{Comparison: c, Alignment: c.Alignment()}
		// The two lines at the place where the sides part, whichever way they part.
		want, got := d.pair(expect.Op{Want: op.Want, WantEnd: len(d.Want), Got: op.Got, GotEnd: d.Got.Len()}, 0)
		want, got = quoteOrEnd(want, op.Want, len(d.Want)), quoteOrEnd(got, op.Got, d.Got.Len())
		parts = append(parts, "expected "+want+", got "+got)
	}
	if !c.StatusOK {
		parts = append(parts, statuses(c))
	}
	return strings.Join(parts, "; ")
}

func quoteOrEnd(line string, index, count int) string {
	switch {
	case count == 0:
		return "no output"
	case index == count:
		return "no more output"
	}
	return `"` + clip(line, 120) + `"`
}

// FailureLine returns the first line of a case that differs from what happened, or else the command's.
// c is the comparison made with that case, wherever its lines stood then, and may be nil.
func FailureLine(now *parser.Case, c *expect.Comparison) int {
	op, differs := firstDifference(c)
	if !differs && c != nil && !c.StatusOK && now.StatusLine >= 0 {
		return now.StatusLine
	}
	if line, ok := now.ExpectedLine(op.Want); differs && ok {
		return line
	}
	return now.Line
}
