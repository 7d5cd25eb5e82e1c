package report_test

import (
	"strings"
	"testing"

	"shout/expect"
	"shout/parser"
	"shout/parser/keys"
	"shout/runner/event"
	"shout/runner/report"
)

func TestHeadlineAndLineOfAFailure(t *testing.T) {
	long := strings.Repeat("word ", 100)
	frames := func(texts ...string) expect.Actual {
		actual := expect.Actual{Output: strings.Join(texts, "")}
		for _, text := range texts {
			actual.Frames = append(actual.Frames, keys.Frame{Text: text})
		}
		return actual
	}
	const dialogue = "$ x\nName: (type a)\nhello\nAge: (type 1)\n"
	row := expect.Options{Values: map[string]string{"WANT": "AB"}, RowNames: []string{"WANT"}}
	terminal := expect.Options{Terminal: true}
	for _, c := range []struct {
		text     string
		options  expect.Options
		actual   expect.Actual
		line     int
		contains []string
	}{
		{"$ x\n" + long + "old\n", row, expect.Actual{Output: long + "new"}, 1, []string{`word old", got "…`, `word new"`}},
		{"$ x\n... " + long + "old\n", row, expect.Actual{Output: "1234567 " + long + "new"}, 1, []string{`word old", got "…`, `word new"`}},
		{"$ x\n\\#2\n", row, expect.Actual{Output: "#1 ..."}, 1, []string{`expected "#2", got "#1 ..."`}},
		{"$ x\n<$WANT>\n", row, expect.Actual{Output: "<ab> "}, 1, []string{`expected "<AB>", got "<ab>\x20"`}},
		{"$ x\n2> a\nb\n2> c\n", expect.Options{Stderr: true}, expect.Actual{Output: "b", Stderr: "a\nd"}, 3, []string{`standard error: expected "c", got "d"`}},
		{"#: unordered\n$ x\nb\ngone\na\n", row, expect.Actual{Output: "a\nb"}, 3, []string{`missing "gone"`}},
		{"#: unordered\n$ x\nb\n", row, expect.Actual{Output: "a\nb"}, 1, []string{`unexpected "a"`}},
		{dialogue, terminal, frames("Name:\n", "hi\nAge:\n", ""), 2, []string{`expected "hello", got "hi"`}},
		{dialogue, terminal, frames("Name:\n", "hello\nAge:\nmore\n", ""), 3, []string{`got "more"`}},
		{dialogue, terminal, frames("Name:\n", "hello\nAge:\n"), 3, []string{"ended before this input"}},
	} {
		f := parser.Parse(c.text, parser.Options{})
		now := f.Case(f.CommandAt(f.Len() - 1))
		result := &event.Result{Verdict: event.Failed, Comparison: expect.Compare(&now, expect.NewTranscript(c.options), c.actual)}
		headline := report.Headline(result)
		for _, part := range c.contains {
			if !strings.Contains(headline, part) {
				t.Errorf("%s\nlacks %s", headline, part)
			}
		}
		if line := report.FailureLine(&now, result.Comparison); line != c.line {
			t.Errorf("%s stands on line %d, want %d", headline, line, c.line)
		}
	}
}

func TestAStrayLineOfCramFailsOnItsOwnLine(t *testing.T) {
	f := parser.Parse("  $ true\nprose\n  stray\n", parser.Options{Syntax: parser.Cram{Indent: "  "}})
	now := f.Case(0)
	result := &event.Result{Verdict: event.Failed, Comparison: expect.Compare(&now, expect.Cram{Indent: "  "}, expect.Actual{})}
	detail := report.Text("", report.Detail(result))
	if report.FailureLine(&now, result.Comparison) != 2 || !strings.Contains(report.Headline(result), "indented") || !strings.Contains(detail, "line 3") {
		t.Errorf("it is reported as %s\n%s", report.Headline(result), detail)
	}
}
