// Package shellcheck gives a transcript's commands to ShellCheck, and brings its findings back to their lines.
// It starts only ShellCheck, and never a command of the project's.
package shellcheck

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"shout/parser"
	"shout/parser/shellscan"
	"shout/project/shellcode"
)

// ErrNotInstalled is the error when ShellCheck is not on shout's own PATH.
var ErrNotInstalled = errors.New("shellcheck is not on PATH")

// batchSize is how many commands ShellCheck gets at once. Its time grows faster than a script's length.
const batchSize = 300

// excluded are the findings that make no sense in a transcript.
var excluded = []string{
	"SC1090", "SC1091", // A sourced file's path is known only at run time.
	"SC2034", "SC2153", "SC2154", // Variables come from directives and setup files, and are used in expected output.
	"SC2030", "SC2031", "SC2119", "SC2120", "SC2317", "SC2329", // These need the whole script, as it runs.
	"SC2103", "SC2164", "SC2181", "SC2319", "SC2320", // shout checks every status, and a test may print one.
	"SC1010", // It takes "todo done 9" for a broken loop, and shout reports a loop that really is unfinished.
	"SC2016", // A test often prints a "$" on purpose.
}

// dialects are the shells that ShellCheck knows, by its names for them.
var dialects = map[shellscan.Flavor]string{shellscan.POSIX: "sh", shellscan.Bash: "bash"}

// Find returns ShellCheck's findings in a file, as warnings and hints. There are none for a shell that it does not know.
func Find(ctx context.Context, file *parser.File) ([]parser.Problem, error) {
	program, err := exec.LookPath("shellcheck")
	if err != nil {
		return nil, ErrNotInstalled
	}
	dialect := dialects[file.Flavor]
	if dialect == "" {
		return nil, nil
	}
	var problems []parser.Problem
	for batch := range slices.Chunk(commandsOf(file), batchSize) {
		s := newScript(batch)
		findings, err := run(ctx, program, dialect, s.text)
		if err != nil {
			return nil, err
		}
		for _, f := range findings {
			if p, ok := s.problem(f); ok {
				problems = append(problems, p)
			}
		}
	}
	return problems, nil
}

// command is one piece of a file's code.
type command struct {
	code parser.Code
	line int
	// disabled is the "# shellcheck disable=…" comments just above it.
	disabled string
}

// commandsOf leaves out what cannot be parsed, which would stop ShellCheck, and bodies, which are only parts of commands.
func commandsOf(file *parser.File) []command {
	disabling := regexp.MustCompile(`(?m)^# *shellcheck +disable=[\w,-]+`)
	var commands []command
	disabled := ""
	for _, b := range file.Blocks(0) {
		if b.Kind == parser.Comment {
			disabled += strings.Join(append(disabling.FindAllString(b.Text(), -1), ""), "\n")
		}
		code, ok := b.Shell()
		if !ok || code.IsBody {
			continue
		}
		if _, err := shellcode.Parse(code.Text, file.Flavor); err == nil && !shellscan.Inspect(file.Flavor, code.Text).Open {
			commands = append(commands, command{code, file.LineOf(b), disabled})
		}
		disabled = ""
	}
	return commands
}

// script is some commands, one after another.
type script struct {
	text     string
	commands []command
	// starts holds each command's offset in text, and lineStarts each line's.
	starts, lineStarts []int
}

func newScript(commands []command) *script {
	s := &script{commands: commands}
	var text strings.Builder
	text.WriteString(":\n") // A comment above the first command would apply to them all.
	for _, c := range commands {
		text.WriteString(c.disabled)
		s.starts = append(s.starts, text.Len())
		text.WriteString(c.code.Text + "\n")
	}
	s.text = text.String()
	offset := 0
	for line := range strings.Lines(s.text) {
		s.lineStarts = append(s.lineStarts, offset)
		offset += len(line)
	}
	return s
}

// offset converts a line and a column in characters, which both count from 1.
func (s *script) offset(line, column int) int {
	offset := s.lineStarts[max(0, min(line, len(s.lineStarts))-1)]
	for ; column > 1 && offset < len(s.text); column-- {
		_, size := utf8.DecodeRuneInString(s.text[offset:])
		offset += size
	}
	return offset
}

func (s *script) problem(f finding) (parser.Problem, bool) {
	from, to := s.offset(f.Line, f.Column), s.offset(f.EndLine, f.EndColumn)
	i := sort.SearchInts(s.starts, from+1) - 1
	if i < 0 || from-s.starts[i] > len(s.commands[i].code.Text) {
		return parser.Problem{}, false
	}
	c := s.commands[i]
	p := parser.Problem{
		Range: c.code.Range(from-s.starts[i], max(from, to)-s.starts[i]).Shift(c.line), Severity: parser.Hint,
		Code: fmt.Sprint("SC", f.Code), Message: fmt.Sprintf("%s (SC%d)", f.Message, f.Code),
	}
	if f.Level == "error" || f.Level == "warning" {
		p.Severity = parser.Warning
	}
	return p, true
}

// finding is one comment of ShellCheck's format json1.
type finding struct {
	Line, Column, EndLine, EndColumn int
	Level, Message                   string
	Code                             int
}

func run(ctx context.Context, program, dialect, script string) ([]finding, error) {
	// Without --norc, a project's .shellcheckrc could have it read further files.
	cmd := exec.CommandContext(ctx, program, "--norc", "--format=json1", "--shell="+dialect, "--exclude="+strings.Join(excluded, ","), "-")
	cmd.Dir = "/"
	cmd.Stdin = strings.NewReader(script)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, runErr := cmd.Output()
	// It exits 1 when it has findings, so only its output tells whether it worked.
	var report struct{ Comments []finding }
	if err := json.Unmarshal(out, &report); err != nil {
		return nil, errors.Join(ctx.Err(), fmt.Errorf("shellcheck failed: %w %.200s", errors.Join(runErr, err), stderr.String()))
	}
	return report.Comments, nil
}
