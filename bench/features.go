package main

import (
	"fmt"
	"strconv"
	"strings"
)

// feature is a use of shout that can be made at any size.
type feature struct {
	name string
	size int
	// files returns the files for a size.
	files  func(n int) map[string]string
	args   string
	status int
	proof  string
}

func one(text string) map[string]string { return map[string]string{"a.shout": text} }

func many(n int, extension, text string) map[string]string {
	files := map[string]string{}
	for i := range n {
		files[fmt.Sprintf("d%d/%d%s", i/100, i, extension)] = text
	}
	return files
}

func echoes(n int) string {
	return repeat(n, func(i int) string { return fmt.Sprintf("$ echo line %d\nline %[1]d\n", i) })
}

// scattered expects the numbers to n, with every fiftieth wrong. line gives the text for a number.
func scattered(command string, line func(int) string) func(n int) map[string]string {
	return func(n int) map[string]string {
		return one(fmt.Sprintf("$ seq %d%s\n", n, command) + repeat(n, func(i int) string {
			if i%50 == 7 {
				return "wrong\n"
			}
			return line(i+1) + "\n"
		}))
	}
}

func lines(format string) func(n int) map[string]string {
	return func(n int) map[string]string {
		return one(fmt.Sprintf("$ seq %d\n", 3*n) + repeat(n, func(i int) string { return fmt.Sprintf(format, 3*i+1, 3*i+2, 3*i+3) }))
	}
}

func features() []feature {
	plain := scattered("", func(i int) string { return fmt.Sprint(i) })
	unordered := func(line func(int) string) func(n int) map[string]string {
		return func(n int) map[string]string {
			return one(fmt.Sprintf("#: unordered\n$ seq %d\n", n) + repeat(n, func(i int) string { return line(n-i) + "\n" }))
		}
	}
	everyFiftiethWrong := func(i int) string { return fmt.Sprint(i + 1_000_000_000*(1-min(1, i%50))) }
	declaring := func(header, piece string) func(n int) map[string]string {
		return func(n int) map[string]string { return one(header + strings.Repeat(piece, n)) }
	}
	failing := func(n int) map[string]string { return one(strings.ReplaceAll(echoes(n), "0\n$", "0!\n$")) }
	return []feature{
		{"Failing diff, 100,000 lines", 100_000, plain, "test", 1, "1 failed"},
		{"Update, 100,000 lines", 100_000, plain, "test -u", 0, "1 updated"},
		{"Failing diff, 100,000 lines that repeat", 100_000, scattered(" | rev | cut -c 1", func(i int) string { return fmt.Sprint(i % 10) }), "test", 1, "1 failed"},
		{"Failing diff, 100,000 wildcards", 100_000, scattered("", func(i int) string { return fmt.Sprint("...", i) }), "test", 1, "1 failed"},
		{"Update, 100,000 lines all new", 100_000, scattered("", func(i int) string { return fmt.Sprint("x", i) }), "test -u", 0, "1 updated"},
		{"30,000 `...` lines among 90,000", 30_000, lines("...\n%[2]d\n%[3]d...\n"), "test", 0, "1 passed"},
		{"10,000 different `(re)` lines", 10_000, lines("%d\n%d\\s* (re)\n%d\n"), "test", 0, "1 passed"},
		{"100,000 unordered lines", 100_000, unordered(strconv.Itoa), "test", 0, "1 passed"},
		{"Update, 100,000 unordered lines", 100_000, unordered(everyFiftiethWrong), "test -u", 0, "1 updated"},
		{"10,000 optional and repeated lines", 5000, lines("#: optional\nx\n#: repeated\n%d\n%d\n%d\n"), "test", 0, "1 passed"},
		{"Update, 10,000 lines with a pattern", 10_000, func(n int) map[string]string {
			return one(fmt.Sprintf("@pattern TIMESTAMP\n@pattern UUID\n$ seq %d | sed 's/$/ at 2024-01-31T09:30:00Z/'\n", n))
		}, "test -u", 0, "1 updated"},
		{"`-u --repeat 3`, 10,000 lines that vary", 10_000, func(n int) map[string]string {
			return one(fmt.Sprintf("$ seq %d | sed \"s/$/ by process $$/\"\n", n))
		}, "test -u --repeat 3", 0, "1 updated"},
		{"500 captures", 500, declaring("@var ID [0-9]+\n", "$ unset ID; echo 7\n$ID\n"), "test", 0, "0 passed"},
		{"1,000 commands with `@stderr`", 1000, declaring("@stderr\n", "$ echo a; echo b >&2\na\n2> b\n"), "test", 0, "0 passed"},
		{"500 commands with `#: require`", 500, declaring("", "#: require true\n$ echo a\na\n"), "test", 0, "0 passed"},
		{"100 isolated cases", 100, declaring("@isolate\n$ x=a\n", "## case\n$ echo $x\na\n"), "test", 0, "1 passed"},
		{"100 commands on a terminal", 100, declaring("@tty\n", "$ echo a\na\n"), "test", 0, "0 passed"},
		{"`@copy` of 500 files", 500, func(n int) map[string]string {
			files := map[string]string{"a.shout": "@copy fixture\n$ true\n"}
			for name, text := range many(n, ".txt", "text\n") {
				files["fixture/"+name] = text
			}
			return files
		}, "test", 0, "1 passed"},
		{"Update, 500 blocks of Markdown", 500, func(n int) map[string]string {
			return map[string]string{"a.md": "<!-- shout -->\n" + strings.Repeat("1. Step\n\n   ```console\n   $ echo a\n   ```\n", n)}
		}, "test -u a.md", 0, "0 updated"},
		{"1,000 commands in bash", 1000, func(n int) map[string]string { return one(echoes(n)) }, "test --shell bash", 0, "0 passed"},
		{"1,000 commands in zsh", 1000, func(n int) map[string]string { return one(echoes(n)) }, "test --shell zsh", 0, "0 passed"},
		{"1,000 commands in a `.t` file", 1000, func(n int) map[string]string {
			return map[string]string{"a.t": "  " + strings.ReplaceAll(strings.TrimSpace(echoes(n)), "\n", "\n  ")}
		}, "test a.t", 0, "0 passed"},
		{"A heredoc of 10,000 lines", 10_000, func(n int) map[string]string {
			return one("$ cat >f <<E\n" + strings.Repeat("> it's a line\n", n) + "> E\n")
		}, "test", 0, "1 passed"},
		{"100 commands that leave a job", 100, func(n int) map[string]string { return one(strings.Repeat("$ sleep 60 &\n", n)) }, "test", 0, "0 passed"},
		{"100 files with a setup file and a teardown", 100, func(n int) map[string]string {
			files := many(n, ".shout", "@setup ../common.shout\n$ greet\nhello\n")
			files["common.shout"] = "@teardown true\n@def greet echo $A\nA=hello\nf() {\n:\n}\n"
			return files
		}, "test", 0, "0 passed"},
		{"100 `.t` files", 100, func(n int) map[string]string { return many(n, ".t", "  $ echo a\n  a\n") }, "test --include *.t", 0, "0 passed"},
		{"100 scripts", 100, func(n int) map[string]string { return many(n, ".sh", "true\n") }, "test --include *.sh", 0, "0 passed"},
		{"100 rows of `@each`", 100, func(n int) map[string]string { return one(strings.Repeat("@each A=1\n", n) + "$ echo $A\n$A\n") }, "test", 0, "0 passed"},
		{"100 calls of a mock", 100, func(n int) map[string]string {
			return one("@mock git echo a\n" + strings.Repeat("$ git x\na\n", n) + "$ shout_calls git\n...\n")
		}, "test", 0, "1 passed"},
		{"10 snapshots in zsh", 10, func(n int) map[string]string { return one(strings.Repeat("$ shout_snapshot a\n", n)) }, "test --shell zsh", 0, "0 passed"},
		{"10 snapshots in bash", 10, func(n int) map[string]string { return one(strings.Repeat("$ shout_snapshot a\n", n)) }, "test --shell bash", 0, "0 passed"},
		{"1,000 commands, a tenth failing", 1000, failing, "test", 1, "0 failed"},
		{"The same as JSON", 1000, failing, "test --format json", 1, `"summary"`},
		{"The same as TAP", 1000, failing, "test --format tap", 1, "\n1..1"},
		{"The same as JUnit", 1000, failing, "test --format junit", 1, "</testsuites>"},
		{"Finding one test among 10,000 files", 10_000, func(n int) map[string]string {
			files := many(n, ".c", "")
			files["z.shout"] = "$ true\n"
			return files
		}, "test", 0, "1 passed"},
		{"`shout check`, 500 files", 500, func(n int) map[string]string { return many(n, ".shout", "@env A=1\n"+echoes(20)) }, "check", 0, ""},
		{"`shout check`, 100,000 lines", 50_000, func(n int) map[string]string { return one(echoes(n)) }, "check", 0, ""},
	}
}

func benchFeatures() {
	table("Feature", "Time", "Memory", "At ten times the size", "Memory")
	for _, f := range features() {
		if !wanted(f.name) {
			continue
		}
		small, large := f.at(f.size), f.at(10*f.size)
		race(small, large)
		row(f.name, ms(small.median()), small.memory(), timeBeside(large.median(), small.median()), large.memory())
	}
}

func (f feature) at(size int) *contender {
	c := &contender{dir: newDir(), args: append([]string{shout}, strings.Fields(f.args)...), status: f.status, proof: f.proof}
	files := f.files(size)
	generate := func() {
		for name, text := range files {
			write(c.dir, name, text)
		}
	}
	generate()
	if strings.Contains(f.args, "-u") {
		c.reset = generate
	}
	return c
}
