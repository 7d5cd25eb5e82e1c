package shellscan_test

import (
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"shout/internal/testenv"
	"shout/parser/shellscan"
)

var flavors = map[string]shellscan.Flavor{"sh": shellscan.POSIX, "bash": shellscan.Bash, "zsh": shellscan.Zsh}

// prompts types lines into a real shell, and returns a "1" or a "2" for each prompt that it shows.
func prompts(t *testing.T, shell string, lines []string) string {
	args := map[string][]string{"sh": {"dash"}, "bash": {"bash", "--norc", "--noediting"}, "zsh": {"zsh", "-f", "+Z", "-k"}}[shell]
	cmd := exec.Command(testenv.Need(t, args[0]), append(args[1:], "-i")...)
	cmd.Dir, cmd.SysProcAttr = t.TempDir(), &syscall.SysProcAttr{Setsid: true}
	cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + cmd.Dir}
	cmd.Stdin = strings.NewReader("PS1=«1» PS2=«2»\n" + strings.Join(lines, "\n") + "\n")
	out, _ := cmd.CombinedOutput() // the last command may fail
	var shown strings.Builder
	for _, after := range strings.Split(string(out), "«")[1:] {
		shown.WriteString(after[:1])
	}
	return shown.String()
}

func TestCommandsEndWhereShellsEndThem(t *testing.T) {
	text := testenv.Read("../../testdata/shellscan/commands.txt")
	// A blank line within a command is followed by a comment.
	paragraphs := strings.Split(strings.ReplaceAll(strings.TrimSpace(text), "\n\n#", "\n\x00\n#"), "\n\n")[1:]
	if len(paragraphs) < 30 {
		t.Fatalf("read only %d commands", len(paragraphs))
	}
	for _, paragraph := range paragraphs {
		lines := strings.Split(strings.ReplaceAll(paragraph, "\x00", ""), "\n")
		for shell := range strings.FieldsSeq(lines[0]) {
			for n := 2; n <= len(lines); n++ {
				code, want := strings.Join(lines[1:n], "\n"), n < len(lines)
				if got := shellscan.Inspect(flavors[shell], code); got.Open != want || got.Broken {
					t.Errorf("%s: %q: got %+v, want open=%t", shell, code, got, want)
				}
			}
			if got := prompts(t, shell, lines[1:]); got != "1"+strings.Repeat("2", len(lines)-2)+"1" {
				t.Errorf("%s: %q: the real shell showed the prompts %s", shell, lines[1:], got)
			}
		}
	}
}

func TestASyntaxErrorEndsACommand(t *testing.T) {
	for _, code := range []string{`echo ) "`, `fi "`, `| cat |`, `echo (`, `if true; then done; {`, `echo a >`, `cat <<`} {
		if shape := shellscan.Inspect(shellscan.Bash, code); shape.Open || !shape.Broken {
			t.Errorf("%q: got %+v", code, shape)
		}
	}
	if shellscan.Inspect(shellscan.Bash, strings.Repeat("$(", 1<<20)).Open {
		t.Error("absurd nesting is followed")
	}
}

func TestBackground(t *testing.T) {
	for code, want := range map[string]bool{
		"a &": true, "a & # note": true, "(a; b) &": true, "a\nb &\n": true, "a | b 2>&1 &": true, "cat <<E &\nx\nE": true,
		"a & b": false, "a && b": false, `a \&`: false, "a '&'": false, "(a &)": false, "a # &": false, "a &\nb": false, "cat <<E\n&\nE": false,
	} {
		if got := shellscan.Inspect(shellscan.Bash, code).Background; got != want {
			t.Errorf("%q: background=%t", code, got)
		}
	}
}

func TestSplitJobs(t *testing.T) {
	for code, want := range map[string][2]string{
		"a && b | c &":                        {"", "a && b | c &"},
		"a || b; c & d & # e; f":              {"a || b;", " c & d & # e; f"},
		"a & b; c &":                          {"a & b;", " c &"},
		"{ a; b; } &":                         {"", "{ a; b; } &"},
		"if a\nthen b; fi; (c; d) $(e; f) &":  {"if a\nthen b; fi;", "\n (c; d) $(e; f) &"},
		"a\nb &\n\nc &\n":                     {"a\n", "\nb &\n\nc &\n"},
		"a &\nb; c &":                         {"a &\nb;", "\n c &"},
		"for a in b; do c; done &":            {"", "for a in b; do c; done &"},
		"x\na <<A; b <<B &\n1\nA\n2\nB":       {"x\na <<A;\n1\nA", "\n b <<B &\n2\nB"},
		"a <<A <<B; b |\n1\nA\n2\nB\nc ';' &": {"a <<A <<B;\n1\nA\n2\nB", " b |\nc ';' &"},
	} {
		if foreground, jobs := shellscan.SplitJobs(shellscan.Bash, code); foreground != want[0] || jobs != want[1] {
			t.Errorf("%q: got %q and %q", code, foreground, jobs)
		}
	}
}

func TestPowerShell(t *testing.T) {
	for code, want := range map[string]bool{
		"function f {": true, "a |": true, "a `": true, "$x = @(1,": true, "@'\n'": true, "<# a": true, `"a`: true,
		"function f { '}' }": false, "a # {": false, "@'\n{\n'@": false, "\"a`\"b\"": false, "'it''s'": false,
	} {
		if got := shellscan.Inspect(shellscan.PowerShell, code).Open; got != want {
			t.Errorf("%q: open=%t", code, got)
		}
	}
}

func TestFields(t *testing.T) {
	got, err := shellscan.Fields(`A='x y' B="a\"\$b\c" C=\  D=$E#f ''`)
	if want := []string{"A=x y", `B=a"$b\c`, "C= ", "D=$E#f", ""}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := shellscan.Fields(`A='x`); err == nil {
		t.Error("an open quote is accepted")
	}
}
