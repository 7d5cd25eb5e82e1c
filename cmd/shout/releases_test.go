package main

import (
	"os"
	"path/filepath"
	"testing"

	"shout/internal/testenv"
)

// What was written for a release must pass, whole and unchanged, with every later one.
func TestFilesOfEarlierReleases(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "bash")
	for release, count := range map[string]string{"0.1.0": "32 passed\n", "0.2.0": "20 passed, 2 skipped\n"} {
		p := newProject(t, nil)
		if err := os.CopyFS(p.dir, os.DirFS(filepath.Join(testenv.Root(), "testdata", release))); err != nil {
			t.Fatal(err)
		}
		p.shout(0, "check")
		wantIn(t, p.shout(0, "test"), "\n"+count)
		// The count would name any command that an update had to change.
		wantIn(t, p.shout(0, "test", "--update"), "\n"+count)
	}
}
