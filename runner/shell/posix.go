package shell

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"shout/parser/shellscan"
	"shout/project/environ"
)

//go:embed driver.sh
var posixDriver string

// posix drives sh, bash and zsh. Its fields are the few words by which they differ.
// In the code for a turn, a backslash before a name keeps an alias from replacing it.
type posix struct {
	flavor  shellscan.Flavor
	builtin string // the word that reaches a builtin past a function
	// outerEval runs a turn's script, and eval the command in it.
	outerEval, eval string
	prepare         string
	// load sets __shout from the file %s. If loadRuns is set it runs the file, which must then assign.
	// bash is silenced meanwhile, and made to parse something, which is when it announces a job that was killed.
	load     string
	loadRuns bool
	// exec makes the redirection %s last.
	exec string
	// pipeStatus names the array with the statuses of the last pipeline.
	pipeStatus string
	// makeText keeps the variable %s from taking what it is given as arithmetic, which can run commands.
	makeText string
	// control makes the terminal %[1]s the shell's controlling one, if it has none. %[2]s is a path that is free to use.
	control string
	// checksSyntax is set if code goes under "command" only when a trial finds a syntax error in it.
	checksSyntax bool
	// isDash is set once the shell has shown none of the other shells' variables.
	isDash bool
}

var (
	sh = &posix{
		flavor:    shellscan.POSIX,
		builtin:   "command",
		outerEval: "eval", // no function can have that name here
		// Under "command", a syntax error in eval does not end a POSIX shell, or bash in its POSIX mode.
		eval:     "command eval",
		load:     "case ${BASH_VERSION-} in '') command . %[1]s;; *) command . %[1]s 2>/dev/null;; esac",
		loadRuns: true,
		// No function can be named exec here. "command exec" would break Apple's bash, whose next subshell then spins.
		exec:    `\exec %s`,
		control: `\command : <>%[1]s`,
	}

	bash = &posix{
		flavor:    shellscan.Bash,
		builtin:   "builtin",
		outerEval: "builtin eval",
		eval:      "builtin command eval",
		prepare:   "builtin shopt -s expand_aliases;",
		// "." would fire a RETURN trap.
		load: "{ __shout=$(<%s) && builtin eval 'builtin :'; } 2>/dev/null",
		// "builtin exec" undoes its own redirections, so a function named exec is put aside for a moment.
		exec: `if \builtin declare -F exec >/dev/null; then __shout=$(\builtin declare -f exec); \builtin unset -f exec; ` +
			`\exec %[1]s; \builtin eval "function ${__shout#function }"; else \exec %[1]s; fi`,
		pipeStatus: "PIPESTATUS",
		makeText:   `\builtin declare +i %s`,
		control:    `\builtin : <>%[1]s`,
	}

	zsh = &posix{
		flavor:     shellscan.Zsh,
		builtin:    "builtin",
		outerEval:  "builtin eval",
		eval:       "builtin eval",
		load:       "__shout=$(<%s)",
		exec:       `\builtin exec %s`,
		pipeStatus: "pipestatus",
		makeText:   `case ${(t)%[1]s-} in integer*|float*) \builtin unset %[1]s;; esac`,
		// zsh's redirections ask not to get a controlling terminal. zcompile opens its input plainly, and then refuses it.
		control: `\builtin zcompile %[2]s.zwc %[1]s 2>/dev/null`,
	}
)

func (p *posix) launch(c *channel, _ *environ.Env) []string {
	loop := strings.NewReplacer(
		"BUILTIN", p.builtin,
		"OUTER", p.outerEval,
		"PREPARE", p.prepare,
		"VERSIONS", p.save(versionVariables),
		"LOAD", fmt.Sprintf(p.load, shellscan.Quote(c.scriptPath)),
		"REPORTS", shellscan.Quote(c.reportsPath),
		"ORDERS", shellscan.Quote(c.ordersPath),
		"RUNNER", strconv.Itoa(os.Getpid()),
		"SEPARATOR", separator,
		"TERMINATOR", terminator,
		"ESCAPED", escaped,
	).Replace(oneLine(posixDriver))
	return []string{"-c", loop}
}

func (p *posix) refine(versions map[string]string) driver {
	if p != sh {
		return p
	}
	refined := *p
	switch {
	case len(versions) == 0:
		refined.isDash = true
	case versions["RANDOM"] != "" && len(versions) == 1:
		// This is busybox, which need not name its version. There, a subshell that
		// meets an error under "command eval" spins, as with (: ${x?}).
		refined.checksSyntax = true
	case versions["BASH_VERSION"] != "":
		refined.pipeStatus = bash.pipeStatus
		refined.makeText = `\command declare +i %s`
	}
	return &refined
}

// wrap leaves no variable or function of its own for the command to see, and
// keeps the command alone on its lines, since bash quotes them in syntax errors.
func (p *posix) wrap(t turn) string {
	builtin := `\` + p.builtin
	script := builtin + " unset __shout; " + t.before
	if strings.Contains(t.state.flags, "e") {
		script += builtin + " set -e; " // an earlier turn that might fail has turned it off
	}
	if t.mayFail {
		script += builtin + " set +e; "
	}

	code := t.code
	outside, inside := p.restore(t)
	if !t.shape.Open {
		// Saved inside the eval, or "set -e" would end the shell after "false && true".
		code += "\n" + p.save(t.read)
	}
	quoted := shellscan.Quote(inside + code)
	run := outside + `\` + p.eval + " " + quoted
	if p.checksSyntax {
		trial := `(\eval ` + shellscan.Quote(builtin+" set -n\n"+code) + ") 2>/dev/null"
		run = "if " + trial + "; then " + outside + `\eval ` + quoted + "; else " + run + "; fi"
	}
	if len(t.redirections) > 0 {
		run = "{ " + run + "; }"
	}
	for _, r := range t.redirections {
		run += " " + r.String()
	}
	if p.loadRuns {
		return "__shout=" + shellscan.Quote(script+run)
	}
	return script + run
}

func (r redirection) String() string {
	operator := ">"
	if r.reads {
		operator = "<>"
	}
	return strconv.Itoa(r.descriptor) + operator + shellscan.Quote(r.path)
}

// save returns code that puts the report's later fields in __shout. In zsh, the braces have emptied $_ by then.
func (p *posix) save(names []string) string {
	fields := "$? $-" + separator + "${_-}" + separator
	if p.pipeStatus != "" {
		fields += "${" + p.pipeStatus + "[*]-}"
	}
	for _, name := range names {
		fields += separator + "${" + name + "+=}${" + name + "-}"
	}
	if p.isDash {
		// Closing stderr hides a trace too. It spares an open, which makes short commands 9% faster.
		// Other shells may keep what they could not write, and print it later.
		return `{ __shout="` + fields + `"; } 2>&-`
	}
	// The ":" is for Apple's bash. If exec is the last builtin under "command eval", its next subshell spins.
	return `{ __shout="` + fields + `"; \` + p.builtin + " :; } 2>/dev/null"
}

// restore returns code that brings back the turn's state: the part for before the eval, and the part for its start.
func (p *posix) restore(t turn) (outside, inside string) {
	builtin := `\` + p.builtin
	tracing := strings.Contains(t.state.flags, "x")
	// These two cost more to restore, so that is done only for a command that names them.
	readsArgument := strings.Contains(t.code, "$_") || strings.Contains(t.code, "${_")
	readsPipeStatus := p.pipeStatus != "" && strings.Contains(t.code, p.pipeStatus)

	// "&&" keeps an old failure from tripping "set -e" or an ERR trap again.
	var status string
	switch statuses := t.state.pipeline(); {
	case readsPipeStatus && len(statuses) > 1:
		status = "(" + builtin + " exit " + strings.Join(statuses, ") | ("+builtin+" exit ") + ")"
		if t.state.status != 0 {
			status += " && " + builtin + " :"
		}
		status += "; "
	case t.state.status == 0 || t.shape.Empty:
	case readsArgument || strings.Contains(t.state.flags, "T") && p.flavor == shellscan.Bash:
		// A function would change $_, and under "set -T" run a RETURN trap.
		status = fmt.Sprintf("(%[1]s exit %[2]d) && %[1]s :; ", builtin, t.state.status)
	default:
		status = fmt.Sprintf(`__shout() { %[1]s unset -f __shout; %[1]s return %[2]d; }; __shout && %[1]s :; `, builtin, t.state.status)
	}
	if readsArgument {
		status = builtin + " : " + shellscan.Quote(t.state.lastArgument) + "; " + status
	}

	switch {
	case tracing:
		return "", "{ " + builtin + " set -x; " + status + "} 2>/dev/null\n"
	case readsArgument || readsPipeStatus:
		return "", status
	}
	return status, ""
}

// pipeline returns the statuses of the last pipeline, or nil if they do not lead to $?, as after "!".
func (s state) pipeline() []string {
	statuses := strings.FieldsFunc(s.pipeStatus, func(r rune) bool { return r < '0' || r > '9' })
	status := strconv.Itoa(s.status)
	if len(statuses) == 0 || statuses[len(statuses)-1] == status {
		return statuses
	}
	// With "pipefail", the status is the last that is not 0.
	for _, other := range slices.Backward(statuses) {
		if other == status && status != "0" {
			return statuses
		}
		if other != "0" {
			break
		}
	}
	return nil
}

func (p *posix) isName(name string) bool { return shellscan.IsName(name) }

func (p *posix) assign(name, value string) (string, error) {
	if strings.Contains(value, "\x00") && p.flavor != shellscan.Zsh {
		return "", errors.New("the value has a NUL byte, which the shell cannot hold")
	}
	// A subshell tries first, since assigning to a read-only name ends some shells.
	code := name + "=" + shellscan.Quote(value)
	if p.makeText != "" {
		code = fmt.Sprintf(p.makeText, name) + "; " + code
	}
	return "{ (" + name + "=) && { " + code + "; }; } 2>/dev/null", nil
}

// zshMoveHigh moves the descriptor %[1]d to %[2]s. zsh cannot name one above 9 to open, so
// it is closed, and the lowest free one is opened until that is it.
const zshMoveHigh = `() { \builtin emulate -L zsh; \builtin local fd=%[1]d spare=; \builtin exec {fd}>&-; ` +
	`while \builtin exec {fd}>%[2]s && (( fd < %[1]d )); do spare+=" $fd"; done; ` +
	`for fd in ${=spare}; do \builtin exec {fd}>&-; done; }`

func (p *posix) move(r redirection) string {
	if !p.canRedirect(r.descriptor) {
		return fmt.Sprintf(zshMoveHigh, r.descriptor, shellscan.Quote(r.path))
	}
	code := fmt.Sprintf(p.exec, r)
	if r.descriptor > 9 {
		// Apple's bash undoes the redirection of such a descriptor, unless it was closed.
		code = fmt.Sprintf(p.exec, strconv.Itoa(r.descriptor)+">&-") + "; " + code
	}
	return code
}

func (p *posix) waitsOnStdin() bool { return true }

// canRedirect counts on a shell that has a descriptor above 9 being able to name it, as bash and busybox can.
func (p *posix) canRedirect(descriptor int) bool {
	return descriptor <= 9 || p.flavor != shellscan.Zsh
}
