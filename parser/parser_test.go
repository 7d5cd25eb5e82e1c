package parser_test

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"shout/internal/seeded"
	"shout/parser"
	"shout/parser/shellscan"
)

func drawOptions(t *rapid.T) parser.Options {
	return optionsOf(rapid.Uint8().Draw(t, "options"))
}

func optionsOf(mode uint8) parser.Options {
	all := []parser.Options{{}, {IsSetup: true}, {Syntax: parser.Cram{Indent: "  "}}}
	options := all[int(mode/4)%len(all)]
	options.Flavor = shellscan.Flavor(mode % 4)
	return options
}

// meaning is all that a tree says, apart from where runs of lines are cut.
func meaning(f *parser.File) []string {
	var all []string
	for i, b := range f.Blocks(0) {
		for n, line := range b.Lines() {
			starts := n == 0 && (b.Kind == parser.Command || b.Kind == parser.Setting)
			all = append(all, fmt.Sprintln(f.LineOf(b)+n, b.Kind, starts, b.Continues, b.Foreign, line, f.ContentAt(f.LineOf(b)+n)))
		}
		if b.Kind == parser.Command {
			c := f.Case(i)
			all = append(all, fmt.Sprintln(c.Line, c.Body, c.Code, c.Status, c.StatusLine, c.Marks, c.Forbidden))
		}
	}
	for _, p := range f.Problems() {
		all = append(all, fmt.Sprintln(p.Range, p.Code, p.Message, p.Fix))
	}
	slices.Sort(all)
	return append(all, fmt.Sprint(f.Sections(), f.End(), f.Size()))
}

type fataler interface{ Fatalf(string, ...any) }

func checkParse(t fataler, text string, options parser.Options) {
	f := parser.Parse(text, options)
	if f.String() != text {
		t.Fatalf("printed %q", f.String())
	}
	lines := strings.Split(text, "\n")
	for _, p := range f.Problems() {
		for _, pos := range []parser.Pos{p.Range.Start, p.Range.End} {
			if pos.Line >= len(lines) || pos.Col > len(lines[pos.Line]) || p.Range.End.Before(p.Range.Start) {
				t.Fatalf("%s: the range %v is not in the text", p.Code, p.Range)
			}
		}
	}
	for _, b := range f.Blocks(0) {
		var parts []parser.Fragment
		if b.Kind == parser.Command {
			parts = slices.Collect(b.CodeLines())
		} else if d, _ := b.Directive(); b.Kind == parser.Setting {
			parts = d.ValueLines
		}
		for _, part := range parts {
			// In Markdown, part of a tab may be margin and the rest spaces.
			if line := lines[f.LineOf(b)+part.Line]; !strings.HasPrefix(line[part.Col:], part.Text) && (b.Text() == b.Source || !strings.Contains(line, "\t")) {
				t.Fatalf("%q is not at %v of %q", part.Text, part.Pos, b.Source)
			}
		}
	}
}

func TestPrintingGivesTheBytesBack(t *testing.T) {
	seeded.Check(t, "1000", func(t *rapid.T) {
		text := seeded.Text(append([]string{"\xff", "\x00", "\r"}, seeded.Syntax...), 40).Draw(t, "text")
		checkParse(t, text, drawOptions(t))
	})
}

func FuzzParse(f *testing.F) {
	f.Add(strings.Join(seeded.Syntax, ""), uint8(0))
	f.Fuzz(func(t *testing.T, text string, mode uint8) {
		checkParse(t, text, optionsOf(mode))
	})
}

// posOf returns the position of an offset, and the offset moved out of any CRLF.
func posOf(text string, offset int) (parser.Pos, int) {
	if offset > 0 && strings.HasPrefix(text[offset-1:], "\r\n") {
		offset--
	}
	return parser.Pos{Line: strings.Count(text[:offset], "\n"), Col: offset - strings.LastIndexByte(text[:offset], '\n') - 1}, offset
}

func editsEqualAFreshParse(t *rapid.T) {
	checkEdits(t, seeded.Text(seeded.Syntax, 40).Draw(t, "text"), seeded.Syntax, drawOptions(t))
}

func checkEdits(t *rapid.T, text string, fragments []string, options parser.Options) {
	f := parser.Parse(text, options)
	live := map[*parser.Block]bool{}
	for _, b := range f.Blocks(0) {
		live[b] = true
	}
	for range rapid.IntRange(1, 12).Draw(t, "edits") {
		start, from := posOf(text, rapid.IntRange(0, len(text)).Draw(t, "from"))
		end, to := posOf(text, min(len(text), from+rapid.SampledFrom([]int{0, 0, 1, 2, 9, 60}).Draw(t, "length")))
		typed := seeded.Text(fragments, 3).Draw(t, "typed")
		clone, before := f.Clone(), meaning(f)
		text = text[:from] + typed + text[to:]

		change := f.Apply(parser.Edit{Range: parser.Range{Start: start, End: end}, Text: typed})
		if f.String() != text {
			t.Fatalf("the text is %q, want %q", f.String(), text)
		}
		if got, want := meaning(f), meaning(parser.Parse(text, options)); !reflect.DeepEqual(got, want) {
			t.Fatalf("for %q the tree is\n%v, want\n%v", text, got, want)
		}
		if !reflect.DeepEqual(meaning(clone), before) {
			t.Fatalf("the edit changed a clone to %v", meaning(clone))
		}
		for _, b := range change.Removed {
			delete(live, b)
		}
		for _, b := range change.Added {
			live[b] = true
		}
		for _, b := range f.Blocks(0) {
			if !live[b] || len(live) != f.Len() {
				t.Fatalf("the change does not account for %q", b.Source)
			}
		}
	}
}

func TestEditsEqualAFreshParse(t *testing.T) { seeded.Check(t, "400", editsEqualAFreshParse) }

func TestEditsOfLongOutputEqualAFreshParse(t *testing.T) {
	seeded.Check(t, "20", func(t *rapid.T) {
		text := "$ a\n"
		for range 3 {
			text += strings.Repeat(rapid.SampledFrom([]string{"a\n", "\n", "abcdefg\r\n"}).Draw(t, "line"), rapid.IntRange(0, 600).Draw(t, "lines"))
			text += seeded.Text(seeded.Syntax, 2).Draw(t, "between")
		}
		checkParse(t, text, parser.Options{})
		checkEdits(t, text, seeded.Syntax, parser.Options{})
	})
}

func BenchmarkLongOutput(b *testing.B) {
	text := "$ a\n" + strings.Repeat("123456\n", 500_000)
	for b.Loop() {
		parser.Parse(text, parser.Options{})
	}
}

func FuzzEdits(f *testing.F) { seeded.Fuzz(f, editsEqualAFreshParse) }

func TestAnEditReachesNoFurtherThanItMust(t *testing.T) {
	commands := strings.Repeat("$ echo a\na\n", 1000)
	for name, c := range map[string]struct {
		text     string
		edit     parser.Edit
		replaced int // lines
	}{
		"typing in a command":       {commands, parser.Edit{Range: parser.Span(1000, 7, 7), Text: "b"}, 1},
		"a new line of output":      {commands, parser.Edit{Range: parser.Span(1001, 1, 1), Text: "\nb"}, 1},
		"deleting a prompt":         {commands, parser.Edit{Range: parser.Span(1000, 0, 1)}, 1},
		"deleting the first prompt": {commands, parser.Edit{Range: parser.Span(0, 0, 1)}, 3},
		"opening a quote":           {"$ echo \n> a\n> b\nc\n" + commands, parser.Edit{Range: parser.Span(0, 7, 7), Text: "'"}, 4},
		"opening a heredoc":         {commands, parser.Edit{Range: parser.Span(1000, 7, 7), Text: "<<"}, 1},
		"typing in long output":     {"$ seq\n" + strings.Repeat("1\n", 9600), parser.Edit{Range: parser.Span(5000, 0, 0), Text: "2"}, 512},
	} {
		lines := 0
		for _, b := range parser.Parse(c.text, parser.Options{}).Apply(c.edit).Removed {
			lines += b.Height()
		}
		if lines != c.replaced {
			t.Errorf("%s replaced %d lines, want %d", name, lines, c.replaced)
		}
	}
}

// The editors' grammars are tested against the same files.
func TestGrammarSamples(t *testing.T) {
	for _, name := range []string{"sample", "features", "tty"} {
		text, err := os.ReadFile("../testdata/grammar/" + name + ".shout")
		want, err2 := os.ReadFile("../testdata/grammar/" + name + ".kinds")
		if err != nil || err2 != nil {
			t.Fatal(err, err2)
		}
		if got := kinds(string(text)); got != string(want) {
			t.Errorf("the kinds of %s are\n%s", name, got)
		}
	}
}

// kinds names the kind of each line.
func kinds(text string) string {
	f := parser.Parse(text, parser.Options{})
	var notations parser.Notations
	for b := range f.Header() {
		notations.Stderr = notations.Stderr || strings.HasPrefix(b.Source, "@stderr")
		notations.Terminal = notations.Terminal || strings.HasPrefix(b.Source, "@tty")
	}
	names := map[parser.Kind]string{
		parser.Comment: "comment", parser.Marker: "mark", parser.Heading: "heading", parser.Setting: "directive",
		parser.Command: "command", parser.Output: "output",
	}
	var got strings.Builder
	for _, b := range f.Blocks(0) {
		for n, line := range b.Lines() {
			kind := names[b.Kind]
			switch _, isStatus := f.StatusAt(f.LineOf(b) + n); {
			case line == "":
				kind = "blank"
			case isStatus:
				kind = "status"
			case n > 0 && line[0] == '#':
				kind = "comment"
			case n > 0 && b.Kind == parser.Command:
				kind = "continuation"
			case b.Kind == parser.Output && notations.Split(line).Stderr:
				kind = "stderr"
			case b.Kind == parser.Output && notations.Split(line).Input != "":
				kind = "input"
			}
			got.WriteString(kind + "\n")
		}
	}
	return got.String()
}
