// Package samples gives the tests of the editors' grammars transcripts in which the kind of each line is known.
package samples

import (
	"path/filepath"
	"strings"
	"testing"

	"shout/internal/testenv"
	"shout/parser"
)

// Sample is a transcript and the kind of each of its lines.
type Sample struct {
	Name, Text string
	Kinds      []string
}

// All returns the samples that the parser is tested on, those that only grammars need, and one of every directive and mark.
func All(t *testing.T) []Sample {
	t.Helper()
	all := []Sample{everyWord()}
	for _, dir := range []string{"testdata/grammar", "editors/testdata/grammar"} {
		paths, err := filepath.Glob(filepath.Join(testenv.Root(), dir, "*.kinds"))
		if err != nil || len(paths) == 0 {
			t.Fatal("no samples in", dir, err)
		}
		for _, path := range paths {
			base := strings.TrimSuffix(path, ".kinds")
			all = append(all, Sample{Name: filepath.Base(base), Text: testenv.Read(base + ".shout"), Kinds: strings.Fields(testenv.Read(path))})
		}
	}
	return all
}

func everyWord() Sample {
	sample := Sample{Name: "words"}
	for _, directive := range parser.Directives {
		sample.Text += "@" + directive.Name + " x\n"
		sample.Kinds = append(sample.Kinds, "directive")
	}
	for _, mark := range parser.Marks {
		sample.Text += mark.Usage + "\n"
		sample.Kinds = append(sample.Kinds, "mark")
	}
	return sample
}

// Check compares the kinds that a grammar gave with the sample's.
func (s Sample) Check(t *testing.T, got []string) {
	t.Helper()
	if len(got) != len(s.Kinds) {
		t.Fatalf("%s: got %d lines, want %d", s.Name, len(got), len(s.Kinds))
	}
	lines := strings.Split(s.Text, "\n")
	for i, want := range s.Kinds {
		if got[i] != want {
			t.Errorf("%s:%d: %q is highlighted as %s, want %s", s.Name, i+1, lines[i], got[i], want)
		}
	}
}

// Placeholders is a transcript, and the placeholders in its expected output, in order.
var Placeholders = struct {
	Text string
	Want []string
}{
	Text: "@pattern KEY k+\n@var ID\n@each A=1 B=2\n$ true\n" +
		"$KEY ${KEY}s $KEYS \\$KEY \\${KEY} ${ID} $OTHER ${OTHER} $B ${B} $PORT ${PORT}\n",
	Want: []string{"$KEY", "${KEY}", "${ID}", "$B", "$PORT"},
}
