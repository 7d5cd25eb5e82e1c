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

// readScript plans a script as one command of sh, which replaces itself with the script.
func readScript(p *Plan, r request) []parser.Problem {
	args, err := scriptInterpreter(r)
	if err != nil {
		return []parser.Problem{Unreadable(source.Cause(err))}
	}
	run := "exec"
	for _, arg := range append(args, r.path) {
		run += " " + shellscan.Quote(arg)
	}
	c := parser.Case{Code: source.Name(r.settings.Dir, r.path), StatusLine: -1}
	p.Steps = []Step{{Case: c, Path: r.path, Via: -1, Run: run, AnyOutput: true}}
	return nil
}

// scriptInterpreter returns the words that go before the script's path.
func scriptInterpreter(r request) ([]string, error) {
	info, err := os.Stat(r.path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	file, err := os.Open(r.path)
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
	switch line = strings.TrimSpace(line); {
	case hasInterpreter && line != "":
		// As the kernel does: the interpreter, then the rest as one argument.
		if gap := strings.IndexAny(line, " \t"); gap >= 0 {
			return []string{line[:gap], strings.TrimSpace(line[gap:])}, nil
		}
		return []string{line}, nil
	case executable && strings.Contains(first, "\x00"):
		return nil, nil // a compiled program
	case !executable && !strings.EqualFold(filepath.Ext(r.path), ".sh"):
		return nil, errors.New(`not a test: it is not a .shout or .t file, and it has no "#!" line, run bit or .sh ending`)
	case r.settings.Shell != nil:
		return append([]string(nil), r.settings.Shell.Args...), nil
	}
	return []string{"sh"}, nil
}
