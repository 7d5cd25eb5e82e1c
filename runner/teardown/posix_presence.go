package teardown

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"shout/parser/lazy"
)

// presenceTest is a test such as [ -n "${NAME-}" ].
type presenceTest struct {
	name string
	// failsIfSet is set for -z.
	failsIfSet bool
}

var presencePattern = lazy.Regexp(`^(?:test|\[\[?) +(-[nzdefs] +)?"\$\{?(\w+)(:?-|:?\+\w+)?\}?"(?: +\]\]?)?$`)

// presenceTestOf takes a test without a default only in a sourced script.
func presenceTestOf(statement *syntax.Stmt, s scope) (presenceTest, bool) {
	if statement.Cmd == nil {
		return presenceTest{}, false
	}
	match := presencePattern().FindStringSubmatch(s.text(statement.Cmd))
	if match == nil || match[3] == "" && !s.isSourced {
		return presenceTest{}, false
	}
	return presenceTest{name: match[2], failsIfSet: strings.HasPrefix(match[1], "-z")}, true
}

// provenSet returns the variables that must be set if a statement succeeds, or if it fails.
func provenSet(statement *syntax.Stmt, succeeds bool, s scope) []string {
	if statement == nil || statement.Cmd == nil {
		return nil
	}
	succeeds = succeeds != statement.Negated
	if both, ok := statement.Cmd.(*syntax.BinaryCmd); ok {
		if both.Op == syntax.AndStmt && succeeds || both.Op == syntax.OrStmt && !succeeds {
			return slices.Concat(provenSet(both.X, succeeds, s), provenSet(both.Y, succeeds, s))
		}
		return nil
	}
	if test, ok := presenceTestOf(statement, s); ok && test.failsIfSet != succeeds {
		return []string{test.name}
	}
	return nil
}
