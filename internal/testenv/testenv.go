// Package testenv gives tests the real shout binary and the other programs that they drive.
package testenv

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var binDir string

// Main runs a package's tests, and then removes the binary. Call it from TestMain.
func Main(m *testing.M) {
	var err error
	binDir, err = os.MkdirTemp("", "shout-test-")
	if err != nil {
		panic(err)
	}
	// Some tests run the binary as another user.
	if err := os.Chmod(binDir, 0o755); err != nil {
		panic(err)
	}
	// What shout remembers of these runs stays out of the user's cache, where the build's stays.
	buildCache, err := exec.Command("go", "env", "GOCACHE").Output()
	err = errors.Join(err, os.Setenv("GOCACHE", strings.TrimSpace(string(buildCache))), os.Setenv("XDG_CACHE_HOME", filepath.Join(binDir, ".cache")))
	if err != nil {
		panic(err)
	}
	status := m.Run()
	_ = os.RemoveAll(binDir)
	os.Exit(status)
}

// Root returns the repository's directory.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Dir(filepath.Dir(filepath.Dir(file)))
}

// Watch makes Go's test cache depend on files that only child processes read. Paths start at Root.
func Watch(paths ...string) error {
	for _, path := range paths {
		// Walk stats every file, which is what the cache sees. WalkDir would not.
		if err := filepath.Walk(filepath.Join(Root(), path), func(_ string, _ fs.FileInfo, err error) error { return err }); err != nil {
			return err
		}
	}
	return nil
}

// WatchSource makes Go's test cache depend on what the binary is built from.
func WatchSource() error {
	return Watch("cmd", "expect", "lsp", "parser", "project", "runner", "go.mod")
}

var build = sync.OnceValues(func() (string, error) {
	if err := WatchSource(); err != nil {
		return "", err
	}
	path := filepath.Join(binDir, "shout")
	cmd := exec.Command("go", "build", "-o", path)
	if Race() {
		cmd.Args = append(cmd.Args, "-race")
	}
	cmd.Args = append(cmd.Args, "-tags", buildSetting("-tags"), "./cmd/shout")
	cmd.Dir = Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	// Otherwise the race detector sleeps for a second at every exit.
	return path, os.Setenv("GORACE", "atexit_sleep_ms=0 halt_on_error=1")
})

// Race reports whether the tests run under the race detector. If so, the binary does too.
func Race() bool { return buildSetting("-race") == "true" }

// buildSetting returns an option that the tests were built with, or "".
func buildSetting(key string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == key {
				return setting.Value
			}
		}
	}
	return ""
}

// Binary returns the path of a freshly built shout, alone in its directory.
func Binary(t testing.TB) string {
	t.Helper()
	if binDir == "" {
		t.Fatal("the package's TestMain must call testenv.Main")
	}
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Env returns the environment with the binary first on PATH.
func Env(t testing.TB) []string {
	t.Helper()
	path := "PATH=" + filepath.Dir(Binary(t)) + ":" + os.Getenv("PATH")
	return append(os.Environ(), path)
}

// Need returns the path of a program. Without it the test is skipped, or in CI fails.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program+" is not on PATH")
	}
	return path
}

// Missing skips a test for want of something, or in CI fails it.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(what)
	}
	t.Skip(what)
}

// Dir returns a new directory, by a path without symlinks, that holds the files. One that starts with "#!" is executable.
func Dir(t testing.TB, files map[string]string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		Write(t, filepath.Join(dir, name), text)
	}
	return dir
}

// Write creates a file and its directories.
func Write(t testing.TB, path, text string) {
	t.Helper()
	mode := os.FileMode(0o644)
	if strings.HasPrefix(text, "#!") {
		mode = 0o755
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	// A process forked now would hold the file open for writing, and running it would fail.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(path, []byte(text), mode); err != nil {
		t.Fatal(err)
	}
}

// Read returns a file's text, or "" if there is none.
func Read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

// Eventually waits for something that another process does.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting for " + what)
		}
	}
}

// Gone reports whether the process with an id, given as text, has ended.
func Gone(t testing.TB, id string) bool {
	t.Helper()
	pid, err := strconv.Atoi(strings.TrimSpace(id))
	if err != nil {
		t.Fatalf("%q is not a process id", id)
	}
	return syscall.Kill(pid, 0) != nil || strings.Contains(Read(fmt.Sprintf("/proc/%d/stat", pid)), ") Z")
}
