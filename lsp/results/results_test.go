package results_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"shout/internal/seeded"
	"shout/lsp/results"
	"shout/parser"
	"shout/project/plan"
	"shout/runner/event"
)

// passAll returns the results of a run in which every command of a text passed.
func passAll(text string, isolated bool) (*results.Set, *parser.File) {
	ran, file := parser.Parse(text, parser.Options{}), parser.Parse(text, parser.Options{})
	set := results.New(ran, results.Run{ID: 1, Rows: 1, Isolated: isolated})
	set.Attach(file, false)
	for i, b := range ran.Blocks(0) {
		if b.Kind == parser.Command {
			set.Add(&event.Result{Verdict: event.Passed, Step: &plan.Step{Case: ran.Case(i)}}, nil)
		}
	}
	set.Finish()
	return set, file
}

func replaceLines(set *results.Set, file *parser.File, from, to int, text string) {
	edit := parser.Edit{Range: parser.Range{Start: parser.Pos{Line: from}, End: parser.Pos{Line: to}}, Text: text}
	set.Follow([]parser.Change{file.Apply(edit)})
}

// history returns, by the line of each command, all that decides its result. It works that out from the whole text.
func history(file *parser.File, isolated bool) map[int]string {
	type scope struct {
		depth        int
		marks, steps string
	}
	all, scopes := map[int]string{}, []scope{{}}
	before := ""
	for i, b := range file.Blocks(0) {
		marks := ""
		if b.Kind == parser.Command || b.Kind == parser.Heading {
			marks = fmt.Sprint(file.MarksAbove(i))
		}
		if b.Kind == parser.Heading {
			_, depth := b.Title()
			scopes = slices.DeleteFunc(scopes, func(s scope) bool { return s.depth >= depth })
			scopes = append(scopes, scope{depth: depth, marks: strings.Trim(marks, "[]")})
		}
		if b.Kind != parser.Command {
			continue
		}
		step := marks + b.Code() + "\n"
		for _, s := range scopes {
			step = s.marks + step
		}
		scopes[len(scopes)-1].steps += step
		before += step
		if isolated {
			before = ""
			for _, s := range scopes {
				before += s.steps
			}
		}
		c := file.Case(i)
		expected := ""
		for _, line := range c.ExpectedLines() {
			expected += line + "\n"
		}
		all[c.Line] = before + expected
	}
	return all
}

func canRun(file *parser.File) bool {
	for i, b := range file.Blocks(0) {
		if b.Kind == parser.Marker && !file.MarkApplies(i, parser.Notations{}) {
			return false
		}
	}
	return true
}

func TestAFreshResultHasTheHistoryThatItRanWith(t *testing.T) {
	line := rapid.SampledFrom([]string{"$ a\n", "$ b\n", "$ c\n", "$ d\n", "out\n", "# note\n", "## One\n", "## Two\n", "### Deep\n", "#: skip\n", "#: timeout 1s\n"})
	lines := func(most int) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(line, 0, most), func(lines []string) string { return strings.Join(lines, "") })
	}
	seeded.Check(t, "5000", func(t *rapid.T) {
		text, isolated := lines(14).Draw(t, "text"), rapid.Bool().Draw(t, "isolated")
		set, file := passAll(text, isolated)
		if !canRun(file) {
			return
		}
		ranWith := history(file, isolated)
		var undo []func()
		for range rapid.IntRange(1, 4).Draw(t, "edits") {
			old := strings.SplitAfter(file.String(), "\n")
			from := rapid.IntRange(0, len(old)-1).Draw(t, "from")
			to := min(from+rapid.IntRange(0, 4).Draw(t, "removed"), len(old)-1)
			typed := lines(3).Draw(t, "typed")
			replaceLines(set, file, from, to, typed)
			undo = append(undo, func() { replaceLines(set, file, from, from+strings.Count(typed, "\n"), strings.Join(old[from:to], "")) })

			now := history(file, isolated)
			for _, e := range set.Judged(0, math.MaxInt) {
				if canRun(file) && !set.Stale(e) && now[set.Line(e)] != ranWith[e.ID.Line] {
					t.Fatalf("line %d of\n%sis fresh, but ran as line %d of\n%s", set.Line(e)+1, file, e.ID.Line+1, text)
				}
			}
		}
		for _, step := range slices.Backward(undo) {
			step()
		}
		if tally := set.Tally(); len(ranWith) > 0 && (tally.State != results.Passed || tally.Counts[event.Passed] != len(ranWith)) {
			t.Fatalf("after undoing every edit: %+v", tally)
		}
	})
}

func TestWhatAnEditMakesStaleUnderIsolate(t *testing.T) {
	const text = "$ top\n## A\n$ a\n### A1\n$ a1\n$ a2\n### A3\n$ a3\n## B\n$ b\n"
	for _, c := range []struct {
		name     string
		from, to int
		typed    string
		want     string
	}{
		{"a case's command", 4, 5, "$ x\n", "a2"},
		{"a command at a case's end", 6, 6, "$ x\n", ""},
		{"a command that two cases share", 2, 3, "$ x\n", "a1 a2 a3"},
		{"a command that all share", 1, 1, "$ x\n", "a a1 a2 a3 b"},
		{"a new first case", 1, 1, "## N\n$ x\n", ""},
		{"a deleted case", 3, 6, "", ""},
		{"a heading's name", 1, 2, "## Z\n", ""},
		{"a heading within a case", 5, 5, "### N\n", "a2"},
		{"a mark on a heading", 6, 6, "#: skip\n", "a3"},
		{"a mark on a command", 5, 5, "#: timeout 1s\n", "a2"},
	} {
		set, file := passAll(text, true)
		replaceLines(set, file, c.from, c.to, c.typed)
		var stale []string
		for _, e := range set.Judged(0, math.MaxInt) {
			if set.Stale(e) {
				stale = append(stale, set.Block(e).Code())
			}
		}
		if got := strings.Join(stale, " "); got != c.want {
			t.Errorf("%s: %q are stale, want %q", c.name, got, c.want)
		}
	}
}
