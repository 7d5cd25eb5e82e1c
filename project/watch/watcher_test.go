package watch

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"shout/internal/testenv"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sh(t testing.TB, dir, script string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// settle returns once the watcher has seen all that has happened. Events come in order, so it waits for one more file.
func settle(t testing.TB, w *Watcher, dir string) {
	t.Helper()
	marker := dir + "/marker"
	for _, isThere := range []bool{true, false} {
		if isThere {
			testenv.Write(t, marker, "")
		} else {
			must(t, os.Remove(marker))
		}
		testenv.Eventually(t, "the marker", func() bool {
			w.mu.Lock()
			defer w.mu.Unlock()
			_, isKnown := w.index.lookUp(marker)
			return isKnown == isThere
		})
	}
}

// taken returns the changes as "+created ~modified -deleted".
func taken(t *testing.T, w *Watcher, dir string) string {
	t.Helper()
	changes, err := w.Take()
	must(t, err)
	var words []string
	for _, c := range changes {
		words = append(words, "+~-"[c.Kind:c.Kind+1]+strings.TrimPrefix(c.Path, dir+"/"))
	}
	return strings.Join(words, " ")
}

func start(t testing.TB, f filter, tree string) *Watcher {
	w, err := newWatcher(f)
	must(t, err)
	t.Cleanup(w.Close)
	must(t, w.AddTree(tree))
	return w
}

// play runs each script in turn, and checks the changes that follow it.
func play(t *testing.T, w *Watcher, dir, tree string, steps ...string) {
	t.Helper()
	for ; len(steps) > 0; steps = steps[2:] {
		sh(t, dir, steps[0])
		settle(t, w, tree)
		if got := taken(t, w, dir); got != steps[1] {
			t.Errorf("%s: got %q, want %q", steps[0], got, steps[1])
		}
	}
}

func TestATree(t *testing.T) {
	t.Parallel()
	dir := testenv.Dir(t, map[string]string{"a": "", "d/e/f": ""})
	play(t, start(t, unsearched{}, dir), dir, dir,
		"echo >> a; chmod +x d/e/f; touch d", "~a ~d/e/f",
		"echo > a.new; mv a.new a", "~a",
		"touch 4913 .a.swp; mv a a~; echo > a", "~a",
		"mkdir -p n/m .git .hidden node_modules; touch n/m/x .git/x .hidden/x node_modules/x", "+n/m/x",
		"mkdir o; mv d o/p", "-d/e/f +o/p/e/f",
		"echo > o/p/e/f", "~o/p/e/f",
		"mv o q; mv n o; mv q n", "-n/m/x +n/p/e/f +o/m/x -o/p/e/f",
		"echo > o/m/x; echo > n/p/e/f", "~n/p/e/f ~o/m/x",
		"rm -r o a; mkdir -p o/m a; touch o/m/x a/b", "-a +a/b ~o/m/x",
		"echo > o/m/x; ln -s . loop", "+loop ~o/m/x",
	)
}

func TestExtras(t *testing.T) {
	t.Parallel()
	dir := testenv.Dir(t, map[string]string{"tree/.hidden/a": "", "out/file": "", "out/other": "", "out/folder/x": ""})
	sh(t, dir, "ln -s tree link")
	w := start(t, unsearched{}, dir+"/link")
	must(t, w.SetExtra([]string{dir + "/tree/.hidden/a", dir + "/out/file", dir + "/out/folder", dir + "/not/yet/there"}))
	play(t, w, dir, dir+"/tree",
		"touch tree/new out/other out/folder/x; mv out/other out/file", "+link/new ~out/file ~out/folder/x",
		"touch tree/.hidden/a tree/.hidden/b", "~link/.hidden/a ~tree/.hidden/a",
		"mkdir not", "",
		"mkdir not/yet; touch not/yet/there", "+not/yet/there",
		"rm -r not", "-not/yet/there",
		"mkdir -p not/yet; touch not/yet/there", "+not/yet/there",
	)
	must(t, w.SetExtra(nil))
	play(t, w, dir, dir+"/tree", "touch out/file out/folder/x", "")
}

func TestWhatGitIgnores(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "git")
	dir := testenv.Dir(t, map[string]string{".gitignore": "build/\n*.log\n", "build/x": "", "build/kept": "", "logs/a.log": "", "inner/.gitignore": "own\n"})
	sh(t, dir, "git init -q; git add -f build/kept; git init -q inner")
	play(t, start(t, &gitIgnored{}, dir), dir, dir,
		"touch build/x build/kept logs/a.log logs/new ':odd *.log' inner/own inner/b.log; mkdir -p d/build; touch d/build/x", "~build/kept +inner/b.log +logs/new",
	)
	sh(t, dir, "mkdir build/project")
	tree := dir + "/build/project"
	play(t, start(t, &gitIgnored{trees: []string{tree}}, tree), tree, tree, "touch a", "+a")
}

func TestAChangedIgnoreFile(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "git")
	dir := testenv.Dir(t, map[string]string{".gitignore": "old\n", "old/x": "", "new/x": ""})
	sh(t, dir, "git init -q")
	w := start(t, &gitIgnored{}, dir)
	sh(t, dir, "echo new > .gitignore")
	settle(t, w, dir)
	taken(t, w, dir)
	play(t, w, dir, dir, "touch old/x new/x", "~old/x")
}

func TestNothingIsLostToAnOverflow(t *testing.T) {
	t.Parallel()
	queue, err := strconv.Atoi(strings.TrimSpace(testenv.Read("/proc/sys/fs/inotify/max_queued_events")))
	if err != nil || queue > 1<<17 {
		t.Skip("the system's queue cannot be filled")
	}
	dir := testenv.Dir(t, map[string]string{"a": "", "b": "", "changed": "", "deleted": ""})
	w := start(t, unsearched{}, dir)
	w.mu.Lock()
	// Two files take turns, since the system merges an event with the one before it.
	for i := range 2 * queue {
		must(t, os.Chmod(dir+"/"+"ab"[i%2:i%2+1], 0o600))
	}
	sh(t, dir, "echo > changed; rm deleted; mkdir new; touch new/x")
	w.mu.Unlock()
	settle(t, w, dir)
	if got := taken(t, w, dir); got != "~a ~b ~changed -deleted +new/x" {
		t.Error(got)
	}
	play(t, w, dir, dir, "echo > new/x", "~new/x")
}

func TestTheLimitOnWatches(t *testing.T) {
	t.Parallel()
	// In a user namespace of its own, the limit is this process's alone.
	const lower = "echo 2 > /proc/sys/user/max_inotify_watches"
	if os.Getenv("SHOUT_TEST_LIMIT") == "" {
		if exec.Command("unshare", "-r", "sh", "-c", lower).Run() != nil {
			t.Skip("there are no user namespaces here")
		}
		sh(t, ".", fmt.Sprintf(`SHOUT_TEST_LIMIT=1 unshare -r sh -c '%s && exec "$0" -test.run=%s' '%s'`, lower, t.Name(), os.Args[0]))
		return
	}
	dir := testenv.Dir(t, map[string]string{"a/x": "", "b/x": ""})
	w, err := New()
	must(t, err)
	defer w.Close()
	if err := w.AddTree(dir); err == nil || !strings.Contains(err.Error(), "/b: the system's limit on watched folders") {
		t.Error(err)
	}
	play(t, w, dir, dir, "touch a/x", "~a/x")
}

// BenchmarkSave is the time from a save to its batch, in a repository of 50,000 files.
func BenchmarkSave(b *testing.B) {
	dir := testenv.Dir(b, nil)
	for i := range 50_000 {
		testenv.Write(b, fmt.Sprintf("%s/%d/%d/%d.c", dir, i/1000, i/20, i), "")
	}
	sh(b, dir, "echo '*.o' > .gitignore; touch a.o; git init -q; git add .")
	began := time.Now()
	w := start(b, &gitIgnored{}, dir)
	startup := time.Since(began)
	for b.Loop() {
		testenv.Write(b, dir+"/0/0/0.c", "x")
		<-w.Ready()
		_, _ = w.Take()
	}
	b.ReportMetric(float64(startup.Milliseconds()), "ms/start")
}
