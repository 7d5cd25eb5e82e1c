package vim_test

import (
	"path/filepath"
	"strings"
	"testing"

	"shout/internal/testenv"
	"shout/parser"
)

// checkSyntax opens a transcript, and compares the kind of each line as highlighted with kinds.
func checkSyntax(t *testing.T, editor, config, transcript, kinds string) {
	t.Helper()
	home := testenv.Dir(t, map[string]string{"sample.SHout": transcript, ".vimrc": "set encoding=utf-8\nfiletype plugin on\nsyntax on\n"})
	install(t, filepath.Join(home, config))
	script := filepath.Join(plugin, "testdata", "kinds.vim")
	if config == ".vim" {
		edit(t, home, home, editor, "-es", "-N", "-u", ".vimrc", "-n", "-i", "NONE", "-S", script, "sample.SHout")
	} else {
		edit(t, home, home, editor, "--headless", "-n", "-i", "NONE", "--cmd", "let g:loaded_shout = 1", "-S", script, "sample.SHout")
	}
	if got := testenv.Read(filepath.Join(home, "settings")); got != "shout\n# %s\n" {
		t.Errorf("the file type and commentstring are %q", got)
	}
	lines, want, got := strings.Split(transcript, "\n"), strings.Fields(kinds), strings.Fields(testenv.Read(filepath.Join(home, "kinds")))
	if len(got) != len(want) {
		t.Fatalf("got %d lines, want %d", len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("line %d, %q, is highlighted as %s, want %s", i+1, lines[i], got[i], want[i])
		}
	}
}

func TestSyntaxAgreesWithParser(t *testing.T) {
	sample := filepath.Join(testenv.Root(), "testdata", "grammar", "sample")
	transcript, kinds := testenv.Read(sample+".shout"), testenv.Read(sample+".kinds")
	for _, directive := range parser.Directives {
		transcript, kinds = "@"+directive.Name+" x\n"+transcript, "directive\n"+kinds
	}
	// What a command opens must not colour the lines after it, whether or not it is closed.
	for _, line := range [][2]string{
		{"command", "$\u00a0echo 'never closed"},
		{"output", "[1]"},
		{"output", "text"},
		{"command", "$ echo if for a#b \\' ${#A} $((1<<2)) # it's"},
		{"output", "> text"},
		{"command", "$ if true; then f() {"},
		{"continuation", "> echo fi; }"},
		{"continuation", "> fi"},
		{"output", "> text"},
		{"command", "$ case a in"},
		{"continuation", "> a) cat <<-'END'"},
		{"continuation", "> it's"},
		{"continuation", "> \tEND"},
		{"continuation", "> esac"},
		{"output", "> text"},
		{"status", "[255] "},
		{"comment", "# the end"},
	} {
		transcript, kinds = transcript+line[1]+"\n", kinds+line[0]+"\n"
	}
	t.Run("vim", func(t *testing.T) { checkSyntax(t, testenv.Need(t, "vim"), ".vim", transcript, kinds) })
	eachNeovim(t, func(t *testing.T, nvim string) { checkSyntax(t, nvim, "config/nvim", transcript, kinds) })
}
