package shell

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"

	"shout/parser/shellscan"
	"shout/project/environ"
)

//go:embed driver.sh
var posixDriver string

var (
	// Under "command", a syntax error in eval does not end a POSIX shell, or bash in its POSIX mode.
	sh = posix{flavor: shellscan.POSIX, builtin: "command", eval: "command eval", load: "command . %s", assigns: true, exec: `\command exec %s`}.driver()

	// bash loads without ".", which would fire a RETURN trap. Its "builtin exec" undoes its own redirections.
	bash = posix{
		flavor: shellscan.Bash, builtin: "builtin", eval: "builtin command eval", load: "__shout=$(<%s)", prepare: "builtin shopt -s expand_aliases;",
		exec: `if \builtin declare -F exec >/dev/null; then \command exec %[1]s; else \exec %[1]s; fi`,
	}.driver()

	zsh = posix{flavor: shellscan.Zsh, builtin: "builtin", eval: "builtin eval", load: "__shout=$(<%s)", exec: `\builtin exec %s`}.driver()
)

// posix holds the few words by which sh, bash and zsh are driven differently.
type posix struct {
	flavor  shellscan.Flavor
	builtin string // the word that reaches a builtin past a function
	eval    string
	prepare string
	load    string // sets __shout from a file
	assigns bool   // load runs the file, so the file must assign
	exec    string // makes a redirection last
}

func (p posix) driver() *driver {
	loop := sync.OnceValue(func() string {
		return strings.NewReplacer("BUILTIN", p.builtin, "PREPARE", p.prepare).Replace(oneLine(posixDriver))
	})
	return &driver{
		guard: p.guard,
		wrap:  p.wrap, exit: `\` + p.builtin + " exit 0", movesOutput: true,
		launch: func(script string, _ *environ.Env) []string {
			return []string{"-c", strings.Replace(loop(), "LOAD", fmt.Sprintf(p.load, shellscan.Quote(script)), 1)}
		},
	}
}

// wrap leaves no variable or function of its own for the command to see, and
// keeps the command alone on its lines, since bash quotes them in syntax errors.
func (p posix) wrap(t turn) string {
	builtin := `\` + p.builtin // the backslash stops an alias
	var out strings.Builder
	out.WriteString(builtin + " unset __shout; ")
	if t.newPipe != "" {
		// Only descriptors still on the old pipe move, which keeps "exec >log" and "exec 3>&1".
		// Both sides go through /dev/fd because macOS gives those names a device of their own.
		out.WriteString("{ ")
		for fd := 1; fd <= 8; fd++ {
			move := fmt.Sprintf(p.exec, fmt.Sprintf("%d>%s", fd, shellscan.Quote(t.newPipe)))
			fmt.Fprintf(&out, "if %s test /dev/fd/%d -ef /dev/fd/9; then %s; fi; ", builtin, fd, move)
		}
		fmt.Fprintf(&out, "} 9<>%s; ", shellscan.Quote(t.oldPipe))
	}
	out.WriteString(t.before)

	restore, code := "", t.code
	if t.status != 0 && !t.shape.Empty {
		// "&&" keeps the old status from tripping "set -e" or an ERR trap again.
		restore = fmt.Sprintf(`__shout() { %[1]s unset -f __shout; %[1]s return %[2]d; }; __shout && %[1]s :; `, builtin, t.status)
		if strings.Contains(t.flags, "T") && p.flavor == shellscan.Bash {
			restore = fmt.Sprintf("(%[1]s exit %[2]d) && %[1]s :; ", builtin, t.status) // bash would run a RETURN trap for the function
		}
	}
	if strings.Contains(t.flags, "x") {
		restore, code = "", "{ "+builtin+" set -x; "+restore+"} 2>/dev/null\n"+code
	}
	if !t.shape.Open {
		// Saved inside the eval, or "set -e" would end the shell after "false && true".
		code += "\n{ __shout=$?; } 2>/dev/null"
	}
	out.WriteString(restore + `\` + p.eval + " " + shellscan.Quote(code) + " 9>&-")
	if p.assigns {
		return "__shout=" + shellscan.Quote(out.String())
	}
	return out.String()
}
