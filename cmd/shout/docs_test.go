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

// codeBlock is a fenced block of a page.
type codeBlock struct{ language, file, text string }

var openingFence = regexp.MustCompile("^(```+)(\\w*)(?: file=(\\S+))?\n$")

func codeBlocks(page string) []codeBlock {
	var blocks []codeBlock
	fence := ""
	for line := range strings.Lines(page) {
		switch opening := openingFence.FindStringSubmatch(line); {
		case fence == "" && opening != nil:
			fence = opening[1] + "\n"
			blocks = append(blocks, codeBlock{language: opening[2], file: opening[3]})
		case line == fence:
			fence = ""
		case fence != "":
			blocks[len(blocks)-1].text += line
		}
	}
	return blocks
}

func TestTheManualsTranscripts(t *testing.T) {
	t.Parallel()
	for i, page := range pages() {
		files, runs := map[string]string{}, false
		for n, block := range codeBlocks(testenv.Read(page)) {
			if block.file != "" {
				files[block.file] = block.text
				runs = runs || block.language == "markdown" || block.language == "cram"
			} else if block.language == "shout" {
				files[fmt.Sprint(n, ".shout")], runs = block.text, true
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
				p.shout(0, "test", "--include", "*.{t,md}", "--no-skip", "--timeout", "1m", "--port-from", fmt.Sprint(24000+100*i))
				if out := p.shout(0, "check", "--include", "*.{t,md,shout}"); out != "" {
					t.Error(out)
				}
			}
		})
	}
}

func TestTheTutorial(t *testing.T) {
	t.Parallel()
	suite(t, "docs/tutorial.md", "--port-from", "27000")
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
