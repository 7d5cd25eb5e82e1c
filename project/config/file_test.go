package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shout/internal/testenv"
)

func TestAnotherUsersFileInASharedDirectoryIsRefused(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file to another user")
	}
	const other = 54321
	for name, c := range map[string]struct {
		mode    os.FileMode
		owner   int
		refused bool
	}{
		"shared and foreign": {0o777 | os.ModeSticky, other, true},
		"shared and own":     {0o777, 0, false},
		"a team's directory": {0o775, other, false},
	} {
		dir := testenv.Dir(t, map[string]string{FileName: `before = "true"`, "project/a.shout": ""})
		if err := os.Chmod(dir, c.mode); err != nil {
			t.Fatal(err)
		}
		if err := os.Chown(filepath.Join(dir, FileName), c.owner, -1); err != nil {
			t.Fatal(err)
		}
		settings, err := Load(filepath.Join(dir, "project"))
		refused := err != nil && strings.Contains(err.Error(), "another user")
		if refused != c.refused || (settings.Before == "") != c.refused {
			t.Errorf("%s: before is %q, and the error %v", name, settings.Before, err)
		}
	}
}
