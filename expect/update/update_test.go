package update_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"shout/expect"
	"shout/expect/update"
	"shout/internal/seeded"
	"shout/parser"
	"shout/parser/shellscan"
	"shout/project/plan"
)

var awkward = []string{
	"\n", "\n", "\n", "a", "b", " ", "\t", "\r", "\x00", "\xff", "\x1b[0m", "\u00a0", "\ufeff", "é", "\\", ".", "...", "$", "$ ", "> ", ">", "#", "## a",
	"[1]", "[*]", "[0]", " (re)", " (esc)", " (glob)", " (no-eol)", "*", "@env A=1", "$PORT", ":5400", "/p", "$SHOUT_PROJECT_DIR", `\x41`, `\n`,
}

var transcript = expect.NewTranscript(expect.Options{
	Values: map[string]string{"PORT": "5400", "SHOUT_PROJECT_DIR": "/p"}, Directories: []string{"SHOUT_PROJECT_DIR"}, Port: "PORT",
})

type fataler interface{ Fatalf(string, ...any) }

type run struct {
	options  parser.Options
	notation expect.Notation
	output   string
	status   int
}

// judge compares the first command of a text with the run.
func (r run) judge(t fataler, text string) (*expect.Comparison, *parser.File) {
	f := parser.Parse(text, r.options)
	if problems := plan.Errors(f.Problems()); len(problems) > 0 {
		t.Fatalf("%q has the error %+v", text, problems[0])
	}
	c := f.Case(0)
	return expect.Compare(&c, r.notation, expect.Actual{Output: r.output, Status: r.status}), f
}

func (r run) update(t fataler, text string) string {
	c, f := r.judge(t, text)
	edits, outcomes := update.Edits(f, []*update.Command{{Runs: []*expect.Comparison{c}}})
	if err := outcomes[0].Refusal; err != nil && len(c.Mistakes()) == 0 {
		t.Fatalf("%q is refused for %q: %v", text, r.output, err)
	}
	return parser.ApplyEdits(text, edits)
}

// skeleton is what an update must never change: the commands, comments and prose.
func skeleton(f *parser.File) (lines []string) {
	for _, b := range f.Blocks(0) {
		for _, line := range b.Lines() {
			if b.Kind != parser.Output && line != "" {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

func (r run) checkRoundTrip(t fataler, before string) (after string) {
	_, old := r.judge(t, before)
	after = r.update(t, before)
	c, f := r.judge(t, after)
	switch {
	case !c.OK() && (len(c.Mistakes()) == 0 || after != before):
		t.Fatalf("%q became %q, which fails", before, after)
	case r.update(t, after) != after:
		t.Fatalf("a second update changed %q", after)
	case !slices.Equal(skeleton(old), skeleton(f)):
		t.Fatalf("%q became %q, with other commands or comments", before, after)
	}
	return after
}

func roundTrip(t *rapid.T) {
	r := run{notation: transcript, output: seeded.Text(awkward, 14).Draw(t, "output"), status: rapid.SampledFrom([]int{0, 0, 1, 127}).Draw(t, "status")}
	r.options.Flavor = rapid.SampledFrom([]shellscan.Flavor{shellscan.POSIX, shellscan.PowerShell}).Draw(t, "flavor")
	command, ending := rapid.SampledFrom([]string{"$ x", "$ x |"}).Draw(t, "command"), rapid.SampledFrom([]string{"", "\n", "\r\n", "\n\n# next\n$ y\nz\n"}).Draw(t, "ending")
	old := []string{"\n", "\na", "\nb", "\n...", "\na...", "\n ", "\n# c", "\n[1]", "\n[*]", "\n[0]", "\na\n> ", "\n[ab] (re)", "\n\\#", "\r\n"}
	if rapid.Bool().Draw(t, "cram") {
		r.options.Syntax, r.notation, command = parser.Cram{Indent: "  "}, expect.Cram{Indent: "  "}, "  "+command
		old = []string{"\n", "\n  a", "\n  b", "\n  * (glob)", "\n  ", "\nprose", "\n  [1]", "\n  [ab] (re)", "\n  a (no-eol)"}
	}
	r.checkRoundTrip(t, command+seeded.Text(old, 7).Draw(t, "old")+ending)

	// Written from nothing, the expectation is exact.
	fresh, other := r.checkRoundTrip(t, command+ending), r
	at := rapid.IntRange(0, len(r.output)).Draw(t, "at")
	other.output = r.output[:at] + rapid.SampledFrom(awkward).Draw(t, "change") + r.output[min(len(r.output), at+rapid.IntRange(0, 2).Draw(t, "cut")):]
	same := strings.TrimRight(other.output, "\n") == strings.TrimRight(r.output, "\n")
	if c, _ := other.judge(t, fresh); c.OK() && !same && r.options.Syntax == nil {
		t.Fatalf("%q also passes for %q", fresh, other.output)
	}
	other.output, other.status = r.output, r.status+1
	if c, _ := other.judge(t, fresh); c.OK() {
		t.Fatalf("%q also passes for status %d", fresh, other.status)
	}
}

func TestRoundTrip(t *testing.T) { seeded.Check(t, "2000", roundTrip) }

func FuzzRoundTrip(f *testing.F) { seeded.Fuzz(f, roundTrip) }

func FuzzBytes(f *testing.F) {
	f.Add(strings.Join(awkward, ""), "a\n...\n[1]\n", uint8(0))
	f.Fuzz(func(t *testing.T, output, old string, status uint8) {
		r := run{notation: transcript, output: output, status: int(status)}
		if before := "$ x\n" + old; len(plan.Errors(parser.Parse(before, r.options).Problems())) == 0 {
			r.checkRoundTrip(t, before)
		}
	})
}
