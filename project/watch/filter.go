package watch

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"shout/project/discover"
	"shout/project/environ"
)

// filter says which parts of a tree are not worth watching.
type filter interface {
	// refuse returns the paths of the candidates to pass over.
	refuse(candidates []candidate) map[string]bool
	// dependsOn reports whether a change of this file can change the answers, and reset forgets them.
	dependsOn(path string) bool
	reset()
}

// isClutter reports whether a name is one that version control or an editor uses for itself.
func isClutter(name string) bool {
	switch name {
	case ".git", ".hg", ".jj", ".svn", ".DS_Store":
		return true
	case "4913": // Vim makes this to see whether it may write in the folder.
		return true
	}
	isEmacs := strings.HasPrefix(name, ".#") || strings.HasPrefix(name, "#") && strings.HasSuffix(name, "#")
	isBackup := strings.HasSuffix(name, "~") || strings.HasSuffix(name, "___jb_tmp___") || strings.HasSuffix(name, "___jb_old___")
	isVimSwap, _ := filepath.Match(".*.sw[a-px]", name)
	return isEmacs || isBackup || isVimSwap || strings.HasSuffix(name, ".kate-swp")
}

// unsearched refuses the folders in which a search finds no tests.
type unsearched struct{}

func (unsearched) refuse(candidates []candidate) map[string]bool {
	refused := map[string]bool{}
	for _, c := range candidates {
		if c.isFolder && !discover.Searched(filepath.Base(c.path)) {
			refused[c.path] = true
		}
	}
	return refused
}

func (unsearched) dependsOn(string) bool { return false }

func (unsearched) reset() {}

// gitIgnored refuses what git ignores. Without git, or outside a repository, it refuses nothing.
type gitIgnored struct {
	// trees are those being watched. A repository that ignores a whole tree has no say within it.
	trees []string

	mu sync.Mutex
	// repositories holds the repository of each folder, or nil.
	repositories map[string]*repository
}

type repository struct {
	dir string
	// tracked returns the files in git's index, sorted.
	tracked func() []string
}

func (g *gitIgnored) dependsOn(path string) bool { return filepath.Base(path) == ".gitignore" }

func (g *gitIgnored) reset() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.repositories = nil
}

func (g *gitIgnored) refuse(candidates []candidate) map[string]bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	paths := map[*repository][]string{}
	for _, c := range candidates {
		if r := g.repositoryOf(filepath.Dir(c.path)); r != nil {
			paths[r] = append(paths[r], c.path)
		}
	}
	refused := map[string]bool{}
	for r := range paths {
		for _, path := range r.matchingRules(paths[r]) {
			if !r.tracks(path) {
				refused[path] = true
			}
		}
	}
	return refused
}

// tracks reports whether a file is in git's index.
func (g *gitIgnored) tracks(path string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	r := g.repositoryOf(filepath.Dir(path))
	return r != nil && r.tracks(path)
}

func (g *gitIgnored) repositoryOf(dir string) *repository {
	r, isKnown := g.repositories[dir]
	if isKnown {
		return r
	}
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
		r = &repository{dir: dir}
		r.tracked = sync.OnceValue(func() []string { return slices.Sorted(slices.Values(r.git(nil, "ls-files", "-z"))) })
	} else if parent := filepath.Dir(dir); parent != dir {
		r = g.repositoryOf(parent)
	}
	if r != nil && r.dir != dir && slices.Contains(g.trees, dir) && len(r.matchingRules([]string{dir})) > 0 {
		r = nil
	}
	if g.repositories == nil {
		g.repositories = map[string]*repository{}
	}
	g.repositories[dir] = r
	return r
}

// matchingRules returns the paths that git would ignore if it did not track them.
// With its index, git would go through all tracked files for each path.
func (r *repository) matchingRules(paths []string) []string {
	return r.git(paths, "check-ignore", "--no-index", "--stdin", "-z")
}

// tracks reports whether git tracks a file, or any in a folder.
func (r *repository) tracks(path string) bool {
	name, _ := filepath.Rel(r.dir, path)
	tracked := r.tracked()
	if _, found := slices.BinarySearch(tracked, name); found {
		return true
	}
	i, _ := slices.BinarySearch(tracked, name+"/")
	return i < len(tracked) && strings.HasPrefix(tracked[i], name+"/")
}

// git runs a command that reads and prints paths ending in NUL. One that fails names no path, so nothing is passed over.
func (r *repository) git(input []string, args ...string) []string {
	// A repository's settings can name a monitor, which git would start.
	cmd := exec.Command("git", append([]string{"-c", "core.fsmonitor=", "-C", r.dir}, args...)...)
	cmd.Env = append(environ.Inherit(false, nil), "GIT_FLUSH=0")
	cmd.Stdin = strings.NewReader(strings.Join(input, "\x00"))
	output, _ := cmd.Output()
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == 0 })
}
