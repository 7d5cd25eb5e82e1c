package watch

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shout/internal/testenv"
	"shout/project/config"
	"shout/project/discover"
	"shout/project/source"
)

// project is a loop over the folder "p" of dir.
type project struct {
	*testing.T
	loop *Loop
	dir  string
}

func newProject(t *testing.T, script string) *project {
	t.Parallel()
	dir := testenv.Dir(t, map[string]string{
		"p/a.shout": "@setup ../common.shout\n$ true\n", "p/b.shout": "@copy data\n$ true\n", "p/c.shout": "$ true\n",
		"common.shout": "", "p/data/x": "", "p/main.c": "",
	}) + "/p"
	sh(t, dir, script)
	find := func(ctx context.Context) ([]discover.Target, error) {
		files := &source.Files{}
		found, err := discover.Find(ctx, []string{dir}, config.NewTree(dir, nil), files)
		if err != nil {
			return nil, err
		}
		tests, _ := found.Tests(files, false)
		return tests, found.SettingsErr
	}
	loop, err := NewLoop(t.Context(), Options{Trees: []string{dir}, Find: find})
	must(t, err)
	t.Cleanup(loop.Close)
	loop.aftermath = 0 // so that no test depends on how soon it edits
	return &project{t, loop, dir}
}

// edit runs a script as the user, once the file system's clock has passed the end of the last run.
func (p *project) edit(script string) string {
	p.Helper()
	testenv.Eventually(p, "the clock", func() bool {
		testenv.Write(p, p.dir+"/clock~", "")
		return changeTime(p.dir + "/clock~").After(p.loop.lastEnd)
	})
	sh(p, p.dir, script)
	settle(p, p.loop.watcher, p.dir)
	return p.next()
}

// run runs a script as a run of every test.
func (p *project) run(script string) string {
	p.Helper()
	end := p.loop.Begin(true)
	sh(p, p.dir, script)
	settle(p, p.loop.watcher, p.dir)
	if got := p.next(); got != "" {
		p.Errorf("during a run: %s", got)
	}
	end()
	return p.next()
}

func (p *project) next() string {
	rerun, err := p.loop.next(p.Context())
	if err != nil {
		return "error"
	}
	var words []string
	if rerun.Everything {
		words = append(words, "before")
	}
	for _, target := range rerun.Targets {
		words = append(words, strings.TrimSuffix(target.Name, ".shout"))
	}
	for _, path := range rerun.Deleted {
		words = append(words, "-"+filepath.Base(path))
	}
	for range rerun.Ignored {
		words = append(words, "ignored")
	}
	return strings.Join(words, " ")
}

func (p *project) want(got, want string) {
	p.Helper()
	if got != want {
		p.Errorf("got %q, want %q", got, want)
	}
}

const all = "before a b c"

func TestWhatAChangeReruns(t *testing.T) {
	p := newProject(t, "git init -q; echo 'data\n*.o' > .gitignore")
	p.want(p.run(":"), "")
	p.want(p.edit("touch c.shout"), "c")
	p.want(p.edit("cp a.shout tmp; mv tmp a.shout"), "a")
	p.want(p.edit("echo >> ../common.shout"), "a")
	p.want(p.edit("mkdir data/d; touch data/d/new"), "b")
	p.want(p.edit("touch main.o"), "")
	p.want(p.edit("touch main.c"), all)
	p.want(p.edit("echo '@copy more' > ../common.shout"), "a")
	p.want(p.edit("touch ../more"), "a")
	p.want(p.edit("mkdir t; echo '$ true' > t/d.shout"), "t/d")
	p.want(p.edit("rm -r t"), "-d.shout")
	p.want(p.edit("echo '@setup c.shout' > b.shout"), "b -c.shout")
	p.want(p.edit("echo '$ true' > b.shout"), "b c")
	p.want(p.edit(`echo 'setup = ["../project.shout"]' > shout.toml`), all)
	p.want(p.edit("touch ../project.shout"), "a b c")
}

func TestMarkdownIsATestWhileItAsksToBe(t *testing.T) {
	p := newProject(t, `echo 'include = ["*.md", "c.shout"]' > shout.toml; touch d.md`)
	p.want(p.edit("echo '<!-- shout $ true -->' > d.md"), "d.md")
	p.want(p.edit("echo >> d.md"), "d.md")
	p.want(p.edit("echo prose > d.md"), "-d.md")
}

func TestAFaultInTheSettingsLosesNoChange(t *testing.T) {
	p := newProject(t, ":")
	sh(t, p.dir, "echo '[' > shout.toml; touch c.shout")
	settle(t, p.loop.watcher, p.dir)
	if _, err := p.loop.Wait(t.Context()); err == nil {
		t.Fatal("there is no error")
	}
	p.want(p.next(), "")
	p.want(p.run(":"), "error")
	p.want(p.next(), "")
	sh(t, p.dir, ": > new; mv new shout.toml")
	settle(t, p.loop.watcher, p.dir)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	rerun, err := p.loop.Wait(ctx)
	must(t, err)
	p.want(fmt.Sprint(len(rerun.Changed), len(rerun.Targets)), "2 3")
	p.loop.Close()
	if _, err := p.loop.Wait(ctx); !errors.Is(err, ErrClosed) {
		t.Error(err)
	}
}

func TestAChangeDuringARunIsNotLost(t *testing.T) {
	p := newProject(t, ":")
	p.want(p.run("echo >> c.shout"), "c")
	p.want(p.edit("echo >> main.c"), all)
	for range limitIfEdited - 1 {
		p.want(p.run("echo >> main.c"), all)
	}
	p.want(p.run(":"), "")
}

func TestARunsOwnFilesEndTheLoop(t *testing.T) {
	for script, want := range map[string]string{
		"touch scrap; rm scrap":        "",
		"echo same > main.c":           all + ",",
		"echo >> log":                  all + ",ignored",
		"echo >> main.c":               all + "," + all + ",ignored",
		"mktemp ./XXXXXX":              all + "," + all + ",ignored",
		"touch $(mktemp -d ./XXXXX)/x": all + "," + all + ",ignored",
		"echo >> data/x":               "b,b,b,ignored",
		"echo >> c.shout":              "c,c,c,ignored",
	} {
		t.Run(script, func(t *testing.T) {
			p := newProject(t, ":")
			reruns := []string{p.run(script)}
			for last := reruns[0]; last != "" && last != "ignored" && len(reruns) < 20; reruns = append(reruns, last) {
				last = p.run(script)
			}
			p.want(strings.Join(reruns, ","), want)
			// From then on, a save costs one run.
			p.want(p.edit("touch a.shout"), "a")
			p.want(p.run(script), "")
		})
	}
}

func TestAnOutputThatStopsChangingCountsAgain(t *testing.T) {
	p := newProject(t, ":")
	p.run("echo >> log")
	p.want(p.run("echo >> log"), "ignored")
	p.want(p.edit("echo >> log"), all)
	p.want(p.run(":"), "")
	p.want(p.edit("touch a.shout"), "a")
	p.want(p.run("echo >> log"), all)
}

func TestAnUpdateRerunsNothing(t *testing.T) {
	p := newProject(t, ":")
	end := p.loop.Begin(true)
	sh(t, p.dir, "cp c.shout .tmp; echo new >> .tmp; mv .tmp c.shout")
	p.loop.Wrote(p.dir + "/c.shout")
	settle(t, p.loop.watcher, p.dir)
	end()
	p.want(p.next(), "")
	p.want(p.edit("echo >> c.shout"), "c")
}

func TestWritesJustAfterEachRunEndTheLoop(t *testing.T) {
	p := newProject(t, ":")
	p.loop.aftermath = time.Hour
	p.loop.cacheDir = p.dir + "/cache"
	p.want(p.edit("mkdir cache; touch cache/history"), "")
	for range limitIfLate - 1 {
		p.loop.Begin(true)()
		p.want(p.edit("echo >> log"), all)
	}
	p.loop.Begin(true)()
	p.want(p.edit("echo >> log; echo >> c.shout"), "c ignored")
}
