package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"shout/internal/testenv"
)

// TestSpec runs the archives in testdata/spec. A transcript under pass/ must pass.
// One under fail/ must fail with the report in the section NAME.want, and one under
// update/ must become that section. A line "shells: …" runs them all in each shell.
func TestSpec(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Root(), "testdata/spec/*.txtar"))
	if len(paths) == 0 {
		t.Fatal("there are no archives")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			runArchive(t, path)
		})
	}
}

func runArchive(t *testing.T, path string) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	shells := []string{"sh"}
	if _, list, ok := strings.Cut(string(archive.Comment), "shells:"); ok {
		shells = strings.Fields(list)
	}
	var refreshed []txtar.File
	for _, file := range archive.Files {
		kind, _, _ := strings.Cut(file.Name, "/")
		if strings.HasSuffix(file.Name, ".want") {
			continue
		}
		if refreshed = append(refreshed, file); !slices.Contains([]string{"pass", "fail", "update"}, kind) {
			continue
		}
		for i, shell := range shells {
			t.Run(file.Name+"/"+shell, func(t *testing.T) {
				got := runCase(t, files, kind, file.Name, shell)
				if *refresh && i == 0 && kind != "pass" {
					files[file.Name+".want"], refreshed = got, append(refreshed, txtar.File{Name: file.Name + ".want", Data: []byte(got)})
				}
				if want := files[file.Name+".want"]; got != want {
					t.Errorf("got:\n%s\nwant:\n%s", got, want)
				}
			})
		}
	}
	if archive.Files = refreshed; *refresh {
		if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

var shellLine = regexp.MustCompile(`(?m)^@shell (bash|zsh|pwsh)`)

func runCase(t *testing.T, files map[string]string, kind, name, shell string) string {
	testenv.Need(t, shell)
	if own := shellLine.FindStringSubmatch(files[name]); own != nil {
		testenv.Need(t, own[1])
	}
	p, args := newProject(t, files), []string{"test", name, "--shell", shell, "--timeout", "1m"}
	switch kind {
	case "pass":
		p.shout(0, args...)
		return ""
	case "fail":
		return p.shout(1, args...)
	}
	p.shout(0, append(args, "-u")...)
	updated := p.read(name)
	p.shout(0, args...)
	if p.shout(0, append(args, "-u")...); p.read(name) != updated {
		t.Errorf("a second update changed it to:\n%s", p.read(name))
	}
	return updated
}

// suite runs transcripts of the repository, none of which may be skipped.
func suite(t *testing.T, args ...string) {
	t.Helper()
	for _, program := range []string{"bash", "zsh", "git", "curl", "python3"} {
		testenv.Need(t, program)
	}
	p := &project{t, testenv.Root(), testenv.Dir(t, nil)}
	p.shout(0, append([]string{"test", "--no-skip", "--timeout", "1m"}, args...)...)
}

func TestCommandLine(t *testing.T) {
	t.Parallel()
	suite(t, "testdata/cli", "--port-from", "21000")
}

func TestExamples(t *testing.T) {
	t.Parallel()
	suite(t, "testdata/examples", "testdata/grammar", "cmd/shout", "--port-from", "22000")
}

func TestPluginInAnInteractiveShell(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "zsh")
	p := newProject(t, nil)
	if err := os.CopyFS(p.dir, os.DirFS(filepath.Join(testenv.Root(), "testdata/examples/zsh-plugin"))); err != nil {
		t.Fatal(err)
	}
	testenv.Write(t, p.path("common.shout"), p.read("common.shout")+"@shell zsh -f -i\n[[ -o interactive ]]\n")
	p.shout(0, "test", "--no-skip", "--timeout", "1m")
}

func TestTheRepositoryHasNoDiagnostics(t *testing.T) {
	t.Parallel()
	p := &project{t, testenv.Root(), testenv.Dir(t, nil)}
	out := p.shout(0, "check")
	wantIn(t, out, "testdata/0.1.0/")
	for line := range strings.Lines(out) {
		// The files of earlier releases, and the grammars' samples, have warnings on purpose.
		if !strings.HasPrefix(line, "testdata/0.") && !strings.HasPrefix(line, "editors/testdata/") {
			t.Error(line)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	const clean = "@env A=é\n@def two echo 1 \\\n  echo 2\n$ cat <<E\n> $A\n> E\né\n$ two; false\n1\n2\n[1]\n"
	utf16 := func(text string, high int) string {
		var out []byte
		for _, r := range "\ufeff" + text {
			pair := [2]byte{}
			pair[high], pair[1-high] = byte(r>>8), byte(r)
			out = append(out, pair[:]...)
		}
		return string(out)
	}
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, saved := range map[string]string{
		"CRLF": crlf, "a mark": "\ufeff" + crlf, "UTF-16LE": utf16(crlf, 1), "UTF-16BE": utf16(clean, 0),
		"no final newline": strings.TrimSpace(clean), "Latin-1": strings.ReplaceAll(clean, "é", "\xe9"),
		"no-break spaces": strings.ReplaceAll(clean, "\n$ ", "\n$\u00a0"),
	} {
		if out := newProject(t, map[string]string{"a.shout": saved}).shout(0, "test"); out != "..\n2 passed\n" {
			t.Errorf("%s: %s", name, out)
		}
	}
	for saved, cause := range map[string]string{
		strings.ReplaceAll(clean, "\n", "\r"): "carriage return",
		utf16(clean, 1)[2:]:                   "NUL",
		"$ true\n$ echo a\x00b\n":             "a.shout:2:9",
		"\ufeff\ufeff$ false\n$ true\n":       "first column",
	} {
		wantIn(t, newProject(t, map[string]string{"a.shout": saved}).shout(1, "test"), cause)
	}
}

func TestACommandLongerThanAnArgument(t *testing.T) {
	t.Parallel()
	text := "$ wc -l <<'E' | tr -d ' '\n" + strings.Repeat("> it's a line of a long heredoc\n", 20000) + "> E\n20000\n$ echo short\nshort\n"
	for _, shell := range []string{"sh", "bash", "zsh"} {
		newProject(t, map[string]string{"a.shout": text}).shout(0, "test", "--timeout", "1m", "--shell", testenv.Need(t, shell))
	}
}
