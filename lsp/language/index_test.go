package language

import (
	"strings"
	"testing"

	"shout/project/source"
)

func TestLooseMatchesDoNotCrowdOutASymbol(t *testing.T) {
	text := strings.Repeat("## a hidden field\n$ true\n", maxSymbols) + "## add\n$ true\n"
	var index Index
	index.Update(t.Context(), []string{"/a.shout"}, &source.Files{Buffer: func(string) (string, bool) { return text, true }})
	if found := index.Symbols("add"); len(found) != maxSymbols || found[0].Name != "add" {
		t.Errorf("got %d symbols, starting with %v", len(found), found[:min(len(found), 1)])
	}
}
