package source

import (
	"os"
	"path/filepath"
	"testing"

	"shout/internal/testenv"
)

func TestRealDirsFollowsEveryKindOfLink(t *testing.T) {
	dir := Real(testenv.Dir(t, map[string]string{"lib/a": "", "lib/b": ""}))
	for link, target := range map[string]string{"folder": "lib", "file": "lib/a", "lib/dangling": "gone"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	dirs := RealDirs{}
	for path, want := range map[string]string{
		"lib/a": "lib/a", "folder/a": "lib/a", "folder/b": "lib/b", "file": "lib/a", "folder": "lib",
		"folder/dangling": "lib/dangling", "folder/new/c": "lib/new/c",
	} {
		if got := dirs.Real(filepath.Join(dir, path)); got != filepath.Join(dir, want) {
			t.Errorf("%s is %s, want %s", path, Name(dir, got), want)
		}
	}
}
