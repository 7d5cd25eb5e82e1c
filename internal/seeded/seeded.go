// Package seeded runs property tests the same way every time, and generates the texts that they share.
package seeded

import (
	"flag"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Check is rapid.Check with a fixed seed and number of runs, unless -rapid.seed or -rapid.checks is given.
func Check(t *testing.T, runs string, property func(*rapid.T)) {
	t.Helper()
	settings := map[string]string{"rapid.seed": "1", "rapid.checks": runs, "rapid.nofailfile": "true"}
	for name, value := range settings {
		if !strings.Contains(strings.Join(os.Args, " "), "-"+name) {
			if err := flag.Set(name, value); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, property)
}

// Fuzz lets the fuzzer drive a property. The first inputs are long, since rapid passes over one that runs out.
func Fuzz(f *testing.F, property func(*rapid.T)) {
	source := rand.NewChaCha8([32]byte{})
	for range 8 {
		input := make([]byte, 16<<10)
		_, _ = source.Read(input) // it cannot fail
		f.Add(input)
	}
	f.Fuzz(rapid.MakeFuzz(property))
}

// Text generates up to most fragments, joined.
func Text(fragments []string, most int) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		// Left to itself, rapid favours short slices.
		n := rapid.IntRange(0, most).Draw(t, "length")
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), n, n).Draw(t, "fragments"), "")
	})
}

// Syntax is fragments from which transcripts, setup files and cram files arise, sound and broken.
var Syntax = []string{
	"\n", "\n", "\n", "\r\n", "\n$ ", "\n$ echo a\n", "\n> ", "\n>\n", "\n# c\n", "\n## S\n", "\n### T\n", "\nout\n", "\n[1]\n", "\n[*]",
	"\n  $ ", "\n  > ", "\n  out\n", "\n@env A=1\n", "\n@env A='1'\n", "\n@def m echo \\\n", "\n@def n x\n", "\n@teardown m \\", "\n@evn\n",
	"\n@shell bash\n", "\n@shell zsh\n", "\n@shell pwsh\n", "\n@mock cd\n", "\n@each A=1\n", "\n@setup s.shout\n", "\nexport A=1\n",
	"$", "$ ", "@", "#", ">", " ", "\t", "\\", "'", "\"", "`", "(", ")", "$(", "${", "{ ", "; }", " |", " &&", " &", "cat <<E", "\n> E\n", "\nE\n",
	"if a; then ", "; fi", "for x in 1; do ", "; done", "case x in ", "a) ", ";; esac", "[[ a ]]", "f() ", "m", "echo", "...", " (re)", " (esc)",
	"\n#: skip\n", "\n#: optional\n", "\n#: timeout ", "\n#: skpi\n", "\n#: require m\n", "\n@isolate\n", "\n@stderr\n", "\n@tty\n", "\n@var A .+\n", "\n2> ", " (press Q)", " (press Nope)",
	"$PORT", "😀", "é", "\u00a0", strings.Repeat("o\n", 40),
}

// Markdown is fragments from which Markdown documents with transcripts arise, sound and broken.
var Markdown = []string{
	"\n", "\n", "\n", "\r\n", "\n\n", "text", "\n# H\n", "\n## I\n", "\n===\n", "\n---\n", "---\n", "\n- ", "\n1. ", "\n> ", "\n  ", "\n    ", "\t", "> ", " ",
	"\n<!-- shout -->\n", "\n<!-- shout\n", "<!-- shout ", " -->", "\n-->\n", "\n<!-- shout ignore -->\n", "\n<!-- shout @isolate -->\n", "\n<div>\n",
	"\n```console\n", "\n```console\n$ a\n", "```console\n", "\n```\n", "\n```\n", "```", "`", "\n~~~shout\n", "\n~~~\n", "\n```ini file=a\n", " file=../b",
	"\n$ a\n", "$ a '", "\n> $ a\n", "\n  $ a\n", "\nout\n", "\n[1]\n", "\n@env A=1\n", "\n#: skip\n", "é", strings.Repeat("o\n", 40),
}
