package main

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"shout/internal/testenv"
)

func TestImportsPointOneWay(t *testing.T) {
	layers := []string{"parser", "expect", "project", "runner", "lsp", "cmd"}
	// Only these packages may import what starts with each prefix.
	owners := map[string][]string{
		"go.lsp.dev/":            {"lsp"},
		"github.com/spf13/":      {"cmd/shout"},
		"github.com/fatih/color": {"cmd/shout", "runner/report"},
		"golang.org/x/term":      {"cmd/shout", "runner/"},
		"shout/internal":         {},
	}
	seen := 0
	for rank, layer := range layers {
		_ = filepath.WalkDir(filepath.Join(testenv.Root(), layer), func(dir string, entry fs.DirEntry, _ error) error {
			pkg, err := build.ImportDir(dir, 0)
			if !entry.IsDir() || err != nil {
				return nil
			}
			seen++
			name, _ := filepath.Rel(testenv.Root(), dir)
			for _, imported := range pkg.Imports {
				own, isOwn := strings.CutPrefix(imported, "shout/")
				top, _, _ := strings.Cut(own, "/")
				wrong := isOwn && slices.Index(layers, top) > rank || layer == "parser" && (top == "os" || top == "syscall")
				for prefix, allowed := range owners {
					wrong = wrong || strings.HasPrefix(imported, prefix) && !slices.ContainsFunc(allowed, func(owner string) bool {
						return name == owner || owner != "lsp" && strings.HasPrefix(name, owner)
					})
				}
				if wrong {
					t.Errorf("%s imports %s", name, imported)
				}
			}
			return nil
		})
	}
	if seen < 15 {
		t.Errorf("looked at only %d packages", seen)
	}
}

// Other code asks a format for its features, and never which format it is.
func TestOnlyAFormatsFilesNameIt(t *testing.T) {
	named := regexp.MustCompile(`\b(?:(?:parser|expect)\.(Cram|Markdown)|(cram|markdown|script|transcript)Format)\b`)
	seen := 0
	for _, layer := range []string{"parser", "expect", "project", "runner", "lsp", "cmd"} {
		_ = filepath.WalkDir(filepath.Join(testenv.Root(), layer), func(path string, entry fs.DirEntry, _ error) error {
			name := entry.Name()
			if filepath.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || strings.HasSuffix(path, "plan/format.go") {
				return nil
			}
			for _, m := range named.FindAllStringSubmatch(testenv.Read(path), -1) {
				seen++
				if !strings.HasPrefix(name, strings.ToLower(m[1]+m[2])) {
					t.Errorf("%s names %s", path, m[0])
				}
			}
			return nil
		})
	}
	if seen < 6 {
		t.Errorf("saw only %d names", seen)
	}
}
