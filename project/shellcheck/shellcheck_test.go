package shellcheck_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"shout/internal/testenv"
	"shout/parser"
	"shout/parser/shellscan"
	"shout/project/shellcheck"
)

// findings returns the code of each finding, and the text that it covers.
func findings(t *testing.T, text string, options parser.Options) []string {
	t.Helper()
	testenv.Need(t, "shellcheck")
	file := parser.Parse(text, options)
	problems, err := shellcheck.Find(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, p := range problems {
		found = append(found, fmt.Sprintf("%d %s %s %s", p.Range.Start.Line+1, p.Severity, p.Code, file.Line(p.Range.Start.Line)[p.Range.Start.Col:p.Range.End.Col]))
	}
	return found
}

func TestFindingsStandOnTheirText(t *testing.T) {
	const text = `@teardown rm $A
@def partial if true; then
$ cd somewhere; unused=1; echo '$x' "$unset"; . ./lib
$ echo 'broken
$ for x in 1; do
# a comment
>	echo é😀 $B
> done
# shellcheck disable=SC2086
$ echo $C
$ echo -n $D
$ todo done 9
`
	want := []string{"1 hint SC2086 $A", "5 warning SC2043 1", "7 hint SC2086 $B", "11 warning SC3037 -n", "11 hint SC2086 $D"}
	if got := findings(t, text, parser.Options{}); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestDialectsMarginsAndLongFiles(t *testing.T) {
	text := "<!-- shout -->\n> ```console\n" + strings.Repeat("> $ true\n", 400) + "> $ echo -n $A\n> ```\n"
	got := findings(t, text, parser.Options{Syntax: parser.Markdown{}, Flavor: shellscan.Bash})
	if !slices.Equal(got, []string{"403 hint SC2086 $A"}) {
		t.Errorf("in bash, got %q", got)
	}
	if got := findings(t, "$ echo $A\n", parser.Options{Flavor: shellscan.Zsh}); got != nil {
		t.Errorf("in zsh, got %q", got)
	}
}

func TestNotInstalled(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := shellcheck.Find(t.Context(), parser.Parse("$ true\n", parser.Options{})); !errors.Is(err, shellcheck.ErrNotInstalled) {
		t.Error(err)
	}
}
