package screen

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"shout/internal/seeded"
)

var small = Options{Columns: 10, Rows: 4}

func shown(options Options, writes ...string) string {
	s := New(options)
	defer s.Release()
	for _, output := range writes {
		s.Write([]byte(output))
		s.Replies()
	}
	return s.Frame().Text
}

// cooked is output as the kernel passes it on.
func cooked(output string) string { return strings.ReplaceAll(output, "\n", "\r\n") }

func TestWhatAPersonSees(t *testing.T) {
	for _, c := range []struct{ name, output, want string }{
		{"nothing", "", ""},
		{"no newline", "a", "a\n"},
		{"blanks", "\na  \n\nb\n\n\n", "\na\n\nb\n"},
		{"scrolled off", "1\n2\n3\n4\n5\n6\n", "1\n2\n3\n4\n5\n6\n"},
		{"overwritten", "10%\r100%\rok\x1b[K\nabc\b\bX", "ok\naXc\n"},
		{"redrawn", "a\nb\n\x1b[2Ac\n\x1b[2Kd\n", "c\nd\n"},
		{"tabs", "a\tb\n\t\tc\n", "a       b\n         c\n"},
		{"a full row", "0123456789\nx\n", "0123456789\nx\n"},
		{"a full row, erased to its end", "0123456789\x1b[K\n", "0123456789\n"},
		{"wrapped", "0123456789abc\n", "0123456789abc\n"},
		{"wrapped in blanks", "01234567    abc\n", "01234567    abc\n"},
		{"wrapped after a style", "0123456789\x1b[1ma\n", "0123456789a\n"},
		{"wrapped off the screen", strings.Repeat("abcdefg", 20), strings.Repeat("abcdefg", 20) + "\n"},
		{"wrapped as readline does", "0123456789 \rab", "0123456789ab\n"},
		{"wrapped and erased", "0123456789ab\x1b[A\r\x1b[Kx", "x\nab\n"},
		{"no wrapping", "\x1b[?7l0123456789abc\n", "012345678c\n"},
		{"wide at the edge", "01234567日本語\n", "01234567日本語\n"},
		{"wide over the edge", "012345678日本語\n", "012345678日本語\n"},
		{"half a wide character", "日本\rx", "x 本\n"},
		{"deleted before wide", "ab日本\r\x1b[P", "b日本\n"},
		{"combining", "012345678e\u0301x e\x1b[1m\u0301", "012345678e\u0301x e\u0301\n"},
		{"not UTF-8", "a\xe9\nb\x9bc\xff\n", "a\ufffd\nb\ufffdc\ufffd\n"},
		{"title and link", "\x1b]0;✓ done\a\x1b]8;;file:///a\x1b\\a\x1b]8;;\x1b\\", "a\n"},
		{"colour", "\x1b[1;31ma\x1b(B\x1b[m", "a\n"},
		{"cleared", "a\nb\n\x1b[H\x1b[2Jc", "c\n"},
		{"cleared below the scrollback", "1\n2\n3\n4\n5\x1b[H\x1b[2Jc", "1\nc\n"},
		{"cleared with the scrollback", "1\n2\n3\n4\n5\x1b[H\x1b[2J\x1b[3Jc", "c\n"},
		{"only the scrollback cleared", "1\n2\n3\n4\n5\x1b[3J", "2\n3\n4\n5\n"},
		{"erased above", "ab\ncde\x1b[2G\x1b[1J", "\n  e\n"},
		{"a deleted line", "a\nb\x1b[H\x1b[M", "b\n"},
		{"a status line", "\x1b[4Hstatus\x1b[1;3r1\n2\n3\n4\n5", "1\n2\n3\n4\n5\nstatus\n"},
		{"a heading", "top\x1b[2;99r\x1b[2H1\n2\n3\n4\n5", "top\n3\n4\n5\n"},
		{"saved cursor", "a\x1b[sbc\x1b[uX\x1b7\nd\x1b8Y", "aXY\nd\n"},
		{"insert mode", "ac\b\x1b[4hb\x1b[4l", "abc\n"},
		{"next line", "a\x1bEb", "a\nb\n"},
		{"repeated", "-\x1b[11b─\x1b[b", "------------──\n"},
		{"a count of zero", "ab\x1b[0Dc", "ac\n"},
		{"line drawing", "\x1b(0lqk\x1b(Bq", "┌─┐q\n"},
		{"the alternate screen", "a\n\x1b[?1049h\x1b[2Hb", "\nb\n"},
		{"back from it", "a\n\x1b[?1049h1\n2\n3\n4\n5\n\x1b[?1049lc", "a\nc\n"},
		{"its old code", "a\n\x1b[?47hb\x1b[?47l", "a\n"},
	} {
		output := cooked(c.output)
		if got := shown(small, output); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		var bytes []string
		for i := range len(output) {
			bytes = append(bytes, output[i:i+1])
		}
		if got := shown(small, bytes...); got != c.want {
			t.Errorf("%s, a byte at a time: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestColorHasOneSpelling(t *testing.T) {
	for want, outputs := range map[string][]string{
		"<1;31ma<0m b":                {"<1;31ma<0m b", "<31m<01ma <mb", "<38;5;1;1ma<22;39m b<41m  ", "<32mx\r<0;1;38:5:1ma\x1b(B<m b"},
		"<31ma b<0m":                  {"<31ma b", "<31ma<m <31mb", "<31ma<32m <31mb"},
		"<91ma<0m<32mb<0m":            {"<38;5;9ma<32mb"},
		"<44ma b<0m":                  {"<44ma b"},
		"<44ma<0m <44mb<0m":           {"<44ma<m <44mb"},
		"<4m <0ma":                    {"<4m <24ma"},
		"<38;5;200ma<0m":              {"<38:5:200ma"},
		"<48;2;1;2;3ma<0m":            {"<48;2;1;2;3ma", "<48:2::1:2:3ma"},
		"<31m0123456789ab<0m":         {"<31m0123456789ab"},
		"<31ma<0m\n<31mb<0m\n\nc":     {"<31ma\nb\n\n<mc"},
		"<7m日本<0m語":                   {"<7m日本<27m語"},
		"keyboard modes are no style": {"<>4;1mkeyboard modes are no style"},
	} {
		escape := strings.NewReplacer("<", "\x1b[").Replace
		for _, output := range outputs {
			if got := shown(Options{Columns: 10, Rows: 4, Color: true}, cooked(escape(output))); got != escape(want)+"\n" {
				t.Errorf("%q: got %q, want %q", output, got, want)
			}
		}
	}
}

func TestFrames(t *testing.T) {
	// A step is output, the frame then, and what is typed. A frame ends in "_" if the cursor is on its last line.
	for name, steps := range map[string][][3]string{
		"REPL":                  {{">>> ", ">>>\n_", "1 + 1\r"}, {"1 + 1\n2\n>>> ", "2\n>>>\n_", "\x04"}, {"\n", ""}},
		"password":              {{"Word: ", "Word:\n_", "abc\r"}, {"\nok\n", "ok\n"}},
		"masked":                {{"Word: ", "Word:\n_", "abc\r"}, {"***\n", "Word: ***\n"}},
		"no prompt":             {{"a\n\n", "a\n", "b\r"}, {"b\nb\n", "b\n"}},
		"a blank line follows":  {{"? ", "?\n_", "a\r"}, {"a\n\nb\n", "\nb\n"}},
		"more than the echo":    {{"? ", "?\n_", "y"}, {"yes\n", "? yes\n"}},
		"control keys":          {{"? ", "?\n_", "ab\x7f\x1b[A\x03"}, {"ab\b \b^[[A^C", ""}},
		"typed in the middle":   {{"[ab]\b\b", "[ab]\n_", "b"}, {"bb]", ""}},
		"a long answer":         {{"1\n2\n3\n? ", "1\n2\n3\n?\n_", strings.Repeat("x", 99) + "\r"}, {strings.Repeat("x", 99) + "\nok", "ok\n_"}},
		"a prompt of many rows": {{strings.Repeat("p", 55), strings.Repeat("p", 55) + "\n_", "a\r"}, {"a\nok\n", "ok\n"}},
		"menu":                  {{"Pick\n> a\n  b\n", "Pick\n> a\n  b\n", "\x1b[B"}, {"\x1b[2A  a\n> b\n", "  a\n> b\n"}},
		"menu at the cursor":    {{"> a\n  b\n  c", "> a\n  b\n  c\n_", "j"}, {"\x1b[2A\r  a\n> b\n  c", "  a\n> b\n  c\n_"}},
		"filtered list":         {{"ab\n? ", "ab\n?\n_", "c"}, {"\x1b[Hcd\n? c", "cd\n"}},
		"full screen":           {{"a\n\x1b[?1049hb\nc", "b\nc\n_", "j"}, {"\x1b[2Hd\x1b[H", "b\nd\n", "q"}, {"\x1b[?1049le\n", "a\ne\n"}},
		"a prompt, then full":   {{"? ", "?\n_", "y\r"}, {"y\n\x1b[?1049hb", "b\n_", "q"}, {"\x1b[?1049le\n", "e\n"}},
	} {
		s := New(small)
		for i, step := range steps {
			s.Write([]byte(cooked(step[0])))
			frame := s.Frame()
			if frame.Prompted {
				frame.Text += "_"
			}
			if frame.Text != step[1] {
				t.Errorf("%s, frame %d: got %q, want %q", name, i, frame.Text, step[1])
			}
			s.Cut()
			s.Typed(step[2])
		}
		s.Release()
	}
}

func TestQueries(t *testing.T) {
	for query, want := range map[string]string{
		"ab\r\nc\x1b[6n":  "\x1b[2;2R",
		"\x1b[5n\x1b[18t": "\x1b[0n\x1b[8;4;10t",
		"\x1b[c":          "\x1b[?62;1;6;22c",
		"\x1b[>c":         "\x1b[>1;10;0c",
		"\x1b[?2026$p":    "\x1b[?2026;0$y",
		"\x1b]11;?\x1b\\": "\x1b]11;rgb:0000/0000/0000\a",
		"\x1b[?u\x1b[9n":  "",
	} {
		s := New(small)
		s.Write([]byte(query))
		if got := string(s.Replies()); got != want {
			t.Errorf("%q: got %q, want %q", query, got, want)
		}
		s.Release()
	}
}

var (
	plainFragments = []string{"\r\n", "\r\n", "\r\n", "a\r\nb\r\nc\r\n", "a", "bcdefg", " ", "\t", "日", "e\u0301", "\xff", "\x1b[31m", "\x1b[44m", "\x1b[m", "\x1b[K"}
	otherFragments = []string{
		"\r", "\n", "\b", "x\x1b[m\u0301", "\x1b", "\x1b[", "\x1b]", "\a", "9", ";", "\x1b[A", "\x1b[H", "\x1b[2J", "\x1b[3J", "\x1b[1J", "\x1b[9999P", "\x1b[3@", "\x1b[L", "\x1b[M",
		"\x1b[2;99r", "\x1b[r", "\x1b[?69h", "\x1b[2;99s", "\x1b[?6h", "\x1b[?7l", "\x1b[4h", "\x1b[?1049h", "\x1b[?1049l", "\x1b[?2048h", "\x1b[6n", "\x1b[30b",
		"\x1b[S", "\x1b[T", "\x1bM", "\x1bc", "\x1b7", "\x1b8", "\x1b(0", "\x1b[3g", "\x1b[9999X", "\x1b[1K",
	}
)

// Written a line at a time, no line skips the emulator.
func skippingChangesNothing(t *rapid.T) {
	options := Options{Columns: rapid.SampledFrom([]int{2, 10, 20}).Draw(t, "columns"), Rows: 2, Color: rapid.Bool().Draw(t, "color")}
	other := seeded.Text(append(otherFragments, plainFragments...), 8)
	output := other.Draw(t, "before") + seeded.Text(plainFragments, 60).Draw(t, "lines") + other.Draw(t, "after")
	if got, want := shown(options, output), shown(options, strings.SplitAfter(output, "\n")...); got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestSkippingChangesNothing(t *testing.T) { seeded.Check(t, "500", skippingChangesNothing) }

func FuzzSkippingChangesNothing(f *testing.F) { seeded.Fuzz(f, skippingChangesNothing) }

func TestNothingOutlivesAScreen(t *testing.T) {
	options := Options{Columns: 10, Rows: 4, Color: true}
	seeded.Check(t, "150", func(t *rapid.T) {
		shown(options, seeded.Text(append(otherFragments, plainFragments...), 30).Draw(t, "output"))
		if got := shown(options, "q\tb\r\n1\r\n2\r\n3\r\n0123456789x"); got != "q       b\n1\n2\n3\n0123456789x\n" {
			t.Fatalf("got %q", got)
		}
	})
}

func BenchmarkLines(b *testing.B) {
	for _, color := range []bool{false, true} {
		b.Run(fmt.Sprint("color=", color), func(b *testing.B) {
			for b.Loop() {
				s := New(Options{Columns: 80, Rows: 24, Color: color})
				for i := range 100_000 {
					s.Write(fmt.Appendf(nil, "\x1b[32mok\x1b[0m %d is one of the lines that a long run of tests prints\r\n", i))
				}
				s.Frame()
				s.Release()
			}
		})
	}
}
