package expect_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"shout/expect"
	"shout/internal/seeded"
	"shout/parser"
)

var notation = expect.NewTranscript(expect.Options{Values: map[string]string{"PORT": "5400"}, Port: "PORT"})

func compare(expected, actual []string) *expect.Comparison {
	c := parser.Parse("$ x\n"+strings.Join(expected, "\n"), parser.Options{}).Case(0)
	return expect.Compare(&c, notation, expect.Actual{Output: strings.Join(actual, "\n")})
}

// naiveLine and naive say what matching means, by other means and with no care for time.
func naiveLine(expected, actual string) bool {
	pattern, isRegexp := strings.CutSuffix(expected, " (re)")
	if !isRegexp {
		pattern = strings.NewReplacer(`\...`, `\.\.\.`, "...", ".*", ".", `\.`, `\`, `\\`).Replace(expected)
	}
	return regexp.MustCompile("^(" + pattern + ")$").MatchString(actual)
}

func naive(expected, actual []string) bool {
	switch {
	case len(expected) == 0:
		return len(actual) == 0
	case expected[0] == "...":
		return naive(expected[1:], actual) || len(actual) > 0 && naive(expected, actual[1:])
	}
	return len(actual) > 0 && naiveLine(expected[0], actual[0]) && naive(expected[1:], actual[1:])
}

type fataler interface{ Fatalf(string, ...any) }

// checkAlignment checks that the ops cover both sides and claim nothing false. It returns the lines kept.
func checkAlignment(t fataler, c *expect.Comparison, same func(expected, actual string) bool) (kept int) {
	a := c.Alignments()[0]
	w, g, differs := 0, 0, false
	for _, op := range a.Ops {
		if op.Want != w || op.Got != g {
			t.Fatalf("%+v does not follow on from %d, %d", op, w, g)
		}
		for ; w < op.WantEnd; w++ {
			if a.Want[w].AnyLines != (op.Kind == expect.Absorb) && a.Want[w].IsSingle() {
				t.Fatalf("%+v covers %q", op, a.Want[w].Text)
			}
			if op.Kind == expect.Keep {
				if kept++; !same(a.Want[w].Text, a.Got.At(g+w-op.Want)) {
					t.Fatalf("%+v keeps %q", op, a.Want[w].Text)
				}
			}
		}
		g, differs = op.GotEnd, differs || op.Differs()
	}
	if w != len(a.Want) || g != a.Got.Len() || differs == c.OutputOK {
		t.Fatalf("the ops %+v end at %d, %d for a result of ok=%t", a.Ops, w, g, c.OutputOK)
	}
	return kept
}

func agreesWithNaive(t *rapid.T) {
	line := func(fragments ...string) *rapid.Generator[string] {
		return seeded.Text(fragments, 3).Filter(func(s string) bool { return s != "" })
	}
	patterns := rapid.OneOf(rapid.SampledFrom([]string{"...", "...", "a", "b", "a|ab (re)", "[ab]* (re)"}), line("a", "b", "...", ".", `\...`))
	expected := rapid.SliceOfN(patterns, 0, 6).Draw(t, "expected")
	actual := rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom([]string{"a", "b"}), line("a", "b", ".", "...")), 0, 7).Draw(t, "actual")
	c := compare(expected, actual)
	if want := naive(expected, actual); c.OutputOK != want {
		t.Fatalf("matched=%t, want %t", c.OutputOK, want)
	}
	checkAlignment(t, c, naiveLine)
}

func TestAgreesWithANaiveMatcher(t *testing.T) { seeded.Check(t, "3000", agreesWithNaive) }

func FuzzMatch(f *testing.F) { seeded.Fuzz(f, agreesWithNaive) }

// Long stretches between wildcards take another path than short ones.
func TestLongStretches(t *testing.T) {
	seeded.Check(t, "300", func(t *rapid.T) {
		actual := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "a", "a", "aa", "b"}), 30, 40).Draw(t, "actual")
		from := rapid.IntRange(0, 20).Draw(t, "from")
		stretch := append([]string(nil), actual[from:from+10]...)
		stretch[rapid.IntRange(0, 9).Draw(t, "changed")] = rapid.SampledFrom([]string{"a", "b"}).Draw(t, "to")
		want := strings.Contains("\n"+strings.Join(actual, "\n")+"\n", "\n"+strings.Join(stretch, "\n")+"\n")
		c := compare(append(append([]string{"..."}, stretch...), "..."), actual)
		if checkAlignment(t, c, naiveLine); c.OutputOK != want {
			t.Fatalf("matched=%t, want %t", c.OutputOK, want)
		}
	})
}

func TestLargeAlignmentsKeepWhatDidNotChange(t *testing.T) {
	const size = 12000
	same := func(expected, actual string) bool { return strings.TrimSuffix(expected, "...") == actual }
	for name, c := range map[string]struct {
		line   func(r *rand.Rand, i int) string
		suffix string
		gaps   bool
	}{
		"unique lines":       {line: func(_ *rand.Rand, i int) string { return fmt.Sprint(i, ";") }},
		"repeated lines":     {line: func(r *rand.Rand, _ int) string { return fmt.Sprint(r.IntN(20), ";") }},
		"a wildcard in each": {line: func(_ *rand.Rand, i int) string { return fmt.Sprint(i, ";") }, suffix: "..."},
		"wildcard lines":     {line: func(_ *rand.Rand, i int) string { return fmt.Sprint(i, ";") }, suffix: "...", gaps: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			var expected, actual []string
			unchanged := 0
			for i := range size {
				if i == size/2 {
					actual = append(actual, slices.Repeat([]string{"a block of new lines"}, 300)...)
				}
				line := c.line(r, i)
				if c.gaps && i%10 == 0 {
					expected, actual = append(expected, "..."), append(actual, "skipped", "too")
				}
				switch expected = append(expected, line+c.suffix); r.IntN(60) {
				case 0:
				case 1:
					actual = append(actual, "changed")
				case 2:
					actual, unchanged = append(actual, line, "new"), unchanged+1
				default:
					actual, unchanged = append(actual, line), unchanged+1
				}
			}
			if kept := checkAlignment(t, compare(expected, actual), same); kept < unchanged*99/100 {
				t.Errorf("kept %d of %d unchanged lines", kept, unchanged)
			}
		})
	}
}

func written(n expect.Notation, line, code string) string {
	return n.Write(n.Recognize(line, code, nil), expect.Target{})
}

func TestWrite(t *testing.T) {
	n := expect.NewTranscript(expect.Options{
		Values:      map[string]string{"SHOUT_DIR": "/t/d", "SHOUT_SOURCE_DIR": "/p/s", "SHOUT_PROJECT_DIR": "/p", "PORT": "5400"},
		Directories: []string{"SHOUT_DIR", "SHOUT_SOURCE_DIR", "SHOUT_PROJECT_DIR"}, Port: "PORT",
	})
	for actual, want := range map[string]string{
		"a\tb \\n $HOME > [1]":               "a\tb \\n $HOME > [1]",
		"/p/s/x /p/sx /p '/t/d'.":            "$SHOUT_SOURCE_DIR/x $SHOUT_PROJECT_DIR/sx $SHOUT_PROJECT_DIR '$SHOUT_DIR'.",
		"/x/p /p2 /p.bak /p-old a/p":         "/x/p /p2 /p.bak /p-old a/p",
		"file:///p/a -I/p in /p.":            "file://$SHOUT_PROJECT_DIR/a -I$SHOUT_PROJECT_DIR in $SHOUT_PROJECT_DIR.",
		"h:5400 p=5400 Port 5400 port: 5400": "h:$PORT p=$PORT Port $PORT port: $PORT",
		"5400 :54000 :5400.1 report 5400":    "5400 :54000 :5400.1 report 5400",
		"$PORT $PORTS ....":                  `\$PORT $PORTS \....`,
		"# a":                                `\# a`,
		"$ a":                                `\$ a`,
		"@env A=1":                           `\@env A=1`,
		`\# a`:                               `\\# a (esc)`,
		"a (re)":                             "a (re) (esc)",
		"a ":                                 `a\x20 (esc)`,
		"\x1b[1m/p\t\\\r\xff\u0085é":         `\e[1m$SHOUT_PROJECT_DIR\t\\\r\xff\xc2\x85é (esc)`,
	} {
		if got := written(n, actual, "cmd"); got != want {
			t.Errorf("%q is written %q, want %q", actual, got, want)
		}
	}
	if got := written(n, "5400", "echo $PORT"); got != "$PORT" {
		t.Errorf("the port of a command that mentions it is written %q", got)
	}
	root := expect.NewTranscript(expect.Options{Values: map[string]string{"SHOUT_PROJECT_DIR": "/", "PORT": "80"}, Directories: []string{"SHOUT_PROJECT_DIR"}})
	if got := written(root, "/ /a :80", "cmd"); got != "/ /a :80" {
		t.Errorf("the root, or a port that the file set, is written %q", got)
	}
}
