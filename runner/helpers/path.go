package helpers

import (
	"fmt"
	"os"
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

// mendedPath returns a PATH with those mocks in front that it would pass by. One that finds
// no program of a mock's name is left so, since a test may want to see that program missing.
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
				insertions = append(insertions, insertion{setting.Pos(), startValue}, insertion{setting.End(), endValue})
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
	isArray := a.Name != nil && a.Name.Value == "path" && a.Array != nil
	return isArray || a.Name != nil && a.Name.Value == "PATH" && !a.Naked && !a.Append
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

// pathForOneCommand returns the PATH=… of "PATH=… command" or "env PATH=… command", or nil.
func pathForOneCommand(call *syntax.CallExpr) syntax.Node {
	if len(call.Args) == 0 {
		return nil
	}
	if i := slices.IndexFunc(call.Assigns, setsPath); i >= 0 && call.Assigns[i].Array == nil {
		return call.Assigns[i]
	}
	if call.Args[0].Lit() != "env" {
		return nil
	}
	for _, word := range call.Args[1:] {
		start, ok := word.Parts[0].(*syntax.Lit)
		switch {
		case ok && strings.HasPrefix(start.Value, "PATH="):
			return word
		case !ok || !strings.ContainsAny(start.Value, "=-"):
			return nil
		}
	}
	return nil
}
