package helpers

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"shout/parser/shellscan"
	"shout/project/dialect"
	"shout/project/shellcode"
)

// The actions of Main that the code from keepFirstWithin calls.
const (
	mendedPathAction = "mended-path"
	mendPathAction   = "mend-path"
)

// Code returns a command's code as the shell is to get it. If the command puts a mocked
// program's directory first on PATH, the rest of it still gets the mock. k may be nil.
func (k *Kit) Code(code string) string {
	if k == nil || len(k.mocks) == 0 {
		return code
	}
	return installers[k.dialect.Flavor].keepFirstWithin(k, code)
}

// mendedPath puts a mock's directory in front of a PATH that would find the real program. If the
// PATH has no program of that name, the mock is not added, since a test may want to see it missing.
func (k *Kit) mendedPath(path string) string {
	mocks, _ := os.ReadDir(k.mockDir(""))
	for _, m := range mocks {
		if found := dialect.LookPath(m.Name(), path); found != "" && found != k.standIn(m.Name()) {
			path = k.mockDir(m.Name()) + ":" + path
		}
	}
	return path
}

// mendPath returns code that mends PATH and then gives a status back.
func (k *Kit) mendPath(status, path string) []string {
	var lines []string
	if mended := k.mendedPath(path); mended != path {
		lines = append(lines, "PATH="+shellscan.Quote(mended))
	}
	if status != "0" {
		lines = append(lines, `(\exit `+status+") && :")
	}
	return lines
}

// insertion is text to put at an offset of a command.
type insertion struct {
	at   syntax.Pos
	text string
}

func (posix) keepFirstWithin(k *Kit, code string) string {
	tree, err := shellcode.Parse(code, k.dialect.Flavor)
	if err != nil {
		return code
	}
	builtin := `\` + k.dialect.Builtin
	// The redirections keep the added code out of "set -x", and "&&" keeps it from tripping "set -e".
	mend := fmt.Sprintf(`; { %[1]s eval "$(%[2]s %[3]s $? "${PATH-}")" && %[1]s :; } 2>/dev/null; }`, builtin, k.callBack, mendPathAction)
	startValue := fmt.Sprintf(`PATH="$({ %s set +x; } 2>/dev/null; `, builtin)
	endValue := fmt.Sprintf(`; %s %s "$PATH")"`, k.callBack, mendedPathAction)

	var insertions []insertion
	syntax.Walk(tree, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			return !node.Backquotes // they change what a backslash means
		case *syntax.Stmt:
			// If nothing follows, PATH is mended before the next command anyway.
			if mayChangePath(node) && int(node.Cmd.End().Offset()) < len(code) {
				insertions = append(insertions, insertion{node.Cmd.Pos(), "{ "}, insertion{node.Cmd.End(), mend})
				return false
			}
		case *syntax.CallExpr:
			if setting := pathForOneCommand(node); setting != nil {
				start := startValue
				// An argument of env may be quoted as a whole, and then is no assignment by itself.
				if word, ok := setting.(*syntax.Word); ok && isQuoted(word) {
					start += "export "
				}
				insertions = append(insertions, insertion{setting.Pos(), start}, insertion{setting.End(), endValue})
				return false
			}
		}
		return true
	})
	slices.SortStableFunc(insertions, func(a, b insertion) int { return int(a.at.Offset()) - int(b.at.Offset()) })

	var out strings.Builder
	var done uint
	for _, i := range insertions {
		out.WriteString(code[done:i.at.Offset()] + i.text)
		done = i.at.Offset()
	}
	return out.String() + code[done:]
}

func setsPath(a *syntax.Assign) bool {
	if a.Name == nil {
		// As in: export "PATH=$dir:$PATH"
		return a.Value != nil && strings.HasPrefix(leadingText(a.Value.Parts), "PATH=")
	}
	isArray := a.Name.Value == "path" && a.Array != nil
	return isArray || a.Name.Value == "PATH" && !a.Naked && !a.Append
}

// leadingText returns the first of a word's parts without its quotes, or "" if that is an expansion.
func leadingText(parts []syntax.WordPart) string {
	if len(parts) == 0 {
		return ""
	}
	switch part := parts[0].(type) {
	case *syntax.Lit:
		return part.Value
	case *syntax.SglQuoted:
		return part.Value
	case *syntax.DblQuoted:
		return leadingText(part.Parts)
	}
	return ""
}

func isQuoted(word *syntax.Word) bool {
	_, isBare := word.Parts[0].(*syntax.Lit)
	return !isBare
}

// mayChangePath reports whether a statement assigns PATH or runs code that could, and can be put in braces.
func mayChangePath(statement *syntax.Stmt) bool {
	if statement.Cmd == nil || len(statement.Redirs) > 0 && statement.Cmd.End().After(statement.Redirs[0].Pos()) {
		return false
	}
	switch command := statement.Cmd.(type) {
	case *syntax.DeclClause:
		return slices.ContainsFunc(command.Args, setsPath)
	case *syntax.CallExpr:
		if len(command.Args) == 0 {
			return slices.ContainsFunc(command.Assigns, setsPath)
		}
		return slices.Contains([]string{".", "source", "eval"}, command.Args[0].Lit())
	}
	return false
}

// envOptionsWithValue are the options of env that take the next word.
var envOptionsWithValue = []string{"-u", "--unset", "-C", "--chdir"}

// pathForOneCommand returns the PATH=… of "PATH=… command" or "env PATH=… command", or nil.
func pathForOneCommand(call *syntax.CallExpr) syntax.Node {
	if len(call.Args) == 0 {
		return nil
	}
	if i := slices.IndexFunc(call.Assigns, setsPath); i >= 0 && call.Assigns[i].Array == nil {
		return call.Assigns[i]
	}
	if filepath.Base(call.Args[0].Lit()) != "env" {
		return nil
	}
	for i := 1; i < len(call.Args); i++ {
		switch start := leadingText(call.Args[i].Parts); {
		case strings.HasPrefix(start, "PATH="):
			return call.Args[i]
		case slices.Contains(envOptionsWithValue, start):
			i++
		case !strings.HasPrefix(start, "-") && !strings.Contains(start, "="):
			return nil // the program, whose arguments are its own
		}
	}
	return nil
}
