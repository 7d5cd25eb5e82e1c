package history

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"shout/internal/testenv"
	"shout/project/config"
	"shout/project/discover"
	"shout/project/source"
	"shout/runner"
	"shout/runner/event"
)

// project runs real transcripts. The command "ok NAME" fails while there is a file NAME.bad beside them.
type project struct {
	*testing.T
	dir   string
	cache cache
}

const header = "@def ok ok() { test ! -e \"$SHOUT_SOURCE_DIR/$1.bad\"; }; ok\n"

func newProject(t *testing.T, files map[string]string) *project {
	t.Parallel()
	return &project{t, testenv.Dir(t, files), cache(t.TempDir() + "/new")}
}

func (p *project) history() *History {
	h := New()
	h.cache = p.cache
	return h
}

func (p *project) find(paths ...string) []discover.Target {
	found, err := discover.Find(p.Context(), paths, config.NewTree(p.dir, nil), &source.Files{})
	if err != nil {
		p.Fatal(err)
	}
	return found.Files
}

func (p *project) runWith(ctx context.Context, h *History, targets []discover.Target) {
	h.Begin(targets)
	if err := runner.Run(ctx, targets, runner.Options{Settings: targets[0].Settings, Files: &source.Files{}}, h.Observe); err != nil {
		p.Fatal(err)
	}
	h.Save()
}

func (p *project) run(paths ...string) { p.runWith(p.Context(), p.history(), p.find(paths...)) }

func (p *project) runFailed() {
	h := p.history()
	p.runWith(p.Context(), h, h.Failed(p.find(), &source.Files{}))
}

func (p *project) mend(name string) {
	if err := os.Remove(filepath.Join(p.dir, name+".bad")); err != nil {
		p.Fatal(err)
	}
}

// wantFailed takes each file's name, followed by the one-based lines of its cases.
func (p *project) wantFailed(want string) {
	p.Helper()
	var got []string
	for _, target := range p.history().Failed(p.find(), &source.Files{}) {
		got = append(got, target.Name)
		for _, line := range target.Lines {
			got = append(got, fmt.Sprint(line+1))
		}
	}
	if strings.Join(got, " ") != want {
		p.Errorf("got %q, want %q", got, want)
	}
}

func TestAPartialRunForgetsOnlyWhatItRetried(t *testing.T) {
	p := newProject(t, map[string]string{
		"a.shout": "$ true\n", "b.shout": header + "$ n=1\n$ ok $n\n$ n=2\n$ ok $n\n$ true\n", "c.shout": "@nonsense\n$ true\n", "2.bad": "",
	})
	p.wantFailed("")
	p.run()
	p.wantFailed("b.shout c.shout")
	if h := p.history(); h.FailuresFirst(p.find())[2].Name != "a.shout" || h.Expected(p.dir+"/a.shout") == 0 {
		t.Error("a.shout is not last, or has no duration")
	}
	p.mend("2")
	p.run("a.shout", "b.shout:3")
	p.wantFailed("b.shout c.shout")
	p.run("b.shout:5")
	p.wantFailed("c.shout")
}

func TestCasesAreFoundAgain(t *testing.T) {
	const text = "@isolate\n" + header + "## One\n$ ok 1\n## Two\n$ ok 2\n## Three\n$ ok 3\n"
	p := newProject(t, map[string]string{"a.shout": text, "1.bad": "", "3.bad": ""})
	p.run()
	p.wantFailed("a.shout 3 7")
	testenv.Write(t, p.dir+"/a.shout", "\n"+strings.Replace(text, "ok 1", "true", 1))
	p.wantFailed("a.shout 4 8")
	p.runFailed()
	p.wantFailed("a.shout 8")
	testenv.Write(t, p.dir+"/a.shout", strings.Replace(text, "Three", "Renamed", 1))
	p.wantFailed("a.shout")
}

func TestASharedCommandIsRetriedInItsCase(t *testing.T) {
	const shared = `$ cd "$SHOUT_SOURCE_DIR"; mkdir first 2>/dev/null || ! mkdir second 2>/dev/null` + "\n"
	p := newProject(t, map[string]string{"a.shout": "@isolate\n" + shared + "## One\n$ true\n## Two\n$ true\n"})
	p.run()
	p.wantFailed("a.shout 5")
	p.run("a.shout:3")
	p.wantFailed("a.shout 5")
	p.runFailed()
	p.wantFailed("")
}

func TestFilesThatNeverStartedDidNotRun(t *testing.T) {
	p := newProject(t, map[string]string{"a.shout": "$ true\n", "b.shout": "$ true\n"})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p.runWith(ctx, p.history(), p.find())
	p.wantFailed("a.shout b.shout")
	h := p.history()
	h.Mended(p.dir + "/a.shout")
	h.Save()
	p.wantFailed("b.shout")
}

func TestRunsAtOnceAllCount(t *testing.T) {
	files := map[string]string{}
	for i := range 8 {
		files[fmt.Sprint(i, ".shout")] = "$ true\n"
	}
	p := newProject(t, files)
	var saving sync.WaitGroup
	for _, target := range p.find() {
		saving.Go(func() {
			h := p.history()
			h.Begin([]discover.Target{target})
			h.Save()
		})
	}
	saving.Wait()
	p.wantFailed("0.shout 1.shout 2.shout 3.shout 4.shout 5.shout 6.shout 7.shout")
}

func TestABrokenCacheIsAnEmptyOne(t *testing.T) {
	p := newProject(t, map[string]string{"a.shout": "$ false\n"})
	path := fmt.Sprintf("%s/%016x", p.cache, keyOf(p.dir))
	testenv.Write(t, path, "\x00\"a.shout\"\t\n\"\t1\tx\n")
	p.wantFailed("")
	p.run()
	p.wantFailed("a.shout")
	if os.Remove(path) != nil || syscall.Mkfifo(path, 0o600) != nil {
		t.Fatal("cannot make a pipe")
	}
	for _, p.cache = range []cache{p.cache, "", cache(p.dir + "/a.shout")} {
		p.run()
		p.wantFailed("")
	}
}

func TestPruning(t *testing.T) {
	p := newProject(t, map[string]string{"a.shout": "$ false\n", "gone/b.shout": "$ false\n"})
	p.run()
	if err := os.RemoveAll(p.dir + "/gone"); err != nil {
		t.Fatal(err)
	}
	p.cache.prune()
	if entries, _ := os.ReadDir(string(p.cache)); len(entries) != 1 {
		t.Errorf("the cache has %v", entries)
	}
	p.wantFailed("a.shout")
}

// BenchmarkSmallRun is all that the history adds to a run of one file, in a directory of twenty.
func BenchmarkSmallRun(b *testing.B) {
	dir := testenv.Dir(b, nil)
	b.Setenv("XDG_CACHE_HOME", b.TempDir())
	run := func(path string) {
		h := New()
		h.Expected(path)
		h.Begin([]discover.Target{{Path: path}})
		h.Observe(&event.FileEnd{File: &event.File{Path: path}, Complete: true, Duration: time.Millisecond})
		h.Save()
	}
	for i := range 20 {
		path := fmt.Sprint(dir, "/", i, ".shout")
		testenv.Write(b, path, "")
		run(path)
	}
	for b.Loop() {
		run(dir + "/0.shout")
	}
}
