package discover

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shout/parser"
	"shout/project/config"
	"shout/project/dialect"
	"shout/project/plan"
	"shout/project/source"
)

// Uses is what one transcript, or a shout.toml, says about setup files.
type Uses struct {
	// Setups are the real paths of the files that it names.
	Setups []string
	// Shell is the one that it runs them in, if it chooses.
	Shell *dialect.Command
}

// User is a file that names setup files.
type User struct {
	// Real is Path without symlinks.
	Path, Real string
	// IsProject is set for a shout.toml.
	IsProject bool
	Uses
}

// UsesOf returns what a parsed transcript says about setup files.
func UsesOf(path string, file *parser.File) Uses { return usesOf(path, file, source.RealDirs{}) }

func usesOf(path string, file *parser.File, dirs source.RealDirs) Uses {
	var uses Uses
	for _, d := range plan.Directives(path, file, plan.OwnFile) {
		switch d.Name {
		case "setup":
			uses.Setups = append(uses.Setups, dirs.Real(d.Target()))
		case "shell":
			if command, err := dialect.ParseCommand(d.Value, filepath.Dir(path)); err == nil {
				uses.Shell = &command
			}
		}
	}
	return uses
}

// ProjectUses returns what some settings say about setup files, and whether they name the file at path.
func ProjectUses(path string, settings *config.Settings) (Uses, bool) {
	uses := usesOfProject(settings)
	return uses, len(uses.Setups) > 0 && slices.Contains(uses.Setups, source.Real(path))
}

func usesOfProject(settings *config.Settings) Uses {
	var uses Uses
	for _, path := range settings.Setup {
		uses.Setups = append(uses.Setups, source.Real(path))
	}
	return uses
}

// readUses is UsesOf for a file. One that cannot be read uses nothing.
func readUses(path string, files *source.Files, dirs source.RealDirs) Uses {
	const directive = "@setup"
	format := plan.FormatOf(path)
	if !format.Directives {
		return Uses{}
	}
	text, _ := files.Read(path)
	if !strings.Contains(text.Body, directive) {
		return Uses{}
	}
	file := format.Parse(text.Body, filepath.Dir(path))
	uses := usesOf(path, file, dirs)
	// One that comes too late is a mistake, and no reason to run its setup file as a test.
	for _, problem := range file.Problems() {
		if problem.Code != "late-directive" {
			continue
		}
		if value, ok := strings.CutPrefix(file.ContentAt(problem.Range.Start.Line).Text, directive); ok {
			uses.Setups = append(uses.Setups, dirs.Real(config.Resolve(filepath.Dir(path), strings.TrimSpace(value))))
		}
	}
	return uses
}

// Reach says where to look for the users of setup files.
type Reach bool

const (
	// InSearch looks at the files found or excluded, and at every shout.toml that the search came to.
	InSearch Reach = false
	// InProject also looks at the other transcripts of those files' projects and directories.
	InProject Reach = true
)

// Setups returns, by real path, the files that are named as setup files, and what the first user of each says.
func (f *Found) Setups(files *source.Files, reach Reach) map[string]Uses {
	users := slices.Concat(f.Files, f.excluded)
	if reach == InProject {
		users = withNeighbours(f.withRestOfProjects(users))
	}
	named := namedByTranscripts(users, files)
	for _, settings := range f.projects {
		uses := usesOfProject(settings)
		for _, path := range uses.Setups {
			if _, ok := named[path]; !ok {
				named[path] = uses
			}
		}
	}
	return named
}

func namedByTranscripts(targets []Target, files *source.Files) map[string]Uses {
	named := map[string]Uses{}
	if len(targets) < 2 {
		return named
	}
	var order []string
	uses := map[string]Uses{}
	dirs := source.RealDirs{}
	for _, t := range targets {
		if u := readUses(t.Path, files, dirs); len(u.Setups) > 0 {
			path := dirs.Real(t.Path)
			uses[path] = u
			order = append(order, path)
		}
	}
	for _, path := range slices.Backward(order) {
		for _, setup := range uses[path].Setups {
			named[setup] = uses[path]
		}
	}

	// Files that only name each other would all vanish. They stay, to fail.
	reached := map[string]bool{}
	var reach func(path string)
	reach = func(path string) {
		if !reached[path] {
			reached[path] = true
			for _, setup := range uses[path].Setups {
				reach(setup)
			}
		}
	}
	for _, path := range order {
		if _, isSetup := named[path]; !isSetup {
			reach(path)
		}
	}
	for _, path := range order {
		if !reached[path] {
			delete(named, path)
		}
	}
	return named
}

// Tests parts the files found into tests and setup files.
func (f *Found) Tests(files *source.Files, reach Reach) (tests, setupFiles []Target) {
	named := f.Setups(files, reach)
	if len(named) == 0 {
		return f.Files, nil
	}
	dirs := source.RealDirs{}
	for _, t := range f.Files {
		if _, isSetup := named[dirs.Real(t.Path)]; isSetup {
			setupFiles = append(setupFiles, t)
		} else {
			tests = append(tests, t)
		}
	}
	return tests, setupFiles
}

// maxWithoutProject is how many files are looked at for the users of a setup file when no
// shout.toml says where the project ends. The working directory may then be the user's home.
const maxWithoutProject = 20_000

// withRestOfProjects returns the targets, and the transcripts of their projects that the search did not come to.
func (f *Found) withRestOfProjects(targets []Target) []Target {
	all := slices.Clone(targets)
	seen := map[string]bool{}
	for _, t := range targets {
		seen[t.Path] = true
	}
	searched := slices.Clone(f.dirs)
	for _, t := range f.Files {
		root := t.Settings.Root()
		if !t.Format.MayBeSetup || !config.Within(root, t.Path) || slices.ContainsFunc(searched, func(dir string) bool { return config.Within(dir, root) }) {
			continue
		}
		searched = append(searched, root)
		ctx, stop := context.WithCancel(context.Background())
		count := 0
		walk(ctx, root, func(path string) {
			count++
			if count > maxWithoutProject && t.Settings.File == "" {
				stop()
			}
			if !seen[path] && plan.FormatOf(path).Directives {
				seen[path] = true
				all = append(all, Target{Path: path})
			}
		})
		stop()
	}
	return all
}

// withNeighbours returns the targets and the other transcripts in their directories.
func withNeighbours(targets []Target) []Target {
	all := slices.Clone(targets)
	seen := map[string]bool{}
	for _, t := range targets {
		seen[t.Path] = true
	}
	for _, t := range targets {
		dir := filepath.Dir(t.Path)
		if seen[dir] {
			continue
		}
		seen[dir] = true
		entries, _ := os.ReadDir(dir) // without them, only less is known
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if !seen[path] && plan.FormatOf(path).Directives {
				all = append(all, Target{Path: path})
			}
		}
	}
	return all
}
