package plan_test

import (
	"encoding/xml"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"shout/expect"
	"shout/expect/update"
	"shout/internal/seeded"
	"shout/internal/testenv"
	"shout/parser"
	"shout/project/plan"
)

// container is what starts the first line of something within lists and quotes, and what starts the others.
type container struct{ first, rest string }

var containers = []container{
	{"", ""},
	{"", ""},
	{"  ", "  "},
	{"> ", "> "},
	{">", ">"},
	{"- ", "  "},
	{"10. ", "    "},
	{"-\t", "\t"},
	{"> 1. ", ">    "},
	{"- > ", "  > "},
	{">- ", ">   "},
	{">\t", ">\t"},
	{"- item\n\n\t", "\t"},
}

var awkwardOutput = []string{
	"\n", "\n", "\n", "a", "b", " ", "    ", "\t", "\r", "\x00", "\xff", "\x1b[0m", "é", "\\", "...", "$ ", "> ", ">", "- ", "#", "[1]",
	"```", "```", "`", "~~~", "~", "-->", "--!>", "--", "<!-- shout ignore -->", "\n```\n", "\n~~~~\n", "\n ```` \n",
}

func drawDocument(t *rapid.T) string {
	text := "<!-- shout -->\n"
	for range rapid.IntRange(1, 3).Draw(t, "blocks") {
		ends := rapid.SampledFrom([][2]string{
			{"```console\n", "\n```"}, {"~~~ shout\n", "\n~~~~"}, {"````shell-session\n", "\n````"}, {"<!-- shout\n", "\n-->"}, {"<!-- shout ", " -->"},
		}).Draw(t, "ends")
		body := "$ x" + seeded.Text([]string{"\na", "\nold", "\n...", "\n# why", "\n[1]", "\n$ x", "\n\nb"}, 4).Draw(t, "body")
		c := rapid.SampledFrom(containers).Draw(t, "container")
		text += "\nSome *prose*.\n\n" + c.first + strings.ReplaceAll(ends[0]+body+ends[1], "\n", "\n"+c.rest) + "\n"
	}
	text += rapid.SampledFrom([]string{"", "\n# The end\n", "\n> ```console\n> $ x\n```\ncode\n```\n", "\n```console\n$ x\nold\n"}).Draw(t, "end")
	if rapid.Bool().Draw(t, "no final newline") {
		text = strings.TrimSuffix(text, "\n")
	}
	if rapid.Bool().Draw(t, "CRLF") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

// updateAll returns a document in which each command expects its actual, and whether all did already.
func updateAll(t *rapid.T, text string, actuals []expect.Actual) (updated string, passed bool) {
	file := plan.FormatOf("a.md").Parse(text, "/")
	if problems := plan.Errors(file.Problems()); len(problems) > 0 {
		t.Fatalf("%q has the error %+v", text, problems[0])
	}
	var commands []*update.Command
	passed = true
	for i, b := range file.Blocks(0) {
		if b.Kind == parser.Command {
			c := expect.Compare(new(file.Case(i)), expect.NewTranscript(expect.Options{}), actuals[len(commands)%len(actuals)])
			commands = append(commands, &update.Command{Runs: []*expect.Comparison{c}})
			passed = passed && c.OK()
		}
	}
	edits, outcomes := update.Edits(file, commands)
	for _, outcome := range outcomes {
		if outcome.Refusal != nil {
			t.Fatalf("%q: %v", text, outcome.Refusal)
		}
	}
	return parser.ApplyEdits(text, edits), passed
}

// outsideExpectations is the words of a document that an update must keep, with fences cut to three characters.
func outsideExpectations(text string) []string {
	var kept strings.Builder
	for _, b := range plan.FormatOf("a.md").Parse(text, "/").Blocks(0) {
		if b.Kind != parser.Output {
			kept.WriteString(b.Source)
		}
	}
	// A comment's closing moves to a line of its own, with a margin, if output comes before it.
	words := strings.Fields(regexp.MustCompile("(```|~~~)[`~]*|-->|>").ReplaceAllString(kept.String(), " $1 "))
	return words
}

type node struct {
	XMLName  xml.Name
	Info     string `xml:"info,attr"`
	Text     string `xml:",chardata"`
	Children []node `xml:",any"`
}

// structure returns the reference parser's tree of a document, and the text of its fenced transcripts.
func structure(t *rapid.T, cmark, text string) (shape, fenced string) {
	cmd := exec.Command(cmark, "--to", "xml", "--unsafe")
	cmd.Stdin = strings.NewReader(text)
	out, err := cmd.Output()
	var root node
	if err == nil {
		err = xml.Unmarshal(out, &root)
	}
	if err != nil {
		t.Fatalf("%v in %s", err, out)
	}
	var walk func(node)
	walk = func(n node) {
		shape += "(" + n.XMLName.Local + " " + n.Info
		if n.Info != "" {
			fenced += n.Text
		} else if n.XMLName.Local != "html_block" {
			shape += strings.TrimSpace(n.Text)
		} else if endings := regexp.MustCompile("--!?>").FindAllString(n.Text, -1); len(endings) != 1 {
			shape += " closed wrongly"
		}
		for _, child := range n.Children {
			walk(child)
		}
		shape += ")"
	}
	walk(root)
	return shape, fenced
}

// fencedText is the text of the fenced transcripts, as shout reads it.
func fencedText(text string) string {
	var fenced strings.Builder
	file := plan.FormatOf("a.md").Parse(text, "/")
	for i, b := range file.Blocks(0) {
		if !b.Foreign && file.Case(file.CommandAt(i)).Forbidden == nil {
			fenced.WriteString(b.Text())
		}
	}
	return fenced.String()
}

func markdownRoundTrip(cmark string) func(*rapid.T) {
	return func(t *rapid.T) {
		before := drawDocument(t)
		actuals := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) expect.Actual {
			return expect.Actual{Output: seeded.Text(awkwardOutput, 10).Draw(t, "output"), Status: rapid.IntRange(0, 1).Draw(t, "status")}
		}), 1, 3).Draw(t, "actuals")
		after, _ := updateAll(t, before, actuals)
		if again, passed := updateAll(t, after, actuals); !passed || again != after {
			t.Fatalf("%q became %q, which fails or changes again", before, after)
		}
		if !slices.Equal(outsideExpectations(before), outsideExpectations(after)) {
			t.Fatalf("%q became %q, which differs outside its expectations", before, after)
		}
		if crlf := strings.Contains(before, "\r\n"); crlf && strings.Count(after, "\n") != strings.Count(after, "\r\n") {
			t.Fatalf("%q has mixed line ends", after)
		}
		oldShape, _ := structure(t, cmark, before)
		shape, fenced := structure(t, cmark, after)
		if shape != oldShape {
			t.Fatalf("%q is\n%s\nand became %q, which is\n%s", before, oldShape, after, shape)
		}
		// cmark counts a fence's indentation in bytes, where CommonMark counts the columns of a tab that is partly margin.
		splitsATab := strings.Contains(before, ">\t") || strings.Contains(before, "- item")
		if !splitsATab && fenced != fencedText(after) {
			t.Fatalf("in %q, a reader sees %q and shout %q", after, fenced, fencedText(after))
		}
	}
}

func TestUpdatingMarkdown(t *testing.T) {
	seeded.Check(t, "400", markdownRoundTrip(testenv.Need(t, "cmark")))
}

func FuzzUpdatingMarkdown(f *testing.F) { seeded.Fuzz(f, markdownRoundTrip(testenv.Need(f, "cmark"))) }
