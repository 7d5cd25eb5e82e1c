package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"shout/internal/testenv"
)

// A feature is what one directive, mark or format adds to a transcript. The features of a pair share a single
// command, so that they really meet. Each expected line that ends in "is right" is spoilt in turn.
type feature struct {
	name       string
	directives string
	before     string // Lines above the shared command.
	marks      string // Marks on the shared command.
	script     string // Statements in it.
	expected   string // What they print.
	after      string // Lines below it.
}

const mustNotRun = `$ touch "$SHOUT_PROJECT_DIR/must-not-exist"` + "\nnever printed\n"

var features = []feature{
	{
		name: "isolate", directives: "@isolate\n", before: "## First\n$ touch leaked\n## Second\n",
		script: "test -e leaked || echo case is right; ", expected: "case is right\n",
	},
	{
		name: "each", directives: "@each ROW=north\n@each ROW=south\n",
		script: `echo "row $ROW is right"; `, expected: "row $ROW is right\n",
	},
	{
		name: "var", directives: "@var ID id[0-9]+\n",
		script: `echo "capture id$$ is right"; `, expected: "capture $ID is right\n", after: `$ test "$ID" = "id$$"` + "\n",
	},
	{
		name: "pattern", directives: "@pattern SIZE [0-9]+kB\n",
		script: `echo "size $$""kB is right"; `, expected: "size $SIZE is right\n",
	},
	{
		name: "tty", directives: "@tty\n",
		script: `printf 'name? '; read name; echo "$name is right"; `, expected: "name? (type Ada)\nAda is right\n",
	},
	{name: "copy", directives: "@copy fixture.txt\n", script: "cat fixture.txt; ", expected: "fixture is right\n"},
	{name: "mock", directives: "@mock fetch echo \"$1 is right\"\n", script: "fetch mock; ", expected: "mock is right\n"},
	{name: "unordered", marks: "#: unordered\n", script: "echo last; echo order is right; ", expected: "order is right\nlast\n"},
	{name: "optional", script: "echo present is right; ", expected: "#: optional\nabsent\n# a comment\npresent is right\n"},
	{name: "repeated", script: "echo try 1 is right; echo try 2 is right; ", expected: "#: repeated\ntry ... is right\n"},
	{name: "timeout", before: "#: timeout 1m\n## Slow\n"},
	{name: "skip", after: "#: skip not today\n" + mustNotRun},
	{name: "require", marks: "#: require true\n", after: "#: require false\n" + mustNotRun},
	{name: "zsh", directives: "@shell zsh\n", script: `echo "${ZSH_NAME-no} is right"; `, expected: "zsh is right\n"},
	// These three change the whole transcript, in addTranscript.
	{name: "stderr", directives: "@stderr\n"},
	{name: "setup"},
	{name: "markdown"},
}

// eventually is apart from the others, because a wrong line is only given up at the timeout.
var eventually = feature{
	name: "eventually", marks: "#: eventually\n",
	script: "test -e tried && echo retry is right; touch tried; ", expected: "retry is right\n",
}

// transcripts maps a file's name to its text.
type transcripts map[string]string

// addTranscript writes the transcript that uses all the chosen features, and any setup file that it needs.
func addTranscript(tests, support transcripts, chosen ...feature) {
	var all feature
	var names []string
	for _, f := range chosen {
		names = append(names, f.name)
		all.directives += f.directives
		all.before += f.before
		all.marks += f.marks
		all.script += f.script
		all.expected += f.expected
		all.after += f.after
	}
	name := strings.Join(names, "+")
	if all.script == "" {
		all.script = "echo output is right; "
		all.expected = "output is right\n"
	}

	if slices.Contains(names, "stderr") {
		all.script = "echo out is right; { " + all.script + "} >&2"
		all.expected = "out is right\n" + onStandardError(all.expected)
	}
	if slices.Contains(names, "setup") {
		support[name+".setup"] = all.directives + "prepared=yes\n"
		all.directives = "@setup " + name + ".setup\n"
		all.script = `test "$prepared" = yes || exit; ` + all.script
	}
	commands := all.before + all.marks + "$ " + strings.TrimSuffix(all.script, "; ") + "\n" + all.expected + all.after
	if slices.Contains(names, "markdown") {
		tests[name+".md"] = inMarkdown(all.directives, commands)
		return
	}
	tests[name+".shout"] = all.directives + commands
}

func onStandardError(expected string) string {
	var result strings.Builder
	for line := range strings.Lines(expected) {
		if !strings.HasPrefix(line, "#") {
			result.WriteString("2> ")
		}
		result.WriteString(line)
	}
	return result.String()
}

// inMarkdown hides the directives in a comment, and puts the commands in quoted blocks between real headings.
func inMarkdown(directives, commands string) string {
	var result strings.Builder
	result.WriteString("```console\n" + mustNotRun + "```\n\n<!-- shout\n" + directives + "-->\n\n> ```console\n")
	for line := range strings.Lines(commands) {
		switch {
		case line == "#: timeout 1m\n":
			result.WriteString("> ```\n\n<!-- shout #: timeout 1m -->\n\n> ```console\n")
		case strings.HasPrefix(line, "## "):
			result.WriteString("> ```\n\n" + line + "\n> ```console\n")
		default:
			result.WriteString("> " + line)
		}
	}
	return result.String() + "> ```\n"
}

// rightLine leaves out commands, which start with "$ " after the margin of a Markdown quote.
var rightLine = regexp.MustCompile(`(?m)^(> )?\w.* is right$`)

// spoilt returns a copy of each transcript for each of its right lines, with only that line wrong.
func spoilt(t *testing.T, tests transcripts) transcripts {
	copies := transcripts{}
	for name, text := range tests {
		matches := rightLine.FindAllStringIndex(text, -1)
		if len(matches) == 0 {
			t.Fatalf("%s has no line to spoil:\n%s", name, text)
		}
		for i, match := range matches {
			end := match[1]
			copies[fmt.Sprintf("%d-%s", i+1, name)] = strings.TrimSuffix(text[:end], "right") + "wrong" + text[end:]
		}
	}
	return copies
}

func newPairsProject(t *testing.T, tests, support transcripts) *project {
	files := transcripts{"fixture.txt": "fixture is right\n", "shout.toml": `include = ["*.md"]` + "\n"}
	maps.Copy(files, tests)
	maps.Copy(files, support)
	return newProject(t, files)
}

func wantEachToFail(t *testing.T, report string, tests transcripts) {
	t.Helper()
	for name, text := range tests {
		if !strings.Contains(report, "FAIL "+name+":") {
			t.Errorf("%s did not fail:\n%s", name, text)
		}
	}
}

// wantMended checks that only the wrong lines have changed. An update may move a line of unordered output.
func (p *project) wantMended(wrong transcripts) {
	p.t.Helper()
	for name, text := range wrong {
		want := strings.ReplaceAll(text, "is wrong", "is right")
		got := p.read(name)
		sameLines := slices.Equal(slices.Sorted(strings.Lines(got)), slices.Sorted(strings.Lines(want)))
		onlyMoved := sameLines && strings.Contains(want, "#: unordered")
		if got != want && !onlyMoved {
			p.t.Errorf("%s became:\n%s\nwant:\n%s", name, got, want)
		}
	}
}

// checkRoundTrip checks that the wrong transcripts fail, that an update makes them the right ones, and that those pass.
func checkRoundTrip(t *testing.T, wrong, support transcripts, flags ...string) {
	t.Helper()
	p := newPairsProject(t, wrong, support)
	args := append([]string{"test"}, flags...)
	wantEachToFail(t, p.shout(1, args...), wrong)
	p.shout(0, append(args, "--update")...)
	p.wantMended(wrong)
	p.shout(0, args...)
}

func TestPairsOfFeatures(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "zsh")
	tests, support := transcripts{}, transcripts{}
	for i, first := range features {
		for _, second := range features[i+1:] {
			addTranscript(tests, support, first, second)
		}
	}

	const refused = "tty+stderr.shout"
	p := newProject(t, transcripts{refused: tests[refused] + mustNotRun})
	wantIn(t, p.shout(1, "test"), refused+":", "@tty cannot go with @stderr")
	delete(tests, refused)

	checkRoundTrip(t, spoilt(t, tests), support, "--jobs=32")
}

// An update is not tried: it would wait out a long timeout, and with a short one the result would depend on the machine's load.
func TestPairsWithEventually(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "zsh")
	tests, support := transcripts{}, transcripts{}
	for _, f := range features {
		addTranscript(tests, support, f, eventually)
	}
	newPairsProject(t, tests, support).shout(0, "test", "--jobs=8", "--repeat=2", "--timeout=1m")

	wrong := spoilt(t, tests)
	mark := regexp.MustCompile(`(?m)^(> )?#: eventually$`)
	for name, text := range wrong {
		wrong[name] = mark.ReplaceAllString(text, "${1}#: timeout 500ms\n$0")
	}
	wantEachToFail(t, newPairsProject(t, wrong, support).shout(1, "test", "--jobs=32"), wrong)
}

func TestFeaturesInEachWayToRun(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "zsh")
	tests, support := transcripts{}, transcripts{}
	for _, f := range features {
		addTranscript(tests, support, f)
	}
	wrong := spoilt(t, tests)

	for _, flags := range [][]string{{"--jobs=1"}, {"--repeat=2", "--jobs=8"}, {"--failed", "--jobs=8"}} {
		t.Run(flags[0], func(t *testing.T) {
			t.Parallel()
			checkRoundTrip(t, wrong, support, flags...)
		})
	}

	// A transcript plays the user of the two commands that read keys.
	for name, dialogue := range map[string]string{
		"review": "$ shout review\n...\n...q stop (press a)\n...\n",
		"watch":  "$ shout test --watch\n...\n...q quit (press r)\n...\n...q stop (press a)\n...\n...q quit (press q)\n...\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPairsProject(t, wrong, support)
			user := newProject(t, transcripts{
				"user.shout": fmt.Sprintf("@tty\n@timeout 2m\n@def shout '%s'\n$ cd '%s'\n%s", testenv.Binary(t), p.dir, dialogue),
			})
			user.shout(0, "test")
			p.wantMended(wrong)
			p.shout(0, "test")
		})
	}
}

// PowerShell is slow to start, so it meets all the features at once.
func TestFeaturesInPowerShell(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "pwsh")
	support := transcripts{"common.setup": "@shell pwsh\n@var ID id[0-9]+\n@pattern SIZE [0-9]+kB\n$prepared = 'setup is right'\n"}
	const directives = "@setup common.setup\n@isolate\n@each ROW=north\n@stderr\n@copy fixture.txt\n@mock fetch \"$args is right\"\n"
	const commands = `## First
$ $leaked = 'leaked'
## Second
#: require $true
#: unordered
$ "last"; "case$leaked is right"; "row $env:ROW is right"; $prepared; Get-Content fixture.txt; fetch mock
case is wrong
row $ROW is wrong
setup is wrong
fixture is wrong
mock is wrong
last
$ 1..2 | % { "try $_ is right" }; "size ${PID}kB is right"; [Console]::Error.WriteLine("capture id$PID is right")
#: optional
absent
#: repeated
try ... is wrong
size $SIZE is wrong
2> capture $ID is wrong
$ $ID -eq "id$PID"
True
#: eventually
$ $tries += 1; $tries
2
#: skip
$ New-Item "$env:SHOUT_PROJECT_DIR/must-not-exist"
#: require $false
$ New-Item "$env:SHOUT_PROJECT_DIR/must-not-exist"
`
	checkRoundTrip(t, transcripts{"all.md": inMarkdown(directives, commands)}, support, "--parallel", "--timeout=1m")

	p := newProject(t, transcripts{"tty.shout": "@shell pwsh\n@tty\n" + mustNotRun})
	wantIn(t, p.shout(1, "test"), "tty.shout:2:", "error:", "PowerShell")
}
