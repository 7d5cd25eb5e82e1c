package teardown

import (
	"fmt"
	"slices"
	"strings"

	"shout/parser/shellscan"
	"shout/project/dialect"
	"shout/project/shellcode"
)

// neededNames are variables that a shell or the programs it starts need, so that no value is harmless.
var neededNames = strings.Fields("PATH HOME IFS LANG LANGUAGE PWD")

// specialNames are variables that steer a POSIX shell or that it sets by itself, and zshNames those of zsh alone.
var (
	specialNames = strings.Fields("_ PS1 PS2 PS3 PS4 OPTIND RANDOM SECONDS LINENO POSIXLY_CORRECT BASH_XTRACEFD FPATH")
	zshNames     = strings.Fields("path fpath cdpath manpath argv status options functions aliases commands")
)

func isNeeded(name string) bool {
	return slices.Contains(neededNames, name) || strings.HasPrefix(name, "LC_")
}

// posix is the language of sh, bash and zsh.
type posix struct {
	dialect *dialect.Dialect
	// findScript returns the path of the script that a call of "." or "source" reads, or "".
	findScript func(call string) string
}

func (posix) shellName(name string) string { return name }

func (posix) environmentName(name string) string { return name }

func (posix) display(name string) string { return "$" + name }

func (p posix) isShellsOwn(name string) bool {
	return isNeeded(name) || slices.Contains(specialNames, name) || p.dialect.Flavor == shellscan.Zsh && slices.Contains(zshNames, name)
}

// builtin returns the word that reaches a builtin past a function or an alias.
func (p posix) builtin() string { return `\` + p.dialect.Builtin }

func (p posix) flatten(name string) (code, standIn string) {
	if p.dialect.Flavor == shellscan.POSIX {
		return "", name // dash cannot even parse an array
	}
	standIn = "__shout_array_" + name
	return fmt.Sprintf(`%[1]s=${%[2]s[*]-}; %[3]s test -n "$%[1]s" || %[3]s unset %[1]s; `, standIn, name, p.builtin()), standIn
}

func (p posix) replace(name, value string) string {
	// Unsetting drops an array or a type. It is tried in a subshell, since a read-only name can end a shell.
	action := fmt.Sprintf("%s unset -v %s", p.builtin(), name)
	trial := action
	if value != "" {
		action += fmt.Sprintf("; %s export %s", p.builtin(), shellscan.Quote(name+"="+value))
	}
	return fmt.Sprintf("if (%s) 2>/dev/null; then %s; fi", trial, action)
}

func (posix) unsetName() string { return "__shout_unset" }

// restart turns on "set -u" for the sake of a sourced library, whose own variables are unknown here.
func (p posix) restart(dir string) string {
	return fmt.Sprintf("%[1]s cd %[2]s && %[1]s set -u", p.builtin(), shellscan.Quote(dir))
}

// scan parses each piece of code twice, since the trees of a large file would take gigabytes to keep.
func (p posix) scan(codes []string) map[string]usage {
	usages := map[string]usage{}
	known := newDefinitions(p)
	for _, code := range codes {
		if _, seen := usages[code]; seen {
			continue
		}
		usages[code] = usage{}
		if tree, err := shellcode.Parse(code, p.dialect.Flavor); err == nil {
			known.add(tree, scope{code: code})
		}
	}
	for code := range usages {
		tree, err := shellcode.Parse(code, p.dialect.Flavor)
		if err != nil {
			usages[code] = guessUsage(code)
			continue
		}
		w := walker{code: code, known: known, followed: map[call]bool{}, set: map[string]bool{}}
		w.list(tree.Stmts, scope{code: code, reach: always, decidesStatus: true})
		usages[code] = w.usage
	}
	return usages
}
