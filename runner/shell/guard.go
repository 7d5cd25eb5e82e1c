package shell

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"shout/parser/shellscan"
)

// guard runs a teardown under "set -u". That is not enough by itself: it ends bash,
// which later teardowns need, and within "$(…)" it stops only the inner command.
// So a teardown that names an unset variable runs in a subshell, and does not
// start at all if it names it where "set -u" would not stop it.
func (p *posix) guard(code, dir string, earlier []string) string {
	builtin := `\` + p.builtin
	r := reads{functions: map[string]*syntax.Stmt{}, walked: map[visit]bool{}, own: map[string]bool{}, language: syntax.LangBash}
	if p.flavor == shellscan.Zsh {
		r.language = syntax.LangZsh
	}
	for _, command := range earlier {
		if strings.Contains(command, "(") || strings.Contains(command, "function") {
			if file, err := r.parse(command); err == nil {
				r.learn(file)
			}
		}
	}
	r.code(code, false)

	allSet, checks := builtin+" :", ""
	for _, name := range r.all {
		allSet += fmt.Sprintf(` && %s test "${%s+set}"`, builtin, name)
	}
	for _, name := range r.nested {
		checks += fmt.Sprintf(`%s : "$%s" && `, builtin, name)
	}
	run := fmt.Sprintf(`%[1]s cd %[2]s && %[1]s set -u && %[3]s\%[4]s %[5]s`, builtin, shellscan.Quote(dir), checks, p.eval, shellscan.Quote(code))
	return fmt.Sprintf("if %s; then %s; else (%[2]s); fi", allSet, run)
}

// reads finds the variables that code takes from outside itself.
type reads struct {
	language  syntax.LangVariant
	functions map[string]*syntax.Stmt
	// walked holds the calls that were followed, since a function may call itself.
	walked map[visit]bool
	// own holds those that the code has set, or has shown that it can do without.
	own map[string]bool
	// nested lists those of all that are read within a subshell.
	all, nested []string
}

// visit is a function's body, called within a subshell or outside one.
type visit struct {
	body   *syntax.Stmt
	nested bool
}

func (r *reads) parse(code string) (*syntax.File, error) {
	return syntax.NewParser(syntax.Variant(r.language)).Parse(strings.NewReader(code), "")
}

func (r *reads) learn(file *syntax.File) {
	for node := range syntax.Preorder(file) {
		if f, ok := node.(*syntax.FuncDecl); ok && f.Name != nil {
			r.functions[f.Name.Value] = f.Body
		}
	}
}

func (r *reads) add(name string, nested bool) {
	if !shellscan.IsName(name) || r.own[name] {
		return
	}
	if !slices.Contains(r.all, name) {
		r.all = append(r.all, name)
	}
	if nested && !slices.Contains(r.nested, name) {
		r.nested = append(r.nested, name)
	}
}

func (r *reads) code(code string, nested bool) {
	if file, err := r.parse(code); err == nil {
		r.learn(file)
		r.walk(file, nested)
		return
	}
	// The parser does not know all shell. Then every "$name" counts.
	for _, after := range strings.Split(code, "$")[1:] {
		after = strings.TrimPrefix(after, "{")
		r.add(after[:shellscan.NameLength(after)], true)
	}
}

func (r *reads) walk(root syntax.Node, nested bool) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst, *syntax.Subshell:
			return r.enter(node, root)
		case *syntax.BinaryCmd:
			return node.Op != syntax.Pipe || r.enter(node, root)
		case *syntax.Assign:
			if node.Value != nil {
				r.walk(node.Value, nested)
			}
			if node.Name != nil {
				r.own[node.Name.Value] = true
			}
		case *syntax.WordIter:
			r.own[node.Name.Value] = true
		case *syntax.ParamExp:
			if node.Param != nil && node.Exp != nil && node.Exp.Op <= syntax.AssignUnsetOrNull {
				r.own[node.Param.Value] = true
			} else if node.Param != nil {
				r.add(node.Param.Value, nested)
			}
		case *syntax.CallExpr:
			r.call(node, nested)
		}
		return true
	})
}

// enter walks a subshell, and reports whether the caller is that walk already.
func (r *reads) enter(subshell, root syntax.Node) bool {
	if subshell != root {
		r.walk(subshell, true)
	}
	return subshell == root
}

func (r *reads) call(call *syntax.CallExpr, nested bool) {
	if len(call.Args) == 0 {
		return
	}
	name := call.Args[0].Lit()
	for _, arg := range call.Args[1:] {
		if quoted, ok := arg.Parts[0].(*syntax.SglQuoted); ok && name == "eval" {
			r.code(quoted.Value, nested)
		} else if name == "read" {
			r.own[arg.Lit()] = true
		}
	}
	if body := r.functions[name]; body != nil && !r.walked[visit{body, nested}] {
		r.walked[visit{body, nested}] = true
		r.walk(body, nested)
	}
}

func (powerShell) guard(code, dir string, _ []string) string {
	// Strict mode does not look at environment variables.
	var checks strings.Builder
	assigned := map[string]bool{}
	for _, match := range regexp.MustCompile(`(?i)\$\{?env:(\w+)\}?(\s*=)?`).FindAllStringSubmatch(code, -1) {
		if name := match[1]; match[2] != "" {
			assigned[name] = true
		} else if !assigned[name] {
			fmt.Fprintf(&checks, `if ($null -eq $env:%s) { throw '$env:%[1]s is not set' }; `, name)
		}
	}
	const prepare = `Microsoft.PowerShell.Management\Set-Location -LiteralPath %s -ErrorAction Stop; Microsoft.PowerShell.Core\Set-StrictMode -Version 2; `
	return fmt.Sprintf(prepare, QuotePowerShell(dir)) + checks.String() + code
}
