package dialect_test

import (
	"os"
	"path/filepath"
	"testing"

	"shout/project/dialect"
)

func TestAFinderNoticesThatAShellHasGone(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	programs := []string{filepath.Join(first, "own-shell"), filepath.Join(second, "own-shell")}
	for _, program := range programs {
		if err := os.WriteFile(program, nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	var finder dialect.Finder
	command := dialect.Command{Args: []string{"own-shell"}}
	for _, want := range programs {
		if got, err := finder.Find(command, first+":"+second); got != want {
			t.Fatalf("found %q (%v), want %q", got, err, want)
		}
		if err := os.Remove(want); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := finder.Find(command, first+":"+second); err == nil {
		t.Errorf("found %q, though none is left", got)
	}
}
