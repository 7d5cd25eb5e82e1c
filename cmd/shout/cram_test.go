package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"shout/internal/testenv"
)

var cramFiles = flag.Int("cram-files", 250, "how many files to compare with cram")

// cramCases are commands, each followed by expectations that are right or nearly so.
var cramCases = [][]string{
	{"echo abc", "abc", "a.c (re)", "a* (glob)", "a?c (glob)", `a\* (glob)`, "a...", "ab (re)", "^abc (re)", "a|x (re)", "x|abc (re)", "abc ", "abc\n", `\141bc (esc)`, "(abc (re)", "[[:alpha:]]+ (re)", "ab{,2}c (re)", `abc\Z (re)`, "(?i)ABC (re)", `\x{61}bc (re)`, "(?<n>abc) (re)", "(?P<n>abc) (re)"},
	{"printf abc", "abc (no-eol)", "abc", "a* (glob)", `a.* \(no-eol\) (re)`},
	{`printf 'a\tb\n'`, `a\tb (esc)`, "a\tb", "a* (glob)", "a.b (re)", `a\\tb \(esc\) (re)`},
	{`printf 'a\r\nb\rc\n'`, "a\\r (esc)\nb\\r (no-eol) (esc)\nc", "a\\r (esc)\nb\\rc (esc)"},
	{"echo é", "é", `\xc3\xa9 (esc)`, "? (glob)"},
	{"echo 'a (re)'; echo '*** (re)'", "a (re)\n*** (re)", "a\n*** (re)"},
	{`printf '%s\n' 'a\tb (esc)'`, `a\tb (esc)`, "a\tb"},
	{"echo; echo", "\n", " ", "\n\n"},
	{"false", "[1]", "", "[*] (glob)", "[*]", "[1] ", `\[\d\] (re)`},
	{"echo '[1]'", "[1]"},
	{"true", "", "[0]", "# comment"},
	{"false\n$ echo $?", "0", "1"},
	{"nosuchprogram", "/bin/sh: 2: nosuchprogram: not found\n[127]", "*: not found (glob)\n[127]"},
	{"echo a\n> echo b", "a\nb", "a\n> echo b"},
	{"cat <<E\n> $TESTFILE\n> E", "*.t (glob)"},
	{"if true; then\n$ echo a\na\n$ fi", ""},
	{"cat; read x", "[1]", ""},
	{"test -p /dev/stdin", ""},
	{`echo "$LANG $LC_ALL $TZ $COLUMNS $TESTSHELL ${PWD#"$CRAMTMP"} ${TMPDIR#"$CRAMTMP"}"; test -f "$TESTDIR/$TESTFILE" -a "$HOME" != "$PWD"`, "C C GMT 80 /bin/sh /*.t /tmp (glob)"},
	{`echo "[$PORT$SHOUT_DIR]" '$PORT'; test -d "$CRAMTMP/tmp"`, "[] $PORT"},
	{"echo job & wait", "job", ""},
	{"trap 'echo bye' EXIT", ""},
	{"exit 80", ""},
	{"(exit 80)", "[80]"},
	{"exit 0", ""},
	{"echo bye; exit 3", "bye (no-eol)", "bye\n[3]"},
	{"set -e; false", "[1]", ""},
	{"echo )", "* (glob)"},
	{"exec >/dev/null", ""},
}

func generateCram(random *rand.Rand) string {
	var text strings.Builder
	prose := func() {
		if random.IntN(3) == 0 {
			text.WriteString([]string{"\n", "Prose.\n", "\n", "$ not a command\n", " one space\n", "Prose.\n  indented\n"}[random.IntN(6)])
		}
	}
	for range 1 + random.IntN(3) {
		prose()
		c := cramCases[max(0, random.IntN(len(cramCases)+4)-4)]
		lines := "$ " + c[0]
		if expected := c[1+random.IntN(2)*random.IntN(len(c)-1)]; expected != "" {
			lines += "\n" + expected
		}
		text.WriteString("  " + strings.ReplaceAll(lines, "\n", "\n  ") + "\n")
	}
	prose()
	return text.String()
}

func cramVerdicts(p *project) map[string]string {
	program, err := exec.LookPath("cram")
	if err != nil {
		program = testenv.Need(p.t, "cram3")
	}
	out, _ := p.command(program, "-q", "-v", p.dir).Output() // it exits 1 for a failure
	verdicts := map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)(\d+\.t): (\w+)$`).FindAllStringSubmatch(string(out), -1) {
		verdicts[match[1]] = match[2]
	}
	return verdicts
}

// shoutVerdicts gives each file "failed" if any command failed, or else "updated" if any was updated.
func shoutVerdicts(p *project, args ...string) map[string]string {
	// Some of the files always fail, even under -u.
	out := p.shout(1, append([]string{"test", "--include", "*.t", "--format", "json", "-j", "4"}, args...)...)
	rank := []string{"", "passed", "skipped", "updated", "failed"}
	verdicts := map[string]string{}
	for line := range strings.Lines(out) {
		var e struct{ File, Verdict string }
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			p.t.Fatal(err, line)
		}
		verdict := strings.ReplaceAll(e.Verdict, "not_run", "failed")
		if slices.Index(rank, verdict) > slices.Index(rank, verdicts[e.File]) {
			verdicts[e.File] = verdict
		}
	}
	return verdicts
}

func TestSameVerdictAsCram(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 1))
	files := map[string]string{}
	for i := range *cramFiles {
		files[fmt.Sprint(i, ".t")] = generateCram(random)
	}
	p := newProject(t, files)
	want := cramVerdicts(p)
	got := shoutVerdicts(p)
	seen := map[string]int{}
	for name, text := range files {
		seen[want[name]]++
		if got[name] != want[name] || want[name] == "" {
			t.Errorf("cram says %q and shout says %q of:\n%s", want[name], got[name], text)
		}
	}
	if seen["passed"] < len(files)/10 || seen["failed"] < len(files)/10 || seen["skipped"] == 0 {
		t.Errorf("the verdicts are too one-sided to show much: %v", seen)
	}

	updated := shoutVerdicts(p, "-u")
	after := cramVerdicts(p)
	mended := 0
	for name, text := range files {
		switch {
		case want[name] != "failed":
			if updated[name] != want[name] || p.read(name) != text {
				t.Errorf("an update says %q of a file that was %s, and leaves:\n%s\nof:\n%s", updated[name], want[name], p.read(name), text)
			}
		case updated[name] == "updated" && after[name] == "passed":
			mended++
		case updated[name] != "failed":
			t.Errorf("an update says %q, and cram then says %q of:\n%s\nwhich was:\n%s", updated[name], after[name], p.read(name), text)
		}
	}
	if mended < seen["failed"]/3 {
		t.Errorf("an update mended only %d of %d files", mended, seen["failed"])
	}
}

func TestAPatternThatGoCannotExpress(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"a.t": "  $ echo aa\n  (a)\\1 (re)\n"})
	wantIn(t, p.shout(1, "test", "a.t"), "line 2 is a pattern that Go's regular expressions cannot express")
	wantIn(t, p.shout(0, "check", "a.t"), "a.t:2:1: warning: Go's regular expressions cannot express this pattern")
}
