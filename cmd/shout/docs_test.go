package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"shout/internal/testenv"
	"shout/parser"
	"shout/project/config"
)

func pages() []string {
	docs, _ := filepath.Glob(filepath.Join(testenv.Root(), "docs/*.md"))
	return append(docs, filepath.Join(testenv.Root(), "README.md"), filepath.Join(testenv.Root(), "editors/README.md"))
}

var codeBlock = regexp.MustCompile("(?ms)^```(\\w+)(?: file=(\\S+))?\n(.*?)^```$")

func TestTheManualsTranscripts(t *testing.T) {
	t.Parallel()
	for i, page := range pages() {
		files, runs := map[string]string{}, false
		for n, block := range codeBlock.FindAllStringSubmatch(testenv.Read(page), -1) {
			if language, name := block[1], block[2]; name != "" {
				files[name] = block[3]
			} else if language == "shout" {
				files[fmt.Sprint(n, ".shout")], runs = block[3], true
			}
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			for name, text := range files {
				if shell := shellLine.FindStringSubmatch(text); shell != nil {
					testenv.Need(t, shell[1])
				}
				if _, err := config.Load(testenv.Dir(t, map[string]string{filepath.Base(name): text})); err != nil {
					t.Error(err)
				}
			}
			if p := newProject(t, files); runs {
				p.shout(0, "test", "--include", "*.t", "--no-skip", "--timeout", "1m", "--port-from", fmt.Sprint(24000+100*i))
				if out := p.shout(0, "check"); out != "" {
					t.Error(out)
				}
			}
		})
	}
}

func TestTheManualIsWhole(t *testing.T) {
	wantOn := func(page, text string) {
		t.Helper()
		if !strings.Contains(testenv.Read(filepath.Join(testenv.Root(), page)), text) {
			t.Errorf("%s lacks %q", page, text)
		}
	}
	newTest().Flags().VisitAll(func(f *pflag.Flag) { wantOn("docs/commands.md", "`--"+f.Name) })
	for _, key := range config.Keys() {
		wantOn("docs/commands.md", "\n"+key+" = ")
	}
	for _, d := range parser.Directives {
		wantOn("docs/format.md", "| `"+d.Usage+"` |")
	}
	for _, m := range parser.Marks {
		wantOn("docs/suites.md", "| `"+m.Usage+"` |")
	}
	wantOn("CHANGELOG.md", "## "+version)
	wantOn("vscode/package.json", `"version": "`+version+`"`)

	link := regexp.MustCompile(`\]\(([^):#]+)[#)]`)
	for _, path := range pages() {
		for _, target := range link.FindAllStringSubmatch(testenv.Read(path), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), target[1])); err != nil || strings.HasPrefix(target[1], "/") {
				t.Errorf("%s links to %s", path, target[1])
			}
		}
	}
}
