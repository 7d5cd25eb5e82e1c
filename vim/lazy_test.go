package vim_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"shout/internal/testenv"
)

// TestLazyNvim installs the plugin with the real lazy.nvim, which no package registry has.
// The scenarios "lazy" and "repository" do what it does, and always run.
func TestLazyNvim(t *testing.T) {
	lazy := os.Getenv("SHOUT_TEST_LAZY")
	if lazy == "" {
		t.Skip("SHOUT_TEST_LAZY does not name a checkout of lazy.nvim")
	}
	eachNeovim(t, func(t *testing.T, nvim string) {
		for name, spec := range map[string]string{"url": "url = 'file://' .. repository", "dir": "dir = repository"} {
			t.Run(name, func(t *testing.T) {
				home := testenv.Dir(t, map[string]string{"project/.keep": ""})
				repository := filepath.Join(home, "shout")
				if err := os.Symlink(testenv.Root(), repository); err != nil {
					t.Fatal(err)
				}
				testenv.Write(t, filepath.Join(home, "config", "nvim", "init.lua"), fmt.Sprintf(
					"vim.opt.runtimepath:prepend(%q)\nlocal repository = %q\nrequire('lazy').setup({ { %s, lazy = false } })\n", lazy, repository, spec))
				// The first start clones it, and the second finds it there.
				for range 2 {
					runScenario(t, nvim, home, filepath.Join(home, "project"), filepath.Join(plugin, "testdata", "installed.lua"))
				}
			})
		}
	})
}
