package teardown

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"shout/runner/shell"
)

// reason says why a variable is missing.
type reason uint8

const (
	notMissing reason = iota
	unset
	empty
	inherited
	// derived is one that was made from something missing.
	derived
	// unsetAndUnknown is one that the file does not assign. It counts only after an incomplete run.
	unsetAndUnknown
)

// hasValue reports whether the variable holds a wrong value, rather than none.
func (r reason) hasValue() bool { return r == inherited || r == derived }

// explain returns the words that follow the name of a missing variable.
func (g *Guard) explain(name string, why reason) string {
	switch why {
	case derived:
		return "was made from " + g.histories[name].derivedFrom
	case empty:
		return "is empty"
	case inherited:
		return "still has the value that shout inherited"
	default:
		return "is not set"
	}
}

// history is what the commands so far may have done to a variable.
type history struct {
	// isAssigned is set once an assignment is known to have succeeded.
	isAssigned bool
	// hasEmptyLiteral is set once NAME= may have run.
	hasEmptyLiteral bool
	// mayHaveFailed is set if an assignment such as NAME=$(mktemp) may have run since.
	mayHaveFailed bool
	// wasMissing is why an earlier teardown gave the variable its harmless value.
	wasMissing reason
	// isOnlySourced is set if nothing but a sourced script assigns the variable.
	isOnlySourced bool
	// derivedValue is a value that was made from something missing, and derivedFrom says from what.
	derivedValue, derivedFrom string
	// suspects outlast later assignments, since each counts only where a value bears it out.
	suspects []suspect
}

func (h history) isMeantEmpty() bool { return h.hasEmptyLiteral && !h.mayHaveFailed }

// recordOwn records the variables of @env and @each, which every shell starts with.
func (g *Guard) recordOwn() {
	for _, variable := range g.instance.Own {
		name, value, _ := strings.Cut(variable, "=")
		g.record(assignment{name: g.rule.language.environmentName(name), reach: always, value: literalValue(value)}, true)
	}
}

// record notes an assignment in a command that ran, and that may have succeeded.
func (g *Guard) record(a assignment, succeeded bool) {
	h, isKnown := g.histories[a.name]
	h.isOnlySourced = a.isSourced && (h.isOnlySourced || !isKnown)
	happened := succeeded && a.reach == always
	switch {
	case a.reach == never:
	case a.value.isLiteral && a.value.text == "":
		h.hasEmptyLiteral = true
		h.mayHaveFailed = h.mayHaveFailed && !happened
	case a.value.text == "":
		h.mayHaveFailed = true
	}
	// A branch that assigns a literal equal to the inherited value gives the same result whether or not it ran.
	isSame := succeeded && a.reach != never && a.value.isLiteral && a.value.text == g.startValue(a.name)
	h.isAssigned = h.isAssigned || happened || isSame
	if happened {
		h.derivedValue = ""
		h.derivedFrom = ""
	}
	g.histories[a.name] = h
}

// startValue returns what a variable held when the shell started.
func (g *Guard) startValue(name string) string {
	variable, ok := strings.CutPrefix(name, g.rule.language.environmentName(""))
	if !ok {
		return ""
	}
	return g.instance.Env.Get(variable)
}

// findMissing asks the shell for its variables, and returns those that are missing.
func (g *Guard) findMissing(ctx context.Context, session shell.Session, teardown usage, complete bool) (map[string]reason, error) {
	names := slices.Collect(maps.Keys(g.histories))
	// needed are those that the teardown cannot do without, and a script that shout could not read was perhaps to set.
	needed := map[string]bool{}
	for _, r := range teardown.reads {
		if g.rule.summary().sourcesUnknown && !r.hasDefault && !r.isSetFirst && !r.isInFunction {
			needed[r.name] = true
		}
		if !complete || needed[r.name] {
			names = append(names, r.name)
		}
	}
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), g.rule.language.isShellsOwn)
	values, err := g.values(ctx, session, names)
	if err != nil {
		return nil, err
	}
	missing := map[string]reason{}
	for _, name := range names {
		value, isSet := values[name]
		if g.isArray(name) {
			g.judgeElements(name, value)
		}
		why := g.judge(name, value, isSet)
		if _, isKnown := g.histories[name]; !isKnown && needed[name] && isSet && value == "" {
			why = empty
		}
		// A script may leave many settings unset on purpose, such as PYTHONHOME, and no value is harmless for those.
		matters := !g.histories[name].isOnlySourced || teardown.isMisledBy(name, why)
		if why != notMissing && matters {
			missing[name] = why
		}
	}
	return missing, nil
}

func (g *Guard) judge(name, value string, isSet bool) reason {
	h, isKnown := g.histories[name]
	switch {
	case !isKnown && !isSet:
		return unsetAndUnknown
	case !isKnown:
		return notMissing
	case value == "" && h.isMeantEmpty() && (isSet || g.rule.summary().emptyLooksUnset[name]):
		return notMissing
	case !isSet:
		return unset
	case value == "":
		return empty
	case value == g.harmless(name) && h.wasMissing == unsetAndUnknown:
		return unset
	case value == g.harmless(name):
		return h.wasMissing
	case h.derivedFrom != "" && (value == h.derivedValue || g.isArray(name)):
		return derived
	case value == g.startValue(name) && !h.isAssigned:
		return inherited
	}
	return notMissing
}

// values returns those of some variables that are set.
func (g *Guard) values(ctx context.Context, session shell.Session, names []string) (map[string]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	var code string
	readable := slices.Clone(names)
	for i, name := range names {
		if g.rule.summary().emptyLooksUnset[name] {
			copying, standIn := g.rule.language.flatten(name)
			code += copying
			readable[i] = standIn
		}
	}
	outcome := ask(ctx, session, code, readable)
	if outcome.Variables == nil {
		return nil, unreadable(outcome)
	}
	values := map[string]string{}
	for i, name := range names {
		if value, isSet := outcome.Variables[readable[i]]; isSet {
			values[name] = value
		}
	}
	return values, nil
}

func unreadable(outcome shell.Outcome) error {
	return fmt.Errorf("cannot read the shell's variables: %w", cmp.Or(outcome.Err, errors.New("the shell ended")))
}
