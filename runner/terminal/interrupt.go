package terminal

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"shout/parser/keys"
	"shout/parser/shellscan"
	"shout/runner/proc"
	"shout/runner/shell"
)

// At a prompt, Ctrl-c abandons the rest of a command line unless the program deals
// with it. A script's shell would exit instead, so it gets a trap that unwinds to
// the driver's loop. The trap acts if a program died of the signal, or if shout has made
// the file UNHANDLED, since $? cannot tell an interrupted "read" from a program that went on.
// __shout is the driver's place for a status, and is unset only while a command runs.
const trap = `{ if case $?:${__shout-unset} in STATUS:unset | *:13[01]" $-") BUILTIN :;; *:unset) BUILTIN test -e UNHANDLED;; *) ! BUILTIN :;; esac;
	then BUILTIN : "${__shout=STATUS $-}"; UNWIND; fi; } 2>/dev/null`

// How each shell leaves the loops, functions and sourced files that it is in. __shout_undo is run before the next command.
const (
	// dash's loops end at a function, so it leaves one loop or function at a time, and signals itself
	// for the next. "local" fails once it is outside the command. ksh's never does.
	unwindAsh = `if ! (local __shout) || BUILTIN test -n "${KSH_VERSION-}"; then continue 1000;
	elif (break; exit 1); then break $(BUILTIN kill -INT $$)1; else return $(BUILTIN kill -INT $$)STATUS; fi`

	// bash goes on with "read" after a trap, so that is given an end of file. Its loops end at a
	// function too, so a DEBUG trap takes one step at a time, and skips the command that was due.
	// A "return" from this trap during "read" would leave bash 5 believing that it still runs.
	unwindBash = `if BUILTIN test -t 0; then __shout_undo="${__shout_undo-}exec 0<>TERMINAL;"; exec </dev/null; fi;
	BUILTIN shopt -q extdebug || __shout_undo="${__shout_undo-}BUILTIN shopt -u extdebug; BUILTIN set +ET -${-//[!BET]/};";
	BUILTIN shopt -s extdebug; case ${BASH_SOURCE-}${FUNCNAME-} in '') BUILTIN trap STEP DEBUG; break;; *) BUILTIN trap STEP DEBUG;; esac`
	// The steps end at a command of the driver's. One "continue 1000" would be miscounted at the head of a loop.
	stepBash = `{ case $BASH_SUBSHELL:${BASH_SOURCE-}${FUNCNAME-} in [1-9]*) exit STATUS;; 0:?*) return STATUS;; esac;
	case $BASH_COMMAND in __shout=*) ! BUILTIN :;; *__shout* | 'builtin :' | 'command :') BUILTIN trap - DEBUG;; *) ! break;; esac; } 2>/dev/null`

	// zsh's loops end only at a sourced file. ERR_EXIT in a DEBUG trap skips the command that was due.
	unwindZsh = `case $ZSH_EVAL_CONTEXT in *file*) BUILTIN trap STEP DEBUG; return STATUS;; esac; continue 1000`
	stepZsh   = `case $ZSH_EVAL_CONTEXT in *file*) return STATUS;; esac; BUILTIN trap - DEBUG; BUILTIN setopt errexit; continue 1000`

	undo = `case ${__shout_undo-} in ?*) BUILTIN eval "$__shout_undo"; BUILTIN unset __shout_undo;; esac; `
)

// After "trap - INT", Ctrl-c would end the shell. This puts the trap back unless the test has one of its own.
// The traps are listed in a file because dash lists none in a subshell.
const restoreTrap = `BUILTIN trap >|LIST; __shout_found=;
	while IFS= BUILTIN read -r __shout_line; do case $__shout_line in *' NAME' | *' SIGNAME' | 'TRAPNAME '*) __shout_found=yes;; esac; done <LIST;
	case $__shout_found in '') INSTALL;; esac; BUILTIN unset __shout_found __shout_line; `

// keyboardSignals are those of Ctrl-c and Ctrl-\.
var keyboardSignals = []unix.Signal{unix.SIGINT, unix.SIGQUIT}

// caretNotation returns what a terminal echoes for a control key, such as "^C".
func caretNotation(key byte) []byte { return []byte{'^', key + '@'} }

// trapInterrupts adds the traps for Ctrl-c and Ctrl-\ to a shell.
func trapInterrupts(spec *shell.Spec, terminal, unhandled string) {
	for _, signal := range keyboardSignals {
		spec.Prelude = installTrap(spec, signal, terminal, unhandled) + "; " + spec.Prelude
	}
	spec.BeforeEach = strings.ReplaceAll(undo, "BUILTIN", `\`+spec.Dialect.Builtin) + spec.BeforeEach
}

// installTrap returns the command that sets one signal's trap.
func installTrap(spec *shell.Spec, signal unix.Signal, terminal, unhandled string) string {
	builtin := `\` + spec.Dialect.Builtin
	install := func(unwind, step string) string {
		words := []string{"BUILTIN", builtin, "STATUS", fmt.Sprint(128 + int(signal)), "\n\t", " ", "TERMINAL", terminal, "UNHANDLED", shellscan.Quote(unhandled)}
		words = append(words, "STEP", shellscan.Quote(strings.NewReplacer(words...).Replace(step)))
		action := strings.NewReplacer(words...).Replace(strings.Replace(trap, "UNWIND", unwind, 1))
		return fmt.Sprintf("%s trap %s %d", builtin, shellscan.Quote(action), signal)
	}
	switch spec.Dialect.Flavor {
	case shellscan.Zsh:
		return install(unwindZsh, stepZsh)
	case shellscan.Bash:
		return install(unwindBash, stepBash)
	default:
		return "case ${BASH_VERSION-} in '') " + install(unwindAsh, "") + ";; *) " + install(unwindBash, stepBash) + ";; esac"
	}
}

// restoreTraps makes a shell put back the traps that a test has removed. It does so before
// a command only if the file list exists, so only a command that may be interrupted pays for it.
func restoreTraps(spec *shell.Spec, terminal, unhandled, list string) {
	builtin := `\` + spec.Dialect.Builtin
	var code strings.Builder
	for _, signal := range keyboardSignals {
		name := strings.TrimPrefix(unix.SignalName(signal), "SIG")
		install := installTrap(spec, signal, terminal, unhandled)
		words := strings.NewReplacer("BUILTIN", builtin, "LIST", shellscan.Quote(list), "NAME", name, "INSTALL", install, "\n\t", " ")
		code.WriteString(words.Replace(restoreTrap))
	}
	// The code is kept in a variable, since parsing it before every command would double what a command costs.
	spec.Prelude = "__shout_restore=" + shellscan.Quote(code.String()) + "; " + spec.Prelude
	spec.BeforeEach = fmt.Sprintf(`if %[1]s test -e %[2]s; then %[1]s eval "${__shout_restore-}"; fi; `, builtin, shellscan.Quote(list)) + spec.BeforeEach
}

// interrupter does for one command what a shell with job control does for its foreground job.
type interrupter struct {
	shell    int
	terminal proc.File
	// unhandled is the file that tells the shell's trap to act.
	unhandled string
	// jobs holds the processes that were there before the command.
	jobs []int
}

// mayInterrupt reports whether a dialogue has Ctrl-c or Ctrl-\. Others are spared a search of all processes.
func mayInterrupt(dialogue keys.Dialogue) bool {
	return slices.ContainsFunc(dialogue.Inputs, func(input keys.Input) bool {
		return slices.ContainsFunc(input.Keys, func(key keys.Key) bool { return key.Bytes(false) == "\x03" || key.Bytes(false) == "\x1c" })
	})
}

func newInterrupter(shellPID int, device *device, unhandled string) *interrupter {
	slave, _ := proc.Describe(os.Getpid(), device.slave)
	jobs := slices.DeleteFunc(proc.Members(shellPID), func(pid int) bool { return pid == shellPID })
	return &interrupter{shell: shellPID, terminal: slave.File, unhandled: unhandled, jobs: jobs}
}

// interrupt prepares for a key that raises signal in a process group. The terminal would signal
// earlier jobs too, since they share the shell's group. If there are any, it signals the others itself, and says so.
func (i *interrupter) interrupt(signal unix.Signal, group int) (signalled bool, err error) {
	targets, handled := i.foreground()
	i.finish()
	if group != i.shell {
		return false, nil
	}
	if !handled {
		if err := os.WriteFile(i.unhandled, nil, 0o600); err != nil {
			return false, err
		}
	}
	if len(i.jobs) == 0 {
		return false, nil
	}
	for _, pid := range append([]int{i.shell}, targets...) {
		_ = unix.Kill(pid, signal) // it may have ended
	}
	return true, nil
}

// foreground returns the command's processes in the shell's group, and whether one of them outlives an interrupt.
func (i *interrupter) foreground() (pids []int, handled bool) {
	infos := map[int]proc.Info{}
	for _, pid := range proc.Members(i.shell) {
		if info, alive := proc.Inspect(pid); alive && pid != i.shell {
			infos[pid] = info
		}
	}
	for pid, info := range infos {
		ancestor := pid
		for ancestor != 0 && !slices.Contains(i.jobs, ancestor) {
			ancestor = infos[ancestor].Parent
		}
		if group, _ := unix.Getpgid(pid); ancestor == 0 && group == i.shell {
			pids = append(pids, pid)
			stdin, _ := proc.Describe(pid, 0)
			isJob := info.IgnoresKeyboard && stdin.File != i.terminal
			handled = handled || info.HandlesInterrupt && !isJob
		}
	}
	return pids, handled
}

func (i *interrupter) finish() {
	_ = os.Remove(i.unhandled) // it is seldom there
}
