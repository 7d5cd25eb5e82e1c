package vim_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"shout/internal/samples"
	"shout/internal/testenv"
)

// highlight opens a transcript, and returns the directory in which kinds.vim has written what it saw.
func highlight(t *testing.T, editor, config, transcript string) string {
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
	return home
}

func checkSyntax(t *testing.T, editor, config string) {
	t.Helper()
	for _, sample := range samples.All(t) {
		dir := highlight(t, editor, config, sample.Text)
		sample.Check(t, strings.Fields(testenv.Read(filepath.Join(dir, "kinds"))))
	}
	dir := highlight(t, editor, config, samples.Placeholders.Text)
	if got := strings.Fields(testenv.Read(filepath.Join(dir, "placeholders"))); !slices.Equal(got, samples.Placeholders.Want) {
		t.Errorf("the placeholders are %q", got)
	}
}

func TestSyntaxAgreesWithParser(t *testing.T) {
	t.Run("vim", func(t *testing.T) { checkSyntax(t, testenv.Need(t, "vim"), ".vim") })
	eachNeovim(t, func(t *testing.T, nvim string) { checkSyntax(t, nvim, "config/nvim") })
}
