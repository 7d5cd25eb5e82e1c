package teardown

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"shout/parser/shellscan"
)

// recipeOf returns how an assignment makes its value, given the variables that it reads without a default.
func recipeOf(a *syntax.Assign, sources []string) *recipe {
	r := &recipe{sources: slices.Clone(sources)}
	switch {
	case a.Array != nil || a.Index != nil:
		r.isPartial = true
		r.elements = elementRecipes(a, sources)
	case a.Append:
		r.pieces = []piece{{variable: a.Name.Value}}
		r.sources = append(r.sources, a.Name.Value)
	case valueOf(a.Value).isLiteral:
		return nil
	}
	r.addWord(a.Value, sources)
	// A lone $(…) that gives nothing leaves the variable empty, which needs no recipe to be seen.
	if len(r.pieces) == 0 && len(r.sources) == 0 {
		return nil
	}
	return r
}

// elementRecipes returns a recipe for each word of NAME=(…) or NAME[i]=word. Each has only its own sources.
func elementRecipes(a *syntax.Assign, sources []string) []*recipe {
	words := []*syntax.Word{a.Value}
	if a.Array != nil {
		words = nil
		for _, element := range a.Array.Elems {
			words = append(words, element.Value)
		}
	}
	recipes := make([]*recipe, len(words))
	for i, word := range words {
		r := &recipe{}
		r.addWord(word, sources)
		for _, p := range r.pieces {
			if p.variable != "" {
				r.sources = append(r.sources, p.variable)
			}
		}
		recipes[i] = r
	}
	return recipes
}

// addWord adds the parts of a word, given the variables that its assignment reads without a default.
func (r *recipe) addWord(word *syntax.Word, sources []string) {
	for i, part := range parts(word) {
		switch part := part.(type) {
		case *syntax.Lit:
			if rest, ok := strings.CutPrefix(part.Value, "~/"); ok && i == 0 {
				r.pieces = append(r.pieces, piece{variable: "HOME"}, piece{text: "/" + rest})
				r.sources = append(r.sources, "HOME")
			} else {
				r.pieces = append(r.pieces, piece{text: part.Value})
			}
		case *syntax.SglQuoted:
			r.pieces = append(r.pieces, piece{text: part.Value})
		case *syntax.ParamExp:
			if isPlain(part) && slices.Contains(sources, part.Param.Value) {
				r.pieces = append(r.pieces, piece{variable: part.Param.Value})
			} else {
				r.isPartial = true
				r.hasRiskyPart = r.hasRiskyPart || isRisky(part)
			}
		case *syntax.CmdSubst:
			r.isPartial = true
			r.hasRiskyPart = true
		default:
			r.isPartial = true
		}
	}
}

// isPlain reports whether an expansion gives a named variable's value as it is.
func isPlain(p *syntax.ParamExp) bool {
	if p.Param == nil || !shellscan.IsName(p.Param.Value) || p.Length || p.Excl || p.Index != nil || p.Repl != nil || p.Slice != nil {
		return false
	}
	return p.Exp == nil || p.Exp.Op == syntax.ErrorUnset || p.Exp.Op == syntax.ErrorUnsetOrNull
}

// isRisky reports whether an expansion has no default to say that it may be empty, as with $1, a local variable or ${NAME%/}.
func isRisky(p *syntax.ParamExp) bool {
	return p.Exp == nil || slices.Contains([]syntax.ParExpOperator{
		syntax.RemSmallSuffix, syntax.RemLargeSuffix, syntax.RemSmallPrefix, syntax.RemLargePrefix,
	}, p.Exp.Op)
}
