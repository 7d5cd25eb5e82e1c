package teardown

import (
	"maps"
	"slices"
	"strings"
)

// The shell shows only what a command left. After OUT=$WORK/a; OUT=$OUT/b, no one assignment explains
// the value, and an array's elements cannot be read until the teardown. So the guard works out what each
// assignment gave if it ran, and a variable counts as derived only if its value then bears that out.

// suspect is a text that an assignment may have made from something missing.
type suspect struct {
	text string
	// isStart is set if only the start of the value is known.
	isStart bool
	cause   string
}

func (s suspect) fits(value string) bool {
	return value == s.text || s.isStart && strings.HasPrefix(value, s.text)
}

// maxSuspects is how many are kept for one variable.
const maxSuspects = 32

// traceSuspects notes what an assignment may have made, and judges one that read an earlier suspect.
func (g *Guard) traceSuspects(a assignment, command usage, values map[string]string) {
	r := a.value.recipe
	found := slices.Concat(g.suspectsPassedOn(r, command, values), g.suspectsMadeEarly(a, command, values))
	for _, s := range found {
		if strings.Contains(s.text, "/") && s.fits(values[a.name]) {
			g.markDerived(a.name, values[a.name], s.cause)
		}
	}
	for _, whole := range r.wholes(a.name) {
		if cause := g.missingSource(a.name, whole, values); cause != "" {
			found = append(found, suspect{text: whole.join(a.name, "", values), cause: cause})
		}
	}

	h := g.histories[a.name]
	for _, s := range found {
		if s.text != "" && !slices.Contains(h.suspects, s) {
			h.suspects = append(h.suspects, s)
		}
	}
	h.suspects = h.suspects[max(0, len(h.suspects)-maxSuspects):]
	g.histories[a.name] = h
}

// suspectsPassedOn returns what a recipe gave if a variable in it held one of its suspects.
func (g *Guard) suspectsPassedOn(r *recipe, command usage, values map[string]string) []suspect {
	var found []suspect
	for i, p := range r.pieces {
		// A variable that the command leaves alone still has the value that was read.
		if p.variable == "" || !command.changes(p.variable) {
			continue
		}
		for _, s := range g.histories[p.variable].suspects {
			head := recipe{pieces: r.pieces[:i+1]}
			text := head.join(p.variable, s.text, values)
			// The text after it is taken too, so that /a is not seen in /about. Further variables may have changed since.
			hasMore := i+1 < len(r.pieces)
			if hasMore && !s.isStart {
				text += r.pieces[i+1].text
			}
			found = append(found, suspect{text: text, isStart: s.isStart || hasMore || r.isPartial, cause: s.cause})
		}
	}
	return found
}

// suspectsMadeEarly returns what an assignment gave if it read an empty variable that the command went on to set, as in OUT=$WORK/a; WORK=x.
func (g *Guard) suspectsMadeEarly(a assignment, command usage, values map[string]string) []suspect {
	var found []suspect
	for _, whole := range a.value.recipe.wholes(a.name) {
		setLater := slices.DeleteFunc(slices.Clone(whole.sources), func(name string) bool {
			return !command.assignsAfter(a, name) || !g.canBeMissing(name) || g.histories[name].isMeantEmpty()
		})
		if len(setLater) == 0 {
			continue
		}
		before := maps.Clone(values)
		for _, name := range setLater {
			delete(before, name)
		}
		found = append(found, suspect{text: whole.join(a.name, "", before), cause: g.rule.language.display(setLater[0]) + ", which was empty"})
	}
	return found
}

// judgeElements marks an array as derived if one of its suspects is among its elements.
func (g *Guard) judgeElements(name, joined string) {
	// The shell joins them with the first character of IFS.
	spaced := strings.NewReplacer("\n", " ", "\t", " ", ":", " ", ",", " ").Replace
	elements := " " + spaced(joined) + " "
	for _, s := range g.histories[name].suspects {
		if strings.Contains(elements, " "+spaced(s.text)+" ") {
			g.markDerived(name, joined, s.cause)
			return
		}
	}
}
