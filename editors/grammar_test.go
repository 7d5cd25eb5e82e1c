package editors_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"shout/internal/samples"
	"shout/internal/testenv"
)

const grammarDir = "tree-sitter-shout"

// output runs a program in dir, with a home of its own.
func output(t *testing.T, home, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Need(t, program), args...)
	cmd.Dir = dir
	cmd.Env = environment(t, home)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return string(out)
}

// followReadme runs the shell block of README.md that mentions a path, with home as the user's home.
func followReadme(t *testing.T, home, path string) {
	t.Helper()
	testenv.Need(t, "cc")
	if err := testenv.Watch("editors"); err != nil {
		t.Fatal(err)
	}
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(testenv.Read("README.md"), -1) {
		if strings.Contains(block[1], path) {
			output(t, home, testenv.Root(), "sh", "-ec", block[1])
			return
		}
	}
	t.Fatal("README.md has no shell block for", path)
}

// node is a line of what "tree-sitter parse" prints.
type node struct {
	name                     string
	row, col, endRow, endCol int
}

var nodeLine = regexp.MustCompile(`\((\w+) \[(\d+), (\d+)\] - \[(\d+), (\d+)\]`)

func parse(t *testing.T, home, text string) []node {
	t.Helper()
	path := filepath.Join(home, "sample.shout")
	testenv.Write(t, path, text)
	var nodes []node
	// The status is 1 if the tree has an error.
	for _, match := range nodeLine.FindAllStringSubmatch(output(t, home, filepath.Join(home, grammarDir), "tree-sitter", "parse", path), -1) {
		number := func(i int) int {
			n, _ := strconv.Atoi(match[i])
			return n
		}
		nodes = append(nodes, node{match[1], number(2), number(3), number(4), number(5)})
	}
	return nodes
}

// kindsOf gives each line the kind of the innermost node that is on it and has one.
func kindsOf(nodes []node, lines int) []string {
	kinds := slices.Repeat([]string{"blank"}, lines)
	for _, n := range nodes {
		switch n.name {
		case "command", "directive":
			kinds[n.row] = n.name
			for row := n.row + 1; row < n.endRow || row == n.endRow && n.endCol > 0; row++ {
				kinds[row] = strings.Replace(n.name, "command", "continuation", 1)
			}
		case "comment", "heading", "mark", "output", "stderr", "input", "status", "text":
			kinds[n.row] = n.name
		}
	}
	return kinds
}

// shellCommands makes a transcript of the commands on which real shells confirm the parser.
func shellCommands() samples.Sample {
	sample := samples.Sample{Name: "commands"}
	text := strings.TrimSpace(testenv.Read(filepath.Join(testenv.Root(), "testdata", "shellscan", "commands.txt")))
	// A blank line that a comment follows is within a command.
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(text, "\n\n#", "\n \n#"), "\n\n") {
		shells, command, _ := strings.Cut(paragraph, "\n")
		if strings.HasPrefix(shells, "sh ") {
			sample.Text += "$ " + strings.ReplaceAll(command, "\n", "\n> ") + "\n> output\n"
			continuations := slices.Repeat([]string{"continuation"}, strings.Count(command, "\n"))
			sample.Kinds = slices.Concat(sample.Kinds, []string{"command"}, continuations, []string{"output"})
		}
	}
	return sample
}

func TestTreeSitter(t *testing.T) {
	t.Parallel()
	home := testenv.Dir(t, nil)
	dir := filepath.Join(home, grammarDir)
	if err := os.CopyFS(dir, os.DirFS(grammarDir)); err != nil {
		t.Fatal(err)
	}
	output(t, home, dir, "tree-sitter", "generate", "--abi", "14", "--js-runtime", "native")
	if testenv.Read(filepath.Join(dir, "src", "parser.c")) != testenv.Read(filepath.Join(grammarDir, "src", "parser.c")) {
		t.Error("src/parser.c is out of date; see the top of grammar.js")
	}

	for _, sample := range append(samples.All(t), shellCommands()) {
		for _, text := range []string{sample.Text, strings.ReplaceAll(sample.Text, "\n", "\r\n"), strings.TrimSuffix(sample.Text, "\n")} {
			sample.Check(t, kindsOf(parse(t, home, text), len(sample.Kinds)))
		}
	}

	powerShell := samples.Sample{Name: "pwsh", Text: "@shell pwsh\n$ 1\n> 2\n1\n", Kinds: []string{"directive", "command", "continuation", "output"}}
	powerShell.Check(t, kindsOf(parse(t, home, powerShell.Text), len(powerShell.Kinds)))

	var placeholders []string
	lines := strings.Split(samples.Placeholders.Text, "\n")
	for _, n := range parse(t, home, samples.Placeholders.Text) {
		if n.name == "placeholder" {
			placeholders = append(placeholders, lines[n.row][n.col:n.endCol])
		}
	}
	if !slices.Equal(placeholders, samples.Placeholders.Want) {
		t.Errorf("the placeholders are %q", placeholders)
	}
}

func TestTreeSitterInNeovim(t *testing.T) {
	t.Parallel()
	home := testenv.Dir(t, nil)
	followReadme(t, home, ".config/nvim")
	script := filepath.Join(testenv.Root(), "editors", "testdata", "fences.lua")
	output(t, home, testenv.Root(), "nvim-0.12", "--headless", "-i", "NONE", "-l", script)
}

func TestHelixColours(t *testing.T) {
	t.Parallel()
	hx := testenv.Need(t, "hx")
	home := testenv.Dir(t, map[string]string{
		"a.shout":                        "@stderr\n#: eventually\n# remark\n$ for n in 1; do\n> echo \"$n\"\n> done\ndone\n2> sorry\n",
		".config/helix/config.toml":      "theme = 'test'\n",
		".config/helix/themes/test.toml": "'ui.selection' = {}\nkeyword = 'red'\n'keyword.directive' = 'green'\n'keyword.operator' = 'yellow'\ncomment = 'blue'\nstring = 'magenta'\n'keyword.control' = 'cyan'\n",
	})
	followReadme(t, home, ".config/helix")
	term := startTerminal(t, home, hx, "a.shout")
	const red, green, yellow, blue, magenta, cyan = 1, 2, 3, 4, 5, 6
	for text, colour := range map[string]int{
		"stderr": red, "#: eventually": green, "# remark": blue, "> ": yellow, "2> ": yellow, "sorry": magenta,
		"done": magenta, "for": cyan,
	} {
		term.seeColour(colour, text)
	}
	// The bash grammar has a loop's end only if it got the lines without their prompts.
	term.seeColour(cyan, "done")
}

func TestEmacsColours(t *testing.T) {
	t.Parallel()
	home := testenv.Dir(t, nil)
	colour := func(text string) (kinds, placeholders []string) {
		testenv.Write(t, filepath.Join(home, "a.shout"), text)
		here := filepath.Join(testenv.Root(), "editors")
		emacs(t, home, "-l", filepath.Join(here, "emacs", "shout-mode.el"), "a.shout", "-l", filepath.Join(here, "testdata", "kinds.el"))
		return strings.Fields(testenv.Read(filepath.Join(home, "kinds"))), strings.Fields(testenv.Read(filepath.Join(home, "placeholders")))
	}
	for _, sample := range samples.All(t) {
		// The mode looks at one line at a time, so it cannot tell where a command or an expectation ends.
		if sample.Name != "sample" && sample.Name != "unfinished" {
			sample.Kinds = strings.Fields(strings.ReplaceAll(strings.Join(sample.Kinds, " "), "heading", "comment"))
			kinds, _ := colour(sample.Text)
			sample.Check(t, kinds)
		}
	}
	if _, got := colour(samples.Placeholders.Text); !slices.Equal(got, samples.Placeholders.Want) {
		t.Errorf("the placeholders are %q", got)
	}
}
