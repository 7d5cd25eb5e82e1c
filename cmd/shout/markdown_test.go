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
