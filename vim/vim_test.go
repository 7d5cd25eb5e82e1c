// Package vim_test drives the plugin in real editors. The Neovim scenarios are Lua files in testdata/scenarios.
package vim_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shout/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var plugin = filepath.Join(testenv.Root(), "vim")

// eachNeovim runs a test in each supported version. Outside CI, a lone nvim stands in for them.
func eachNeovim(t *testing.T, test func(t *testing.T, nvim string)) {
	t.Helper()
	programs := []string{"nvim-0.10", "nvim-0.11", "nvim-0.12"}
	found := false
	for _, program := range programs {
		_, err := exec.LookPath(program)
		found = found || err == nil
	}
	if !found && os.Getenv("CI") != "true" {
		programs = []string{"nvim"}
	}
	for _, program := range programs {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			nvim := testenv.Need(t, program)
			if exec.Command(nvim, "--clean", "--headless", "-c", "execute 'cquit' !has('nvim-0.10')").Run() != nil {
				testenv.Missing(t, program+" is older than 0.10")
			}
			test(t, nvim)
		})
	}
}

// edit runs an editor in dir, with home for all of its own files, and fails if it does.
func edit(t *testing.T, home, dir, editor string, args ...string) {
	t.Helper()
	if err := testenv.Watch("vim", "plugin"); err != nil {
		t.Fatal(err)
	}
	env := append(testenv.Env(t), "HOME="+home, "VIMINIT=", "NVIM_APPNAME=", "NVIM_LOG_FILE="+filepath.Join(home, "log"))
	for _, kind := range []string{"CONFIG", "DATA", "STATE", "CACHE"} {
		env = append(env, "XDG_"+kind+"_HOME="+filepath.Join(home, strings.ToLower(kind)))
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, editor, args...)
	cmd.Dir = dir
	cmd.Env = env
	cmd.WaitDelay = 10 * time.Second
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

// install links the plugin in as a package.
func install(t *testing.T, config string) {
	t.Helper()
	start := filepath.Join(config, "pack", "shout", "start")
	if err := os.MkdirAll(start, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(plugin, filepath.Join(start, "shout")); err != nil {
		t.Fatal(err)
	}
}

func runScenario(t *testing.T, nvim, home, dir, scenario string) {
	t.Helper()
	edit(t, home, dir, nvim, "--headless", "-n", "-i", "NONE", "-c", "lua dofile([["+plugin+"/testdata/harness.lua]]).start([["+scenario+"]])")
	// Leaving the editor must end the servers, and whatever a scenario left running.
	for _, id := range strings.Fields(testenv.Read(filepath.Join(home, "pids"))) {
		testenv.Eventually(t, "process "+id+" to end", func() bool { return testenv.Gone(t, id) })
	}
}

func TestNeovim(t *testing.T) {
	scenarios, err := filepath.Glob(filepath.Join(plugin, "testdata", "scenarios", "*.lua"))
	if err != nil || len(scenarios) == 0 {
		t.Fatal("no scenarios", err)
	}
	eachNeovim(t, func(t *testing.T, nvim string) {
		for _, scenario := range scenarios {
			name := strings.TrimSuffix(filepath.Base(scenario), ".lua")
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				home := testenv.Dir(t, map[string]string{"a café/.keep": ""})
				if name != "lazy" && name != "repository" { // which install the plugin themselves
					install(t, filepath.Join(home, "config", "nvim"))
				}
				runScenario(t, nvim, home, filepath.Join(home, "a café"), scenario)
			})
		}
	})
}

func TestHelpTagsAreCurrent(t *testing.T) {
	dir := testenv.Dir(t, map[string]string{"shout.txt": testenv.Read(filepath.Join(plugin, "doc", "shout.txt"))})
	edit(t, dir, dir, testenv.Need(t, "vim"), "--clean", "-es", "-c", "helptags .", "-c", "quit")
	if want := testenv.Read(filepath.Join(dir, "tags")); want == "" || want != testenv.Read(filepath.Join(plugin, "doc", "tags")) {
		t.Error("doc/tags is out of date; run :helptags vim/doc")
	}
}
