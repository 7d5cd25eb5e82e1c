package dialect

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"shout/parser/shellscan"
	"shout/parser/suggest"
	"shout/project/source"
)

// Command is a shell as a user names it.
type Command struct {
	Args    []string
	Dialect *Dialect
}

// ParseCommand reads a shell and its arguments. A relative path is taken from dir.
func ParseCommand(line, dir string) (Command, error) {
	args, err := shellscan.Fields(line)
	if err != nil {
		return Command{}, err
	}
	if len(args) == 0 || args[0] == "" {
		return Command{}, errors.New("a shell is missing")
	}
	if strings.Contains(args[0], "/") && !filepath.IsAbs(args[0]) {
		args[0] = filepath.Join(dir, args[0])
	}
	// Later words count, for "env -i bash" and "busybox sh".
	for _, word := range args {
		for _, d := range All {
			if strings.HasPrefix(filepath.Base(word), d.Name) && (word == args[0] || !strings.Contains(word, "=")) {
				return Command{args, d}, nil
			}
		}
	}
	return Command{args, Sh}, nil
}

// Find returns the shell's executable. It looks on a test's PATH and then on shout's own,
// so that a file may narrow its PATH without losing its shell.
func (c Command) Find(path string) (string, error) {
	if program := LookPath(c.Args[0], path+":"+os.Getenv("PATH")); program != "" {
		return program, nil
	}
	if strings.Contains(c.Args[0], "/") {
		return "", fmt.Errorf("the shell %q is not an executable file", c.Args[0])
	}
	names := Names()
	if slices.Contains(names, c.Args[0]) {
		names = nil
	}
	return "", fmt.Errorf("the shell %q is not on PATH%s", c.Args[0], suggest.Hint(c.Args[0], names))
}

// Finder is Command.Find for many files. Searching a PATH of 15 folders takes a tenth of the time to run a
// one-line file, and a quarter of the time to check one. The zero value is ready, and safe for several goroutines.
type Finder struct{ found sync.Map }

// Find returns the executable that it found before, for as long as that is there.
func (f *Finder) Find(c Command, path string) (string, error) {
	key := [2]string{c.Args[0], path}
	if program, known := f.found.Load(key); known && isExecutable(program.(string)) {
		return program.(string), nil
	}
	program, err := c.Find(path)
	if err == nil {
		f.found.Store(key, program)
	}
	return program, err
}

// LookPath returns the executable that name stands for, or "". Unlike
// exec.LookPath, it searches a test's PATH and not the process's own.
func LookPath(name, path string) string {
	candidates := []string{name}
	if !strings.Contains(name, "/") {
		candidates = nil
		for _, dir := range filepath.SplitList(path) {
			if filepath.IsAbs(dir) {
				candidates = append(candidates, dir+"/"+name)
			}
		}
	}
	for _, file := range candidates {
		if isExecutable(file) {
			return file
		}
	}
	return ""
}

func isExecutable(file string) bool {
	var info unix.Stat_t
	return unix.Stat(file, &info) == nil && info.Mode&unix.S_IFMT == unix.S_IFREG && unix.Access(file, unix.X_OK) == nil
}

// Programs yields the directory and the name of each program on a PATH that starts with a prefix.
func Programs(path, prefix string) iter.Seq2[string, string] {
	isCandidate := func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), prefix) && !e.IsDir() }
	return func(yield func(dir, name string) bool) {
		for _, dir := range filepath.SplitList(path) {
			entries, _ := source.List(dir, isCandidate) // PATH may name what does not exist
			for _, entry := range entries {
				if isProgram(dir, entry) && !yield(dir, entry.Name()) {
					return
				}
			}
		}
	}
}

// isProgram is isExecutable without asking again what the listing has said. That takes a tenth off a completion.
func isProgram(dir string, entry fs.DirEntry) bool {
	file := dir + "/" + entry.Name()
	if entry.Type().IsRegular() {
		return unix.Access(file, unix.X_OK) == nil
	}
	return isExecutable(file)
}
