package plan

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"shout/parser"
	"shout/parser/shellscan"
	"shout/project/source"
)

// scriptFormat is any other file: one test, which passes if it exits 0. It runs where a transcript would.
var scriptFormat = &Format{Variables: transcriptVariables, hidden: homeVariables, read: readScript}

// readScript plans a script as one command of sh, which replaces itself with the script.
func readScript(p *Plan, _ *source.Files) []parser.Problem {
	args, err := scriptInterpreter(p)
	if err != nil {
		return []parser.Problem{Unreadable(source.Cause(err))}
	}
	run := "exec"
	for _, arg := range append(args, p.Path) {
		run += " " + shellscan.Quote(arg)
	}
	c := parser.Case{Code: source.Name(p.Settings.Dir, p.Path), StatusLine: -1}
	p.Steps = []Step{{Case: c, Path: p.Path, Via: OwnFile, Run: run, AnyOutput: true, Rules: noRules}}
	p.newNotation = newTranscriptNotation
	return nil
}

// scriptInterpreter returns the words that go before the script's path.
func scriptInterpreter(p *Plan) ([]string, error) {
	info, err := os.Stat(p.Path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	file, err := os.Open(p.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	first, err := bufio.NewReader(io.LimitReader(file, 4096)).ReadString('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}

	executable := info.Mode()&0o111 != 0
	line, hasInterpreter := strings.CutPrefix(strings.TrimPrefix(first, source.BOM), "#!")
	line = strings.TrimSpace(line)
	switch {
	case hasInterpreter && line != "":
		// As the kernel does: the interpreter, then the rest as one argument.
		if gap := strings.IndexAny(line, " \t"); gap >= 0 {
			return []string{line[:gap], strings.TrimSpace(line[gap:])}, nil
		}
		return []string{line}, nil
	case executable && strings.Contains(first, "\x00"):
		return nil, nil // a compiled program
	case !executable && !strings.EqualFold(filepath.Ext(p.Path), ".sh"):
		return nil, errors.New(`not a test: it is not a .shout, .t or Markdown file, and it has no "#!" line, run bit or .sh ending`)
	case p.Settings.Shell != nil:
		return append([]string(nil), p.Settings.Shell.Args...), nil
	}
	return []string{"sh"}, nil
}
