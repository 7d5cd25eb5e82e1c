package plan

import (
	"fmt"
	"os"
	"slices"

	"shout/parser"
	"shout/parser/shellscan"
	"shout/project/source"
)

// checkSetups finds the errors within the setup files.
func (h *Header) checkSetups() {
	for _, setup := range h.Setups {
		if setup.File == nil {
			continue
		}
		for _, p := range Errors(setup.File.ProblemsUnder(h.Notations)) {
			h.Problems = append(h.Problems, setup.Problem(parser.Error, "broken-setup", p.Message, p.Range))
		}
	}
}

// checkMocks finds the mocks of names that the shell never looks up.
func (h *Header) checkMocks() {
	for d := range h.All("mock") {
		if slices.Contains(h.Shell.Dialect.Builtins, d.Key) {
			message := fmt.Sprintf("%s is built into %s, so this mock would never run; define a function instead", d.Key, h.Shell.Dialect.Name)
			h.Problems = append(h.Problems, h.Blame(d, "mock-builtin", message))
		}
	}
}

// checkCopies finds the fixtures that are not there.
func (h *Header) checkCopies() {
	for d := range h.All("copy") {
		_, err := os.Stat(d.Target())
		if err == nil {
			continue
		}
		p := h.Blame(d, "missing-fixture", fmt.Sprintf("cannot copy %s: %v%s", d.Value, source.Cause(err), SiblingHint(d.Target())))
		if d.Via == OwnFile {
			p.Fix = siblingFix(d.Path, d.Target(), d.Value, p.Range)
		}
		h.Problems = append(h.Problems, p)
	}
}

// checkTerminal finds what cannot go with @tty.
func (h *Header) checkTerminal() {
	d, ok := h.Last("tty", "")
	if !ok {
		return
	}
	if h.Has("stderr") {
		h.Problems = append(h.Problems, h.Blame(d, "bad-directive", "@tty cannot go with @stderr, because a terminal shows both streams as one"))
	}
	if h.Shell.Dialect.Flavor == shellscan.PowerShell {
		h.Problems = append(h.Problems, h.Blame(d, "bad-directive", "@tty works in sh, bash and zsh, and not in PowerShell"))
	}
}

// Errors returns the problems that stop a file from running.
func Errors(problems []parser.Problem) []parser.Problem {
	return slices.DeleteFunc(problems, func(p parser.Problem) bool { return p.Severity != parser.Error })
}
