// Package vscode holds only the entry to the extension's tests, which are in test/.
package vscode

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"shout/internal/testenv"
)

func TestGrammar(t *testing.T) {
	install(t)
	watch("../testdata/grammar")
	npm(t, nil, "run", "test:grammar")
}

func TestEditor(t *testing.T) {
	// Its wrapper finds its own files, and its own node, only from its real place.
	codeServer, err := filepath.EvalSymlinks(testenv.Need(t, "code-server"))
	if err != nil {
		t.Fatal(err)
	}
	chromium := testenv.Need(t, "chromium")
	install(t)
	watch("../cmd", "../lsp", "../parser", "../runner", "../go.mod", "src", "README.md", "language-configuration.json", "snippets.json")

	vsix := filepath.Join(t.TempDir(), "shout.vsix")
	npm(t, nil, "run", "package", "--", "--out", vsix)
	npm(t, []string{"VSIX=" + vsix, "CODE_SERVER=" + codeServer, "CHROMIUM=" + chromium}, "run", "test:editor")
}

func install(t *testing.T) {
	t.Helper()
	watch("package.json", "package-lock.json", "scripts", "syntaxes", "test")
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

// watch tells Go's test cache of files that only child processes read.
func watch(paths ...string) {
	for _, path := range paths {
		_ = filepath.WalkDir(path, func(path string, _ fs.DirEntry, _ error) error {
			_, err := os.Stat(path)
			return err
		})
	}
}
