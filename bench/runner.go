package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

type command struct{ code, output string }

// workload is files that each hold the same commands.
type workload struct {
	name     string
	files    int
	commands []command
	options  []string
	bats     bool // the others would take bats minutes
}

var programs = []command{
	{"mkdir d", ""},
	{"touch d/a d/b", ""},
	{"ls d", "a\nb\n"},
	{"cp d/a d/c", ""},
	{"rm d/b", ""},
	{"ls d", "a\nc\n"},
	{"mv d e", ""},
	{"cat e/a", ""},
	{"basename e/c", "c\n"},
	{"seq 2", "1\n2\n"},
}

func numbers(n int) string { return repeat(n, func(i int) string { return strconv.Itoa(i+1) + "\n" }) }

func benchRunner() {
	echoes := make([]command, 10_000)
	for i := range echoes {
		echoes[i] = command{fmt.Sprint("echo line ", i), fmt.Sprintln("line", i)}
	}
	table("Workload", "shout", "Bare `sh`", "cram", "testscript", "bats")
	for _, w := range []workload{
		{name: "One file, 10 small programs", files: 1, commands: programs, bats: true},
		{name: "200 files of 5 programs", files: 200, commands: programs[:5], bats: true},
		{name: "The same, `--parallel`", files: 200, commands: programs[:5], options: []string{"--parallel"}},
		{name: "500 files of one `echo`", files: 500, commands: echoes[:1]},
		{name: "One file of 10,000 `echo`", files: 1, commands: echoes},
		{name: "One command, 500,000 lines", files: 1, commands: []command{{"seq 500000", numbers(500_000)}}},
	} {
		if !wanted(w.name) {
			continue
		}
		all := []*contender{w.shout(), w.floor(), w.cram(), w.testscript(), w.batsCore()}
		race(all...)
		cells := []string{w.name, ms(all[0].median()) + ", " + all[0].memory()}
		for _, c := range all[1:] {
			cell := ""
			if c != nil {
				cell = timeBeside(c.median(), all[0].median()) + ", " + c.memory()
			}
			cells = append(cells, cell)
		}
		row(cells...)
	}
}

// generate writes the workload in one tool's format, and returns the directory and the files' names.
func (w workload) generate(extension string, format func(i int, c command) string) (dir string, names []string) {
	dir = newDir()
	text := repeat(len(w.commands), func(i int) string { return format(i, w.commands[i]) })
	for i := range w.files {
		names = append(names, fmt.Sprintf("t%04d%s", i, extension))
		write(dir, names[i], text)
	}
	return dir, names
}

func (w workload) shout() *contender {
	dir, _ := w.generate(".shout", func(_ int, c command) string { return "$ " + c.code + "\n" + c.output })
	return &contender{dir: dir, args: append([]string{shout, "test"}, w.options...), proof: fmt.Sprint(w.files*len(w.commands), " passed in")}
}

// floor runs each file in a new sh and a fresh directory, and checks nothing. The directories are made beforehand.
func (w workload) floor() *contender {
	dir, names := w.generate(".sh", func(_ int, c command) string { return c.code + "\n" })
	c := &contender{args: []string{"sh", "-ec", `for f in "$0"/*.sh; do cd "${f##*/}"; sh -e "$f"; cd ..; done`, dir}}
	if w.files == 1 {
		c.args = []string{"sh", "-e", dir + "/" + names[0]}
	}
	c.reset = func() {
		c.dir = newDir()
		for _, name := range names {
			check(os.Mkdir(c.dir+"/"+name, 0o700))
		}
	}
	return c
}

func (w workload) cram() *contender {
	program := installed("cram", "cram3")
	if program == "" {
		return nil
	}
	dir, names := w.generate(".t", func(_ int, c command) string {
		return "  " + strings.ReplaceAll(strings.TrimSuffix("$ "+c.code+"\n"+c.output, "\n"), "\n", "\n  ") + "\n"
	})
	return &contender{dir: dir, args: append([]string{program}, names...), proof: fmt.Sprintf("Ran %d tests, 0 skipped, 0 failed", w.files)}
}

func (w workload) testscript() *contender {
	program := installed("testscript")
	if program == "" {
		return nil
	}
	dir, names := w.generate(".txtar", func(i int, c command) string {
		check := "! stdout .\n"
		if c.output != "" {
			check = fmt.Sprintf("cmp stdout .want%d\n", i)
		}
		if len(w.commands) > 100 {
			check = fmt.Sprintf("stdout '^%s$'\n", strings.TrimSpace(c.output))
		}
		script := "exec " + c.code + "\n" + check
		if i == len(w.commands)-1 && len(w.commands) <= 100 {
			script += repeat(len(w.commands), func(i int) string {
				if w.commands[i].output == "" {
					return ""
				}
				return fmt.Sprintf("-- .want%d --\n%s", i, w.commands[i].output)
			})
		}
		return script
	})
	return &contender{dir: dir, args: append([]string{program}, names...), proof: "PASS"}
}

func (w workload) batsCore() *contender {
	program := installed("bats")
	if program == "" || !w.bats {
		return nil
	}
	dir, names := w.generate(".bats", func(i int, c command) string {
		text := fmt.Sprintf("run %s\n[ $status = 0 ]\n[ \"$output\" = '%s' ]\n", c.code, strings.TrimSpace(c.output))
		if i == 0 {
			text = "@test all {\ncd \"$BATS_TEST_TMPDIR\"\n" + text
		}
		if i == len(w.commands)-1 {
			text += "}\n"
		}
		return text
	})
	return &contender{dir: dir, args: append([]string{program}, names...), proof: fmt.Sprint("ok ", w.files)}
}

func benchParallel() {
	jobs := []int{1, 2, 4, 8, 16, 32}
	titles := []string{"Tests"}
	for _, n := range jobs {
		titles = append(titles, fmt.Sprintf("`-j %d`", n))
	}
	table(titles...)
	for _, w := range []workload{
		{name: "200 files of 5 programs", files: 200, commands: programs[:5]},
		{name: "32 files that compute", files: 32, commands: []command{{"awk 'BEGIN { while (i < 1000000) i++ }'", ""}}},
		{name: "32 files that sleep 50 ms", files: 32, commands: []command{{"sleep 0.05", ""}}},
	} {
		if !wanted(w.name) {
			continue
		}
		var all []*contender
		for _, n := range jobs {
			w.options = []string{"-j", strconv.Itoa(n)}
			all = append(all, w.shout())
		}
		race(all...)
		cells := []string{w.name}
		for _, c := range all {
			cells = append(cells, ms(c.median()))
		}
		row(cells...)
	}
}
