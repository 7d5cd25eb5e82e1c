package main

import (
	"go/build"
	"io/fs"
	"path/filepath"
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
