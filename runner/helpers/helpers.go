// Package helpers provides mocks and the shout_ functions.
//
// The shell's part is small: it records calls and dumps state to files. Reading
// those is done once, here, by the shout binary that the functions call back.
package helpers

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"shout/parser/shellscan"
	"shout/project/dialect"
	"shout/project/plan"
	"shout/runner/shell"
)

// Subcommand is the hidden command of the shout binary that leads to Main.
const Subcommand = "helper"

// Helper describes a helper, for completion and hover.
type Helper struct{ Name, Usage, Doc string }

// All lists the helpers.
var All = []Helper{
	{"shout_calls", "shout_calls NAME", "Prints one line for each call of a mock so far."},
	{"shout_until", "shout_until COMMAND…", "Reruns a command quietly until it succeeds. If the timeout comes first, the last attempt's output is shown."},
	{"shout_snapshot", "shout_snapshot NAME", "Records the state of bash or zsh under a name."},
	{"shout_changes", "shout_changes A B", "Prints what was added (`+`), removed (`-`) or changed (`~`) between two snapshots. It never prints a value."},
	{
		"shout_unloaded", "shout_unloaded BEFORE LOADED CHANGED AFTER",
		"Checks that unloading undid what loading did and kept the user's changes. It prints each offender, and then exits 1.",
	},
}

//go:embed scripts
var scripts embed.FS

// script returns an embedded file with its {{names}} filled in.
func script(name string, pairs ...string) string {
	text, err := scripts.ReadFile("scripts/" + name)
	if err != nil {
		panic(err) // every name is a constant
	}
	return strings.NewReplacer(pairs...).Replace(string(text))
}

// Kit is the helpers and mocks as installed for one shell.
type Kit struct {
	// Dir holds the kit's files. The caller removes it.
	Dir string
	// Path is the directories to put first on PATH.
	Path []string
	// Prelude and BeforeEach are for the shell's Spec.
	Prelude, BeforeEach string

	dialect *dialect.Dialect
	mocks   []string
	// callBack is the POSIX code that runs Main on this kit.
	callBack string
}

// installer writes the shell's part of a kit, for one flavor of shell.
type installer interface {
	// functions returns the code that defines the helpers, and any that they need before each command.
	functions(k *Kit, binary string) (prelude, beforeEach string)
	// mock returns the code by which a stand-in runs its body, and any for the prelude.
	mock(k *Kit, spec shell.Spec, m plan.Mock) (run, prelude string, err error)
	// keepFirst returns the code that puts path back in front of PATH before a command.
	keepFirst(k *Kit, path string) string
	// keepFirstWithin returns a command's code, made to do the same after it changes PATH itself.
	keepFirstWithin(k *Kit, code string) string
	// resolve returns code that prints what a name leads to, and the text to look for in that output.
	// The text is only the end of the mock's path, since a shell may quote the rest.
	resolve(k *Kit, name string) (code, standIn string)
}

var installers = map[shellscan.Flavor]installer{
	shellscan.POSIX:      posix{state: "state.sh"},
	shellscan.Bash:       posix{state: "state.bash", beforeEach: `\builtin trap -p ERR DEBUG RETURN >|{{dir}}/outer-traps; `},
	shellscan.Zsh:        posix{state: "state.zsh"},
	shellscan.PowerShell: powerShell{},
}

// Install writes the mocks under scratch, and if functions is set defines the helpers too.
func Install(scratch string, spec shell.Spec, mocks []plan.Mock, functions bool) (*Kit, error) {
	binary, err := os.Executable()
	if err != nil {
		return nil, err
	}
	k := &Kit{Dir: scratch + "helpers", dialect: spec.Dialect}
	k.callBack = shellscan.Quote(binary) + " " + Subcommand + " " + shellscan.Quote(k.Dir)
	installer := installers[spec.Dialect.Flavor]
	if err := os.Mkdir(k.Dir, 0o700); err != nil {
		return nil, err
	}
	if functions {
		k.Prelude, k.BeforeEach = installer.functions(k, binary)
	}
	for _, m := range mocks {
		if err := k.addMock(installer, spec, m); err != nil {
			return nil, fmt.Errorf("cannot install the mock %s: %w", m.Name, err)
		}
	}
	if len(mocks) > 0 {
		k.BeforeEach += installer.keepFirst(k, strings.Join(k.Path, ":"))
	}
	return k, nil
}

// LastAttempt returns the output of the last attempt of a shout_until that is still waiting.
func (k *Kit) LastAttempt() string {
	// Attempts alternate between two files, so one that was cut short leaves the one before.
	var newest os.FileInfo
	for _, name := range []string{"attempt0", "attempt1"} {
		info, err := os.Stat(k.Dir + "/" + name)
		if err == nil && info.Size() > 0 && (newest == nil || info.ModTime().After(newest.ModTime())) {
			newest = info
		}
	}
	if newest == nil {
		return ""
	}
	file, err := os.Open(k.Dir + "/" + newest.Name())
	if err != nil {
		return ""
	}
	defer file.Close() //nolint:errcheck // only read
	text, _ := io.ReadAll(io.LimitReader(file, shell.MaxOutput))
	return string(text)
}

// errOffenders makes shout_unloaded exit 1 with no message.
var errOffenders = errors.New("offenders")

// Main is the binary's part of a helper. args are a kit's directory, the helper's name and its arguments.
func Main(args []string, stdout, stderr io.Writer) (status int) {
	if len(args) < 2 {
		_, _ = fmt.Fprintln(stderr, "shout: this command is for the shout_ helpers to call")
		return 2
	}
	k := &Kit{Dir: args[0]}
	name := args[1]
	lines, err := k.act(name, args[2:])
	if len(lines) > 0 {
		_, _ = io.WriteString(stdout, strings.Join(lines, "\n")+"\n")
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errOffenders):
		return 1
	}
	_, _ = fmt.Fprintf(stderr, "%s: %v\n", name, err)
	return 2
}

// act does the binary's part of one helper, and returns the lines to print.
func (k *Kit) act(name string, args []string) ([]string, error) {
	switch {
	case name == mendedPathAction && len(args) == 1:
		return []string{k.mendedPath(args[0])}, nil
	case name == mendPathAction && len(args) == 2:
		return k.mendPath(args[0], args[1]), nil
	}
	i := slices.IndexFunc(All, func(h Helper) bool { return h.Name == name })
	if i < 0 {
		return nil, errors.New("no such helper")
	}
	actions := map[string]func([]string) ([]string, error){
		"shout_calls": k.calls, "shout_snapshot": k.snapshot, "shout_changes": k.changes, "shout_unloaded": k.unloaded,
	}
	// shout_until has no action. It calls the binary only to print its usage.
	if actions[name] == nil || len(args) != strings.Count(All[i].Usage, " ") {
		return nil, errors.New("usage: " + All[i].Usage)
	}
	return actions[name](args)
}
