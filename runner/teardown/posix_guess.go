package teardown

import (
	"strings"

	"shout/parser/lazy"
	"shout/parser/shellscan"
)

var (
	guessedAssignment = lazy.Regexp(`(?:^|[\s;&|({"'])([A-Za-z_]\w*)=((?:"[^"]*"|\$\([^)]*\)|[^\s;&|])*)`)
	guessedLoop       = lazy.Regexp(`\b(?:for|foreach|select) +([A-Za-z_]\w*)|\bread +([\w -]+)`)
	guessedVariable   = lazy.Regexp(`\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))`)
	guessedRead       = lazy.Regexp(`\$(?:\{(?:\([^)]*\))?[#!=~^]*([A-Za-z_]\w*)(:?[-+])?|[#=~^]?([A-Za-z_]\w*))`)
)

// guessUsage reads code that the parser rejects, since it does not know all shell, and
// code within a string. When in doubt, it finds an assignment or a read.
func guessUsage(code string) usage {
	u := usage{runsUnseenCode: true}
	setFrom := map[string]int{}
	add := func(name string, v value, end int) {
		u.assignments = append(u.assignments, assignment{name: name, reach: maybe, value: v})
		if from, ok := setFrom[name]; !ok || end < from {
			setFrom[name] = end
		}
	}
	for _, at := range guessedAssignment().FindAllStringSubmatchIndex(code, -1) {
		name, right := code[at[2]:at[3]], code[at[4]:at[5]]
		switch {
		case !strings.ContainsAny(right, "$`("):
			add(name, literalValue(strings.Trim(right, `"'`)), at[1])
		case !strings.Contains(right, ":$"+name) && !strings.Contains(right, "$"+name+":"):
			made := recipeOfText(right, guessedVariable(), func(match []string) string { return match[1] + match[2] })
			add(name, value{recipe: made}, at[1])
		}
	}
	for _, at := range guessedLoop().FindAllStringIndex(code, -1) {
		for _, name := range strings.Fields(code[at[0]:at[1]])[1:] {
			if shellscan.IsName(name) {
				add(name, value{}, at[1])
			}
		}
	}
	for _, at := range guessedRead().FindAllStringSubmatchIndex(code, -1) {
		// The name is in one of two groups, and the other's bounds are -1.
		r := read{start: max(at[2], at[6]), end: max(at[3], at[7]), hasDefault: at[4] >= 0}
		r.name = code[r.start:r.end]
		from, isSet := setFrom[r.name]
		r.isSetFirst = isSet && from <= r.start
		u.reads = append(u.reads, r)
	}
	return u
}
