// Bench times shout beside the bare shell and whichever peers are installed,
// and prints Markdown tables. It is not part of the tests.
//
//	go run ./bench [-runs N] [-only REGEXP] [runner] [suites] [features] [parallel] [server]
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

var (
	runs = flag.Int("runs", 9, "how many times to run each contender")
	only = flag.String("only", "", "run only the rows whose name matches this `regexp`")
	keep = flag.Bool("keep", false, "keep the generated files")

	root, shout string
)

func main() {
	if len(os.Args) > 1 && os.Args[1] == launchFlag {
		launch(os.Args[2:])
		return
	}
	log.SetFlags(0)
	flag.Parse()
	root = must(os.MkdirTemp("", "shout-bench-"))
	if *keep {
		fmt.Println("Files are in", root)
	} else {
		defer os.RemoveAll(root) //nolint:errcheck // a temporary directory
	}
	shout = filepath.Join(root, "shout")
	build := exec.Command("go", "build", "-trimpath", "-o", shout, "shout/cmd/shout")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	build.Stderr = os.Stderr
	check(build.Run())
	// What shout remembers of these runs stays out of the user's cache.
	check(os.Setenv("XDG_CACHE_HOME", filepath.Join(root, "cache")))

	fmt.Printf("%s/%s, %d cores, medians of %d runs in alternation\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), *runs)
	for _, part := range []struct {
		name string
		run  func()
	}{{"runner", benchRunner}, {"suites", benchSuites}, {"features", benchFeatures}, {"parallel", benchParallel}, {"server", benchServer}} {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), part.name) {
			part.run()
		}
	}
}

// check panics, so that the generated files are still removed.
func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func wanted(name string) bool { return regexp.MustCompile(*only).MatchString(name) }

// installed returns the first of some programs that is on PATH, or "".
func installed(names ...string) string {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func newDir() string { return must(os.MkdirTemp(root, "w")) }

func write(dir, name, text string) {
	path := filepath.Join(dir, name)
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(text), 0o644))
}

func dirWith(files map[string]string) string {
	dir := newDir()
	for name, text := range files {
		write(dir, name, text)
	}
	return dir
}

// repeat joins n pieces of text.
func repeat(n int, piece func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(piece(i))
	}
	return text.String()
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

func ms(d time.Duration) string {
	switch n := d.Seconds() * 1000; {
	case n < 1:
		return fmt.Sprintf("%.2f ms", n)
	case n < 20:
		return fmt.Sprintf("%.1f ms", n)
	default:
		return fmt.Sprintf("%.0f ms", n)
	}
}

func ratio(a, b time.Duration) string { return fmt.Sprintf("%.2fx", float64(a)/float64(b)) }

// timeBeside returns another's time, and its ratio to shout's.
func timeBeside(theirs, ours time.Duration) string {
	return ms(theirs) + " (" + ratio(theirs, ours) + ")"
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func table(titles ...string) {
	fmt.Println()
	row(titles...)
	row(slices.Repeat([]string{"---"}, len(titles))...)
}
