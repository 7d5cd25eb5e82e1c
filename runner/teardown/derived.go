package teardown

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"shout/runner/shell"
)

// After OUT=$WORK/out, OUT is neither unset nor empty, but it is as harmful as a missing WORK.
// WORK may change before the teardown, so such an assignment is judged as soon as its command has run.

// recipe is how the right side of an assignment makes its value.
type recipe struct {
	// pieces are the parts that can be worked out afterwards.
	pieces []piece
	// isPartial is set if there are other parts, and hasRiskyPart if one of those can be empty by mishap, as $(…) and $1 can.
	isPartial, hasRiskyPart bool
	// sources names every variable that is read without a default, in any part.
	sources []string
	// elements has a recipe for each element that an array is given.
	elements []*recipe
}

// piece is some text, or the value of a variable.
type piece struct{ text, variable string }

// join returns what the pieces give. The variable that is assigned has a new value by now, so ownValue stands for it.
func (r *recipe) join(assigned, ownValue string, values map[string]string) string {
	var text strings.Builder
	for _, p := range r.pieces {
		if p.variable == assigned {
			text.WriteString(ownValue)
		} else {
			text.WriteString(p.text + values[p.variable])
		}
	}
	return text.String()
}

// wholes returns those of a recipe and its elements whose text can be worked out in full from other variables.
func (r *recipe) wholes(assigned string) []*recipe {
	all := append([]*recipe{r}, r.elements...)
	return slices.DeleteFunc(all, func(r *recipe) bool { return r.isPartial || slices.Contains(r.sources, assigned) })
}

// showsAddition reports whether a variable has at one end what the recipe adds to its old value.
func (r *recipe) showsAddition(assigned string, values map[string]string) bool {
	const old = "\x00"
	before, after, isExtension := strings.Cut(r.join(assigned, old, values), old)
	return isExtension && before+after != "" && strings.HasPrefix(values[assigned], before) && strings.HasSuffix(values[assigned], after)
}

// recipeOfText reads a right side that has no syntax tree. nameOf turns a match of variable into a name.
func recipeOfText(text string, variable *regexp.Regexp, nameOf func(match []string) string) *recipe {
	r := &recipe{isPartial: strings.ContainsAny(text, "(` ")}
	text = strings.ReplaceAll(text, `"`, "")
	between := variable.Split(text, -1)
	for i, match := range variable.FindAllStringSubmatch(text, -1) {
		r.pieces = append(r.pieces, piece{text: between[i]}, piece{variable: nameOf(match)})
		r.sources = append(r.sources, nameOf(match))
	}
	if len(r.sources) == 0 {
		return nil
	}
	r.pieces = append(r.pieces, piece{text: between[len(between)-1]})
	return r
}

// recordDerived notes the variables that a command has just made from something missing.
func (g *Guard) recordDerived(ctx context.Context, session shell.Session, command usage) {
	var toJudge []assignment
	var names []string
	for _, a := range slices.Concat(command.assignments, command.extensions) {
		if a.value.recipe != nil && a.reach != never && g.canBeMissing(a.name) {
			toJudge = append(toJudge, a)
			names = append(names, a.name)
			names = append(names, a.value.recipe.sources...)
		}
	}
	if len(toJudge) == 0 {
		return
	}
	slices.Sort(names)
	// A request with code would take output that is the next command's. If the shell
	// cannot answer, the teardowns get a fresh one, which has none of these variables.
	values := ask(ctx, session, "", slices.Compact(names)).Variables
	for _, a := range toJudge {
		g.traceSuspects(a, command, values)
	}
	for _, a := range toJudge {
		if cause := g.missingPart(a, values); cause != "" {
			g.markDerived(a.name, values[a.name], cause)
		}
	}
}

func (g *Guard) markDerived(name, value, cause string) {
	h := g.histories[name]
	h.derivedValue = value
	h.derivedFrom = cause
	g.histories[name] = h
}

func (g *Guard) canBeMissing(name string) bool {
	_, isKnown := g.histories[name]
	return isKnown && !g.rule.language.isShellsOwn(name)
}

// isArray reports whether a variable is an array of bash or zsh, which the shell can report only by running code.
func (g *Guard) isArray(name string) bool {
	code, _ := g.rule.language.flatten(name)
	return g.rule.summary().emptyLooksUnset[name] && code != ""
}

// missingPart describes what was missing from the value of an assignment, or returns "".
func (g *Guard) missingPart(a assignment, values map[string]string) string {
	r := a.value.recipe
	if g.isArray(a.name) {
		// Its elements cannot be read here, so only an assignment that surely ran counts.
		if a.reach != always || a.isSourced {
			return ""
		}
		return g.missingSource(a.name, r, values)
	}

	earlier := g.histories[a.name]
	// A value that the pieces give shows that this assignment ran, and not one in another branch.
	isExplained := values[a.name] != "" && values[a.name] == r.join(a.name, earlier.derivedValue, values)
	// Where less is certain, only a path counts. A script may well put an unset $FLAGS in a command line.
	isPath := strings.Contains(values[a.name], "/")
	isCertain := isExplained && !a.isSourced
	isLikely := isPath && (isExplained || r.isPartial && a.reach == always || !a.isSourced && r.showsAddition(a.name, values))
	if !isCertain && !isLikely {
		return ""
	}
	isExtended := slices.Contains(r.sources, a.name)
	switch cause := g.missingSource(a.name, r, values); {
	case cause != "":
		return cause
	case isExplained && isExtended && earlier.derivedFrom != "":
		return earlier.derivedFrom
	case isExplained && isPath && (r.hasRiskyPart || isExtended):
		return "an empty value"
	}
	return ""
}

// missingSource describes the first missing variable that the recipe for another reads, or returns "".
func (g *Guard) missingSource(assigned string, r *recipe, values map[string]string) string {
	for _, name := range r.sources {
		if name == assigned || !g.canBeMissing(name) || g.isArray(name) {
			continue
		}
		value, isSet := values[name]
		if why := g.judge(name, value, isSet); why != notMissing {
			return g.rule.language.display(name) + ", which " + g.explain(name, why)
		}
	}
	return ""
}
