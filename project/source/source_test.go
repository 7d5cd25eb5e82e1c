package source

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"shout/internal/testenv"
)

func TestTheLimitOnLines(t *testing.T) {
	most := strings.Repeat("\n", MaxLines)
	dir := testenv.Dir(t, map[string]string{"most": most, "more": most + "x"})
	path := filepath.Join(dir, "most")
	text, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Read(filepath.Join(dir, "more")); !errors.Is(err, ErrTooManyLines) {
		t.Errorf("a file: %v", err)
	}
	files := Files{Buffer: func(string) (string, bool) { return most + "\n", true }}
	if _, err := files.Read(path); !errors.Is(err, ErrTooManyLines) {
		t.Errorf("a buffer: %v", err)
	}
	if _, err := Replace(path, text, most+"\n"); err == nil || testenv.Read(path) != most {
		t.Errorf("an update: %v", err)
	}
}
