package expect_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"shout/expect"
	"shout/internal/seeded"
	"shout/parser"
	"shout/parser/keys"
)

func caseOf(text string) *parser.Case {
	f := parser.Parse(text, parser.Options{})
	c := f.Case(f.CommandAt(f.Len() - 1))
	return &c
}

// form is an expected line with its marks.
type form struct {
	text               string
	optional, repeated bool
}

func (f form) written(prefix string) string {
	text := prefix + f.text + "\n"
	if f.repeated {
		text = "#: repeated\n" + text
	}
	if f.optional {
		text = "#: optional\n" + text
	}
	return text
}

// naiveMatcher tries every way to match, with one value for the variable V.
type naiveMatcher struct {
	value    string
	compiled map[string]*regexp.Regexp
}

func (n naiveMatcher) line(expected, actual string) bool {
	source := strings.NewReplacer("...", ".*", "${N}", "[12]+", "$N", "[12]+", "$V", n.value).Replace(expected)
	if n.compiled[source] == nil {
		n.compiled[source] = regexp.MustCompile("^" + source + "$")
	}
	return n.compiled[source].MatchString(actual)
}

func (n naiveMatcher) ordered(expected []form, actual []string) bool {
	if len(expected) == 0 {
		return len(actual) == 0
	}
	first := expected[0]
	isAny := first.text == "..."
	if (isAny || first.optional) && n.ordered(expected[1:], actual) {
		return true
	}
	for taken := 1; taken <= len(actual) && (isAny || n.line(first.text, actual[taken-1])); taken++ {
		if (taken == 1 || isAny || first.repeated) && n.ordered(expected[1:], actual[taken:]) {
			return true
		}
	}
	return false
}

func (n naiveMatcher) unordered(expected []form, actual []string, taken []int) bool {
	if len(actual) == 0 {
		for i, f := range expected {
			if taken[i] == 0 && !f.optional && f.text != "..." {
				return false
			}
		}
		return true
	}
	for i, f := range expected {
		if f.text == "..." || (taken[i] == 0 || f.repeated) && n.line(f.text, actual[0]) {
			taken[i]++
			ok := n.unordered(expected, actual[1:], taken)
			taken[i]--
			if ok {
				return true
			}
		}
	}
	return false
}

func TestNewFormsAgreeWithANaiveMatcher(t *testing.T) {
	notation := expect.NewTranscript(expect.Options{
		Stderr: true, Patterns: []expect.Declaration{{Name: "N", Regexp: "[12]+"}}, Vars: []expect.Declaration{{Name: "V", Regexp: "[12]+"}},
	})
	forms := rapid.Custom(func(t *rapid.T) form {
		text := rapid.SampledFrom([]string{"...", "a 1", "a 2", "b 1", "a ...", "... 1", "... $N", "a ${N}2", "a $V", "b $V", "... $V", "......"}).Draw(t, "text")
		marks := rapid.IntRange(0, 7).Draw(t, "marks")
		return form{text, marks == 1 || marks == 3, marks == 2 || marks == 3}
	})
	lines := rapid.SampledFrom([]string{"a 1", "a 2", "b 1", "b 2", "a 12"})
	compiled := map[string]*regexp.Regexp{}
	passes := 0
	seeded.Check(t, "6000", func(t *rapid.T) {
		isUnordered := rapid.Bool().Draw(t, "unordered")
		expected := [2][]form{rapid.SliceOfN(forms, 0, 5).Draw(t, "expected"), rapid.SliceOfN(forms, 0, 1).Draw(t, "expected on stderr")}
		actual := [2][]string{rapid.SliceOfN(lines, 0, 5).Draw(t, "actual"), rapid.SliceOfN(lines, len(expected[1]), len(expected[1])).Draw(t, "stderr")}
		text := "$ x\n"
		if isUnordered {
			text = "#: unordered\n" + text
		}
		for stream, prefix := range []string{"", "2> "} {
			for _, f := range expected[stream] {
				text += f.written(prefix)
			}
		}
		matchesWith := func(value string) bool {
			n := naiveMatcher{value, compiled}
			if isUnordered {
				return n.unordered(expected[0], actual[0], make([]int, 5)) && n.unordered(expected[1], actual[1], make([]int, 1))
			}
			return n.ordered(expected[0], actual[0]) && n.ordered(expected[1], actual[1])
		}
		c := expect.Compare(caseOf(text), notation, expect.Actual{Output: strings.Join(actual[0], "\n"), Stderr: strings.Join(actual[1], "\n")})
		if want := slices.ContainsFunc([]string{"1", "2", "12"}, matchesWith); c.OK() != want {
			t.Fatalf("matched=%t, want %t", c.OK(), want)
		}
		if value, captured := c.Captures["V"]; c.OK() && captured && !matchesWith(value) {
			t.Fatalf("captured %q, with which it does not match", value)
		}
		if c.OK() {
			passes++
		}
		checkOps(t, c)
	})
	if passes < 500 {
		t.Errorf("only %d cases passed", passes)
	}
}

// checkOps checks that the ops of each alignment cover both sides, claim nothing false, and agree with the verdict.
func checkOps(t fataler, c *expect.Comparison) {
	for _, a := range c.Alignments() {
		w, g := 0, 0
		for _, op := range a.Ops {
			if op.Want != w || op.Got != g {
				t.Fatalf("%+v does not follow on from %d, %d in %+v", op, w, g, a.Ops)
			}
			w, g = op.WantEnd, op.GotEnd
			for i := op.Want; i < op.WantEnd; i++ {
				want := &a.Want[i]
				taken := op.GotEnd - op.Got
				if op.Differs() && (want.Optional || want.AnyLines) || op.Kind == expect.Keep && !want.Matches(a.Got.At(op.Got+i-op.Want)) {
					t.Fatalf("%+v is wrong for %+v", op, want)
				}
				for k := op.Got; k < op.GotEnd && op.Kind == expect.Absorb && !want.AnyLines; k++ {
					if !want.Matches(a.Got.At(k)) || taken > 1 && !want.Repeated {
						t.Fatalf("%+v takes too much for %+v", op, want)
					}
				}
				if op.Kind == expect.Absorb && taken == 0 && !want.Optional && !want.AnyLines {
					t.Fatalf("%+v takes nothing for %+v", op, want)
				}
			}
		}
		if w != len(a.Want) || g != a.Got.Len() {
			t.Fatalf("the ops %+v end at %d, %d", a.Ops, w, g)
		}
	}
	if slices.ContainsFunc(c.Alignments(), (*expect.Alignment).Differs) == c.OutputOK {
		t.Fatalf("the alignments disagree with ok=%t", c.OutputOK)
	}
}

func TestPatternsWithinALineAgreeWithARegexp(t *testing.T) {
	notation := expect.NewTranscript(expect.Options{Patterns: []expect.Declaration{{Name: "N", Regexp: "^1+|2$"}, {Name: "W", Regexp: "a|aba"}}})
	seeded.Check(t, "3000", func(t *rapid.T) {
		expected := "x" + seeded.Text([]string{"a", "b", "1", "...", "${N}", "${W}"}, 6).Draw(t, "expected")
		// Long runs use up the steps of the search, and leave the line to an expression.
		actual := "x" + seeded.Text([]string{"a", "b", "1", "2", "aba", strings.Repeat("1", 300)}, 6).Draw(t, "actual")
		source := strings.NewReplacer("...", ".*", "${N}", "(1+|2)", "${W}", "(a|aba)").Replace(expected)
		if want := regexp.MustCompile("^" + source + "$").MatchString(actual); expect.Matches(notation, expected, actual) != want {
			t.Fatalf("want matched=%t", want)
		}
	})
}

func TestBuiltinPatterns(t *testing.T) {
	for name, c := range map[string]struct{ yes, no []string }{
		"UUID": {[]string{"123E4567-E89B-12D3-A456-426614174000"}, []string{"1234", "123e4567-e89b-12d3-a456-42661417400"}},
		"TIMESTAMP": {
			[]string{
				"2024-01-31T09:30:00.123456+01:00", "2024-01-31 09:30:00", "2024-01-31 09:30:00.5 +0100", "2024-01-31T09:30Z", "20240131T093000Z",
				"Wed, 31 Jan 2024 09:30:00 GMT", "Wed, 31 Jan 2024 09:30:00 -0800", "Mon Jan  1 09:30:00 UTC 2024", "Mon Jan  1 09:30:00 AM CET 2024",
				"Mon 01 Jan 2024 09:30:00 AM UTC", "Mon  1 Jan 09:30:00 GMT 2024", "Mon Jan 1 09:30:00 2024 +0000", "Mon Jan  1 09:30:00 +03 2024",
			},
			[]string{"2024-01-31", "09:30:00", "2024-13-01T09:30:00Z", "2024-01-31T25:00:00Z", "2024-01-31 09:30:00 ERROR"},
		},
		"DATE":     {nil, []string{"2024-1-31", "2024-00-10", "1234-56-78"}},
		"TIME":     {[]string{"9:30", "23:59:60.25"}, []string{"24:00:00", "12:60", "12"}},
		"DURATION": {[]string{"3ms", "1.2 s", "0.00s", "12µs", "2h3m4.5s", "5 seconds"}, []string{"3", "ms", "3 m", "3 items", "3MB"}},
		"HASH":     {[]string{"1234567", strings.Repeat("aB", 32)}, []string{"abcdef", "123456g"}},
	} {
		notation := expect.NewTranscript(expect.Options{Patterns: []expect.Declaration{{Name: name}}})
		i := slices.IndexFunc(parser.BuiltinPatterns, func(p parser.BuiltinPattern) bool { return p.Name == name })
		for _, text := range slices.Concat(c.yes, c.no, []string{parser.BuiltinPatterns[i].Example}) {
			if want := !slices.Contains(c.no, text); expect.Matches(notation, "$"+name, text) != want {
				t.Errorf("%s on %q: want matched=%t", name, text, want)
			}
		}
	}
}

func TestCaptures(t *testing.T) {
	notation := expect.NewTranscript(expect.Options{Vars: []expect.Declaration{{Name: "A", Regexp: `\d+`}, {Name: "B", Regexp: `\d+`}, {Name: "PLAIN"}}})
	type values = map[string]string
	for _, c := range []struct {
		expected, output string
		before, captures values
		ok               bool
	}{
		{"...$A", "id 123", nil, values{"A": "123"}, true},
		{"$A-$B\n$B $A", "1-2\n2 1", nil, values{"A": "1", "B": "2"}, true},
		{"v$A (re)", "v12", nil, values{"A": "12"}, true},
		{"$A $A", "1 2", nil, nil, false},
		{"...$A\n...$A", "x 123\nx 45", nil, values{"A": "123"}, false},
		{"...$A...\n...$A...", "x 123\nx 145", nil, values{"A": "123"}, false},
		{"$A\n... $A ...", "12\na 5 12 b", nil, values{"A": "12"}, true},
		{"...\nup $A\n...\ndown $A\n...", "up 1\nup 2\nup 3\ndown 2\nend", nil, values{"A": "2"}, true},
		{"#: optional\nid $A\n...", "id 7\nrest", nil, values{"A": "7"}, true},
		{"...\n#: optional\nid $A\nend", "first\nid 7\nend", nil, values{"A": "7"}, true},
		{"#: optional\nid $A\nend", "end", nil, nil, true},
		{"id $A\nright", "id 7\nwrong", nil, values{"A": "7"}, false},
		{"id $A", "ID 7", nil, nil, false},
		{"$A", "7", values{"A": ""}, values{"A": "7"}, true},
		{"$A", "7", values{"A": "8"}, nil, false},
		{"$A", "a.*", values{"A": "a.*"}, nil, true},
		{"$A (re)", "abc", values{"A": "a.*"}, nil, false},
		{"<$PLAIN>", "<>", values{"PLAIN": ""}, nil, true},
		{"<$PLAIN>", "<>", nil, nil, false},
		{"$PLAIN", "$PLAIN", nil, nil, false},
	} {
		got := expect.Compare(caseOf("$ x\n"+c.expected), notation, expect.Actual{Output: c.output, Variables: c.before})
		if got.OK() != c.ok || !maps.Equal(got.Captures, c.captures) {
			t.Errorf("%q on %q: ok=%t with %v, want %t with %v", c.expected, c.output, got.OK(), got.Captures, c.ok, c.captures)
		}
	}
}

func TestAnUnorderedBlankLineMayComeLast(t *testing.T) {
	for output, ok := range map[string]bool{"\nb\na\n": true, "b\na\n\n": true, "b\n\na\n\n\n": true, "b\na\n": false} {
		if c := expect.Compare(caseOf("#: unordered\n$ x\na\n\nb\n"), notation, expect.Actual{Output: output}); c.OK() != ok {
			t.Errorf("%q: ok=%t", output, c.OK())
		}
	}
}

// Each of these would take minutes if it took quadratic or exponential time.
func TestHardCasesFinish(t *testing.T) {
	const size = 20000
	var options expect.Options
	var names string
	for i := range 30 {
		options.Vars = append(options.Vars, expect.Declaration{Name: fmt.Sprint("V", i), Regexp: `\d+`})
		names += fmt.Sprintf("...\n$V%d\n...\n$V%[1]d\n", i)
	}
	numbered := func(format string, count int, order func(int) int) string {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, format, order(i))
		}
		return text.String()
	}
	up := func(i int) int { return i }
	down := func(i int) int { return size - 1 - i }
	for name, c := range map[string]struct {
		text, output string
		ok           bool
	}{
		"unordered wildcards": {"#: unordered\n$ x\n" + numbered("... job %d took ...\n", size, up), numbered("the job %d took 1s\n", size, down), true},
		"unordered changes":   {"#: unordered\n$ x\n" + numbered("job %d took ...\n", size, up), numbered("job %d needed 1s\n", size, down), false},
		"two loose forms":     {"#: unordered\n$ x\n" + strings.Repeat("a...\n", size) + strings.Repeat("...b\n", size), numbered("a%db\n", size, up) + numbered("a%d\n", size, up), true},
		"optional lines":      {"$ x\n" + numbered("#: optional\n%d\n", size, up) + "end\n", numbered("%d\n", size, up) + "other\n", false},
		"repeated lines":      {"$ x\n" + strings.Repeat("#: repeated\na\n", 50) + "end\n", strings.Repeat("a\n", size), false},
		"many captures":       {"$ x\n" + names + "...\n", numbered("%d\n", 29, up) + numbered("%d\n", 40, up), false},
	} {
		got := expect.Compare(caseOf(c.text), expect.NewTranscript(options), expect.Actual{Output: c.output})
		if got.OK() != c.ok {
			t.Errorf("%s: ok=%t", name, got.OK())
		}
		checkOps(t, got)
	}
}

func TestMatched(t *testing.T) {
	notation := expect.NewTranscript(expect.Options{
		Stderr: true, Values: map[string]string{"PORT": "80"}, Patterns: []expect.Declaration{{Name: "TIME"}}, Vars: []expect.Declaration{{Name: "ID", Regexp: `\d+`}},
	})
	text := "$ x\n2> $ID at $TIME: ...\n...\n#: repeated\n:$PORT t...\nlost\n"
	c := expect.Compare(caseOf(text), notation, expect.Actual{Output: "a\nb\n:80 t1\n:80 t2\n", Stderr: "7 at 10:30: up"})
	for at, want := range map[[2]int]string{{0, 3}: "7", {0, 10}: "10:30", {0, 17}: "up", {2, 1}: "80|80", {2, 8}: "1|2", {1, 0}: "a|b"} {
		if texts, ok := c.Matched(at[0], at[1]); !ok || strings.Join(texts, "|") != want {
			t.Errorf("line and column %v matched %q, want %q", at, texts, want)
		}
	}
	if texts, ok := c.Matched(3, 0); ok {
		t.Errorf("a missing line matched %q", texts)
	}
}

func TestDialogue(t *testing.T) {
	notation := expect.NewTranscript(expect.Options{
		Terminal: true, Values: map[string]string{"PORT": "80"}, Vars: []expect.Declaration{{Name: "ID", Regexp: `\d+`}, {Name: "WHO"}},
	})
	text := "$ x\nid $ID\nName: (type ${WHO}s :$PORT \\$PORT $ID (a))\n\\$ (press Up \"a\")\ndelete $ID?\n\n(type )\nend\n"
	d := expect.Dialogue(caseOf(text), notation, map[string]string{"WHO": "Ada"})
	up, _ := keys.Press(`Up "a"`)
	want := []keys.Input{keys.Type("Adas :80 $PORT $ID (a)"), up, keys.Type("")}
	if !slices.EqualFunc(d.Inputs, want, func(a, b keys.Input) bool { return slices.Equal(a.Keys, b.Keys) }) {
		t.Errorf("the inputs are %q", d.Inputs)
	}
	for _, c := range []struct {
		index int
		frame string
		ok    bool
	}{
		{0, "id 1\n", false}, {0, "id 1\nName:\n", true}, {0, "id 12\nName:\n", true}, {1, "", false}, {1, "$\n", true}, {2, "delete 1?\n", false}, {2, "delete 12?\n", true},
	} {
		if d.Expects(c.index, c.frame) != c.ok {
			t.Errorf("frame %d as %q: want expected=%t", c.index, c.frame, c.ok)
		}
		if c.frame == "id 12\nName:\n" && !slices.Equal(d.Answer(0, c.frame).Keys, keys.Type("Adas :80 $PORT 12 (a)").Keys) {
			t.Error("what the frame captured is not typed")
		}
	}
	recording := expect.Dialogue(caseOf("$ x\n(type $ID)\n"), notation, nil)
	if !slices.Equal(recording.Answer(0, "Repeat 34:\n").Keys, keys.Type("34").Keys) {
		t.Error("what an update would capture is not typed")
	}
}
