// Package vscode holds only the entry to the extension's tests, which are in test/.
package vscode

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"shout/internal/testenv"
)

func TestGrammar(t *testing.T) {
	install(t)
	if err := testenv.Watch("testdata/grammar"); err != nil {
		t.Fatal(err)
	}
	npm(t, nil, "run", "test:grammar")
}

// TestEditor runs the scenarios in test/scenarios. SCENARIO, a regular expression, chooses among them.
func TestEditor(t *testing.T) {
	// Its wrapper finds its own files, and its own node, only from its real place.
	codeServer, err := filepath.EvalSymlinks(testenv.Need(t, "code-server"))
	if err != nil {
		t.Fatal(err)
	}
	chromium := testenv.Need(t, "chromium")
	testenv.Need(t, "shellcheck")
	install(t)
	packaged := []string{"vscode/src", "vscode/README.md", "vscode/language-configuration", "vscode/snippets.json"}
	if err := errors.Join(testenv.WatchSource(), testenv.Watch(packaged...)); err != nil {
		t.Fatal(err)
	}

	vsix := filepath.Join(t.TempDir(), "shout.vsix")
	npm(t, nil, "run", "package", "--", "--out", vsix)
	npm(t, []string{"VSIX=" + vsix, "CODE_SERVER=" + codeServer, "CHROMIUM=" + chromium}, "run", "test:editor")
}

func install(t *testing.T) {
	t.Helper()
	if err := testenv.Watch("vscode/package.json", "vscode/package-lock.json", "vscode/scripts", "vscode/syntaxes", "vscode/test"); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat("node_modules"); err != nil {
		npm(t, nil, "ci")
	}
}

func npm(t *testing.T, env []string, args ...string) {
	t.Helper()
	cmd := exec.Command(testenv.Need(t, "npm"), args...)
	cmd.Env, cmd.Stdout = append(os.Environ(), env...), t.Output()
	cmd.Stderr = cmd.Stdout
	if err := cmd.Run(); err != nil {
		t.Fatalf("npm %v: %v", args, err)
	}
}
