package discover

import (
	"path/filepath"
	"slices"
	"testing"

	"shout/internal/testenv"
	"shout/project/config"
	"shout/project/source"
)

var nested = map[string]string{
	"shout.toml":     "setup = ['common.shout']\nexclude = ['slow']\n",
	"common.shout":   "$ true\n",
	"a.shout":        "$ true\n@setup late.shout\n",
	"late.shout":     "$ true\n",
	"slow/b.shout":   "$ true\n",
	"sub/shout.toml": "include = ['*.t']\n",
	"sub/c.t":        "  $ true\n",
	"bad/shout.toml": "nonsense\n",
	"bad/d.shout":    "$ true\n",
}

func TestTheEditorFindsWhatTheCommandLineDoes(t *testing.T) {
	dir := testenv.Dir(t, nested)
	describe := func(targets []Target) (lines []string) {
		for _, target := range targets {
			line := source.Name(dir, target.Path) + " by " + source.Name(dir, target.Settings.File)
			if target.Err != nil {
				line += ", at fault"
			}
			lines = append(lines, line)
		}
		return lines
	}
	want := []string{"a.shout by shout.toml", "bad/d.shout by bad/shout.toml, at fault", "sub/c.t by sub/shout.toml"}

	found, err := Find(t.Context(), nil, config.NewTree(dir, nil), &source.Files{})
	if err != nil {
		t.Fatal(err)
	}
	tests, _ := found.Tests(&source.Files{}, InSearch)
	if got := describe(tests); !slices.Equal(got, want) {
		t.Errorf("the command line finds %q", got)
	}

	projects, err := Projects(t.Context(), []string{dir}, []string{dir}, &source.Files{})
	var got []string
	for _, project := range projects {
		got = append(got, describe(project.Tests)...)
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("the editor finds %q, %v", got, err)
	}
}

func TestTheIndexKnowsAProjectsSetupFiles(t *testing.T) {
	dir := testenv.Dir(t, nested)
	common := filepath.Join(dir, "common.shout")
	for _, users := range []map[string][]User{
		new(Index).Users(t.Context(), []string{dir}, nil),
		new(Index).Users(t.Context(), nil, []string{common}),
	} {
		if got := users[common]; len(got) != 1 || !got[0].IsProject || got[0].Path != filepath.Join(dir, "shout.toml") {
			t.Errorf("the users are %+v", got)
		}
	}
}
