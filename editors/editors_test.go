// Package editors_test loads the settings in this directory into the real editors.
package editors_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"shout/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	name = "my café/a tëst.shout"
	// The first command notes the server's process id, and waits for a file named go.
	wait   = `$ cd "$SHOUT_SOURCE_DIR"; echo $PPID > pid; until [ -e go ]; do sleep 0.05; done` + "\n"
	before = wait + "$ echo néw\nold\n"
	after  = wait + "$ echo néw\nnéw\n"
)

// environment gives an editor a home of its own.
func environment(t *testing.T, home string) []string {
	t.Helper()
	return append(testenv.Env(t), "HOME="+home, "XDG_CONFIG_HOME="+home+"/.config", "XDG_CACHE_HOME="+home, "LC_ALL=C.UTF-8", "TMUX=")
}

func awaitServerExit(t *testing.T, dir string) {
	t.Helper()
	testenv.Eventually(t, "the server to end", func() bool { return testenv.Gone(t, testenv.Read(filepath.Join(dir, "pid"))) })
}

// emacs runs Emacs in home, without a screen.
func emacs(t *testing.T, home string, args ...string) {
	t.Helper()
	if err := testenv.Watch("editors"); err != nil {
		t.Fatal(err)
	}
	program := testenv.Need(t, "emacs")
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	batch := func(args ...string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, program, append([]string{"--batch", "-f", "package-initialize"}, args...)...)
		cmd.Dir = home
		cmd.Env = environment(t, home)
		cmd.WaitDelay = 10 * time.Second
		return cmd.CombinedOutput()
	}
	if _, err := batch("-l", "eglot"); err != nil {
		testenv.Missing(t, "Emacs has no eglot")
	}
	if out, err := batch(args...); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestEmacs(t *testing.T) {
	t.Parallel()
	home := testenv.Dir(t, map[string]string{
		name: before, "shout-mode.el": testenv.Read("emacs/shout-mode.el"), "actions.el": testenv.Read("testdata/actions.el"),
	})
	emacs(t, home, "-l", filepath.Join(home, "shout-mode.el"), name, "-l", filepath.Join(home, "actions.el"))
	if got := testenv.Read(filepath.Join(home, name)); got != after {
		t.Errorf("the file is now %q", got)
	}
	awaitServerExit(t, filepath.Join(home, filepath.Dir(name)))
}

// terminal is a program in a tmux of its own.
type terminal struct {
	t            *testing.T
	tmux, socket string
	env          []string
}

func startTerminal(t *testing.T, home string, command ...string) *terminal {
	t.Helper()
	dir, err := os.MkdirTemp("", "tmux") //nolint:usetesting // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	term := &terminal{t, testenv.Need(t, "tmux"), filepath.Join(dir, "socket"), environment(t, home)}
	term.do(append([]string{"new-session", "-d", "-x", "120", "-y", "30", "-c", home}, command...)...)
	t.Cleanup(func() {
		if t.Failed() {
			screen, _ := term.command("capture-pane", "-p").Output()
			t.Logf("the screen:\n%s", screen)
		}
		_ = term.command("kill-server").Run() // gone already if the program has ended
	})
	return term
}

func (term *terminal) command(args ...string) *exec.Cmd {
	cmd := exec.Command(term.tmux, append([]string{"-u", "-f", os.DevNull, "-S", term.socket}, args...)...)
	cmd.Env = term.env
	return cmd
}

func (term *terminal) do(args ...string) string {
	term.t.Helper()
	out, err := term.command(args...).CombinedOutput()
	if err != nil {
		term.t.Fatalf("tmux %q: %v\n%s", args, err, out)
	}
	return string(out)
}

// see waits until the screen matches a pattern, and returns the match.
func (term *terminal) see(pattern string) (found string) {
	term.t.Helper()
	re := regexp.MustCompile(pattern)
	testenv.Eventually(term.t, pattern, func() bool {
		found = re.FindString(term.do("capture-pane", "-p"))
		return found != ""
	})
	return found
}

// seeColour waits until the screen has a text in one of the first eight colours.
func (term *terminal) seeColour(colour int, text string) {
	term.t.Helper()
	re := regexp.MustCompile(fmt.Sprintf(`\x1b\[(38;5;|3)%dm(\x1b\[[04]\d*m)*@?%s`, colour, regexp.QuoteMeta(text)))
	testenv.Eventually(term.t, re.String(), func() bool { return re.MatchString(term.do("capture-pane", "-p", "-e")) })
}

// choose picks a code action from Helix's menu.
func (term *terminal) choose(title string) {
	term.t.Helper()
	term.do("send-keys", "Space", "a")
	menu := term.see(`(?s)Run file.*Update this command`)
	above, _, _ := strings.Cut(menu, title)
	for range strings.Count(above, "\n") {
		term.do("send-keys", "Down")
	}
	term.do("send-keys", "Enter")
}

func TestHelix(t *testing.T) {
	t.Parallel()
	hx := testenv.Need(t, "hx")
	home := testenv.Dir(t, map[string]string{
		name:                           before + "$echo\n",
		".config/helix/languages.toml": testenv.Read("helix/languages.toml"),
		".config/helix/config.toml":    testenv.Read("helix/config.toml"),
	})
	term := startTerminal(t, home, hx, name)
	// The last line's warning shows that the server is ready. Then the line goes.
	term.see(`\$echo +\S`)
	term.do("send-keys", "4Gxdgg")

	// A run is held until Helix shows its progress, so that Helix is sure to show its end.
	gate := filepath.Join(home, filepath.Dir(name), "go")
	run := func(action, summary string) {
		t.Helper()
		term.choose(action)
		term.see(`Running.*\$ cd`)
		testenv.Write(t, gate, "")
		term.see(`Running.* ` + summary)
		if err := os.Remove(gate); err != nil {
			t.Fatal(err)
		}
	}
	run("Run file", "1 passed, 1 failed")
	term.see(`old +expected "old", got "néw"`)
	run("Update file", "1 passed, 1 updated")
	run("Run file", "2 passed")

	term.do("send-keys", ":wq", "Enter")
	testenv.Eventually(t, "the updated file", func() bool { return testenv.Read(filepath.Join(home, name)) == after })
	awaitServerExit(t, filepath.Join(home, filepath.Dir(name)))
}
