package main

import (
	"strings"
	"testing"
)

func TestMarkdownAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	const before = "<!-- shout\n@env A=1\n-->\n\n1.  Step\n\n    ```text file=f\n    a\n    ```\n\n    ```console\n    $ cat f; echo $A\n    a\n    %s\n    ```\n"
	for name, save := range map[string]func(string) string{
		"clean":            func(text string) string { return text },
		"CRLF":             func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"a mark":           func(text string) string { return "\ufeff" + text },
		"tabs":             func(text string) string { return strings.ReplaceAll(text, "    ", "\t") },
		"no final newline": strings.TrimSpace,
	} {
		p := newProject(t, map[string]string{"README.md": save(strings.Replace(before, "%s", "old", 1))})
		wantIn(t, p.shout(1, "test", "README.md"), "README.md:12", "- old\n  + 1\n")
		p.shout(0, "test", "-u", "README.md")
		if want := save(strings.Replace(before, "%s", "1", 1)); p.read("README.md") != want {
			t.Errorf("%s: got %q, want %q", name, p.read("README.md"), want)
		}
	}
}

func TestMarkdownRunsOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	const dangerous = "```console\n$ touch \"$SHOUT_PROJECT_DIR/must-not-exist\"\n```\n"
	p := newProject(t, map[string]string{
		"a.shout": "$ true\n", "asked.md": "<!-- shout -->\n```console\n$ true\n```\n",
		"plain.md": dangerous, "quoted.md": "````\n<!-- shout -->\n````\n" + dangerous, "remark.md": "<!-- shout out to all -->\n" + dangerous,
	})
	wantIn(t, p.shout(0, "test"), "1 passed")
	if out := p.shout(0, "test", "--include", "*.md"); out != "..\n2 passed\n" {
		t.Error(out)
	}
	for _, name := range []string{"plain.md", "quoted.md", "remark.md"} {
		wantIn(t, p.shout(2, "test", name), name, "<!-- shout -->")
	}
}

func TestMarkdownCommentsThatAreNearlyRight(t *testing.T) {
	t.Parallel()
	const failing = "\n\n```console\n$ false\n```\n"
	const passing = "<!-- shout -->\n```console\n$ true\n```\n\n"
	for _, ignore := range []string{
		"<!--shout ignore-->", "<!-- Shout Ignore -->", "<!--  shout ignore -->", "<!--\nshout ignore\n-->", "<!-- shout: ignore -->",
		"Run `this`: <!-- shout ignore -->", "Run ``a ` b``\nthus: <!-- shout\nignore -->", "<div>\n<!-- shout ignore -->\n</div>",
		"<!-- shout-ignore -->", "<!-- shout_ignore -->", "## Install <!-- shout ignore -->", "Install\nit <!-- shout ignore -->\n---",
	} {
		newProject(t, map[string]string{"a.md": passing + ignore + failing}).shout(0, "test", "a.md")
	}
	for _, quoted := range []string{"Write `<!-- shout ignore -->`.", "Write `a\n  b <!-- shout ignore -->`.", "<!-- Shout out to all -->", "# On `<!-- shout ignore -->`"} {
		newProject(t, map[string]string{"a.md": passing + quoted + failing}).shout(1, "test", "a.md")
	}
	for mistake, want := range map[string]string{
		"<!--shout #: skip -->":                      `a.md:6:1: error: a comment for shout starts with exactly "<!-- shout"`,
		"<!--\nshout\n$ false\n-->":                  `a.md:6:1: error: a comment for shout starts with exactly "<!-- shout"`,
		"<!-- shout\n$ echo a --> b\n$ false\n-->":   `a.md:7:1: error: "-->" ends the comment`,
		"<!-- shout\nis a tool that we may use\n-->": `a.md:6:1: error: "is" is not`,
	} {
		wantIn(t, newProject(t, map[string]string{"a.md": passing + mistake}).shout(1, "check", "a.md"), want)
	}
	p := newProject(t, map[string]string{"remark.md": "<!-- shout\nis a tool that we may use\n-->" + failing, "a.md": passing + "```console\n$false\n```\n"})
	wantIn(t, p.shout(2, "test", "remark.md"), "<!-- shout -->")
	wantIn(t, p.shout(0, "check", "a.md"), "a.md:7:1: warning: this block does not run")
	for _, start := range []string{"Some prose here", "## Some heading", "<!-- shout  -->"} {
		wantIn(t, newProject(t, map[string]string{"a.md": passing + start + " <!-- shout #: skip -->\n"}).shout(0, "check", "a.md"), "a.md:6:", "shout does not read it")
	}
}

func TestMarkdownThatNestsTooMuch(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"a.md": "<!-- shout -->\n" + strings.Repeat("- > 1. a\n", 170_000)})
	wantIn(t, p.shout(1, "test", "a.md"), "500000 markers of lists")

	nested := func(marker string, depth int) string {
		return "\n" + strings.Repeat(marker, depth) + "<!-- shout $ true -->\n"
	}
	for _, marker := range []string{"- ", "1. ", ">"} {
		p = newProject(t, map[string]string{"deep.md": nested(marker, 32), "deeper.md": nested(marker, 33)})
		p.shout(0, "test", "deep.md")
		wantIn(t, p.shout(1, "test", "deeper.md"), "deeper.md:2", "more than 32 deep")
	}
	p = newProject(t, map[string]string{"a.md": "<!-- shout -->\n```console\n$ printf '%099d' 0 | tr 0 '>'\n" + strings.Repeat(">", 99) + "\n```\n"})
	p.shout(0, "test", "a.md")
}
