// Package teardown keeps a teardown from acting on a variable that its test never
// set, as in rm -rf "$WORK/". The rule is in docs/running.md.
//
// The file's code says which variables matter, and the shell says what they hold
// when the teardown's turn comes. The package does not run teardowns or report on them.
package teardown

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"shout/project/dialect"
	"shout/project/environ"
	"shout/runner/shell"
)

// requestLimit is how long the shell may take over one of the guard's own requests.
const requestLimit = 30 * time.Second

// File is the code of one file and its setup files, with macros expanded.
type File struct {
	Dialect *dialect.Dialect
	// Commands includes those that this run leaves out.
	Commands  []string
	Teardowns []string
	// Captured names the variables that take their values from output.
	Captured []string
	// Env and Fixtures say where to find the scripts that the code sources. Env holds what is known before a run.
	Env      environ.Env
	Fixtures []string
}

// Rule is what a file's code does with variables. Shells that run at the same time may share it.
type Rule struct {
	file     File
	language language
	summary  func() *summary
}

// NewRule returns nil for a file without a teardown. The methods of a nil Rule or Guard do nothing.
func NewRule(file File) *Rule {
	if len(file.Teardowns) == 0 {
		return nil
	}
	r := &Rule{file: file, language: languageOf(file)}
	r.summary = sync.OnceValue(r.summarize)
	return r
}

// Instance is one run of a file, a row or a case.
type Instance struct {
	// Env is what the shell starts with. Own is the part of it that the file set, as "NAME=value".
	Env environ.Env
	Own []string
	// Dir is the test's directory, and Temp its temporary one.
	Dir, Temp string
}

// Guard follows one instance, and prepares its teardowns.
type Guard struct {
	rule     *Rule
	instance Instance
	// histories has an entry for each variable that the file, or a script that it sources, assigns.
	histories map[string]history
	// isFresh is set once the test's shell has been replaced.
	isFresh bool
}

// NewGuard returns the guard of an instance whose shell has run nothing yet.
func (r *Rule) NewGuard(instance Instance) *Guard {
	if r == nil {
		return nil
	}
	g := &Guard{rule: r, instance: instance, histories: map[string]history{}}
	for _, name := range r.summary().sourced {
		g.histories[name] = history{isOnlySourced: true}
	}
	for _, name := range r.summary().assigned {
		g.histories[name] = history{}
	}
	g.recordOwn()
	return g
}

// Ran records a command that a session ran. Teardowns count too.
func (g *Guard) Ran(ctx context.Context, session shell.Session, code string, outcome shell.Outcome) {
	if g == nil {
		return
	}
	command := g.rule.summary().usage[code]
	for _, a := range command.assignments {
		g.record(a, outcome.Err == nil && outcome.Status == 0)
	}
	if session.Alive() {
		// The teardowns run after an interrupt too, and in this shell.
		g.recordDerived(context.WithoutCancel(ctx), session, command)
	}
}

// Captured records that a variable took its value from a command's output.
func (g *Guard) Captured(name string) {
	if g != nil {
		g.record(assignment{name: g.rule.language.shellName(name), reach: always}, true)
	}
}

// NewShell records that a fresh shell has taken the place of one that ended.
func (g *Guard) NewShell() {
	if g == nil {
		return
	}
	g.isFresh = true
	for name, h := range g.histories {
		g.histories[name] = history{isOnlySourced: h.isOnlySourced}
	}
	g.recordOwn()
}

// Prepare makes the shell safe for a teardown, and returns the code to run. An error says
// why the teardown must not run. complete tells whether every command ran to its end.
func (g *Guard) Prepare(ctx context.Context, session shell.Session, code string, complete bool) (string, error) {
	if g == nil {
		return code, nil
	}
	complete = complete && !g.isFresh
	teardown := g.rule.summary().usage[code]
	defer g.expect(teardown)

	missing, err := g.findMissing(ctx, session, teardown, complete)
	if err != nil {
		return "", err
	}
	if err := g.refusal(teardown, missing); err != nil {
		return "", err
	}
	if err := g.replace(ctx, session, teardown, missing); err != nil {
		return "", err
	}
	if !complete {
		// The command that was to enter a directory, or to leave one, may not have run.
		outcome := ask(ctx, session, g.rule.language.restart(g.instance.Dir), nil)
		if outcome.Err != nil || outcome.Status != 0 {
			return "", errors.Join(errors.New("the shell cannot enter the test's directory"), outcome.Err)
		}
	}
	return g.withDefaults(code, teardown, missing), nil
}

// expect makes the variables that a teardown assigns count for later ones, whether or not it runs.
func (g *Guard) expect(teardown usage) {
	for _, a := range teardown.assignments {
		g.record(assignment{name: a.name, reach: never, isSourced: a.isSourced}, false)
	}
}

func ask(ctx context.Context, session shell.Session, code string, names []string) shell.Outcome {
	return session.Run(ctx, shell.Request{Code: code, Read: names, KeepStatus: true, Timeout: requestLimit})
}

// refusal names the missing variables that a teardown cannot do without.
func (g *Guard) refusal(teardown usage, missing map[string]reason) error {
	var causes []string
	for _, r := range teardown.reads {
		why, isMissing := missing[r.name]
		// An assigned variable gets a harmless value, so a function that reads it may run.
		if !isMissing || r.hasDefault || r.isSetFirst || r.isInFunction && why != unsetAndUnknown {
			continue
		}
		if cause := g.rule.language.display(r.name) + " " + g.explain(r.name, why); !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
	}
	if len(causes) == 0 {
		return nil
	}
	return errors.New(strings.Join(causes, "; "))
}

// replace gives each missing variable a harmless value, for the code that the teardown calls.
func (g *Guard) replace(ctx context.Context, session shell.Session, teardown usage, missing map[string]reason) error {
	var code strings.Builder
	wanted := map[string]string{}
	for name, why := range missing {
		switch isAssigned := teardown.assigns(name); {
		case isAssigned && teardown.reliesOnDefault(name):
			// As in ${NAME:=value}, which has to find the variable itself unset.
			wanted[name] = ""
		case isAssigned || why != unsetAndUnknown:
			wanted[name] = g.harmless(name)
			h := g.histories[name]
			h.wasMissing = why
			g.histories[name] = h
		default:
			continue
		}
		code.WriteString(g.rule.language.replace(name, wanted[name]) + "\n")
	}
	if len(wanted) == 0 {
		return nil
	}
	names := slices.Sorted(maps.Keys(wanted))
	outcome := ask(ctx, session, code.String(), names)
	if outcome.Variables == nil {
		return unreadable(outcome)
	}
	for _, name := range names {
		if outcome.Variables[name] != wanted[name] && teardown.runsUnseenCode {
			return fmt.Errorf("%s %s, and is read-only", g.rule.language.display(name), g.explain(name, missing[name]))
		}
	}
	return nil
}

// harmless returns a path that does not exist, and whose parent does not either.
func (g *Guard) harmless(name string) string {
	dir := g.instance.Temp
	// Unquoted, a path with a blank in it would name something else.
	if dir == "" || strings.ContainsAny(dir, " \t\n*?[") {
		dir = "/nonexistent/shout"
	}
	return dir + "/missing/" + name[strings.LastIndexByte(name, ':')+1:]
}

// withDefaults makes each ${NAME-} of a missing variable read one that is unset.
// NAME itself cannot be left unset, since the teardown may also call a function that reads it.
func (g *Guard) withDefaults(code string, teardown usage, missing map[string]reason) string {
	var out strings.Builder
	done := 0
	for _, r := range teardown.reads {
		_, isMissing := missing[r.name]
		if isMissing && r.hasDefault && !r.isInFunction && r.start >= done && !teardown.assigns(r.name) {
			out.WriteString(code[done:r.start] + g.rule.language.unsetName())
			done = r.end
		}
	}
	return out.String() + code[done:]
}
