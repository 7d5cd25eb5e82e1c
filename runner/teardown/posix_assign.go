package teardown

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"shout/project/shellcode"
)

// plainPrograms take all that they act on as arguments, so a variable that is not in the teardown's text cannot reach them.
var plainPrograms = strings.Fields(": [ cat cd chmod cp echo false kill ls mkdir mv printf rm rmdir sleep test touch true umount wait")

func (w *walker) call(node *syntax.CallExpr, s scope) {
	for _, a := range node.Assigns {
		if len(node.Args) == 0 {
			w.assignment(a, s)
		} else {
			w.children(a, s) // a prefix lasts only for its command
		}
	}
	words := make([]string, len(node.Args))
	for i, word := range node.Args {
		w.walk(word, s)
		if v := valueOf(word); v.isLiteral {
			words[i] = strings.TrimPrefix(v.text, `\`)
		}
	}
	for len(words) > 1 && (words[0] == "command" || words[0] == "builtin") {
		words = words[1:]
	}
	if len(words) == 0 {
		return
	}
	if shellcode.IsSource(words[0]) {
		w.followScript(node, s)
	}
	isFunction := w.follow(words[0], s)
	if isFunction || !slices.Contains(plainPrograms, words[0]) {
		w.usage.runsUnseenCode = true
		// A command such as shout_until may call a function that it is given.
		for _, word := range words[1:] {
			w.follow(word, s.branch())
		}
	}
	for _, name := range namesFilledBy(words) {
		w.assign(name, value{}, s)
	}
	// The parser knows "export" and its like only as a command's first word.
	if slices.Contains([]string{"eval", "alias", "export", "readonly", "declare", "typeset"}, words[0]) {
		for _, a := range guessUsage(s.text(node)).assignments {
			w.assign(a.name, a.value, s.branch())
		}
	}
}

// namesFilledBy returns the variables that a builtin such as read assigns. It may return other words too.
func namesFilledBy(words []string) []string {
	var optionsWithValue string
	switch words[0] {
	case "read":
		optionsWithValue = "dinNptu"
	case "mapfile", "readarray":
		optionsWithValue = "dnOsuCc"
	case "getopts":
		return words[min(2, len(words)):min(3, len(words))]
	case "printf", "print":
		if len(words) > 2 && words[1] == "-v" {
			return words[2:3]
		}
		return nil
	default:
		return nil
	}
	var names []string
	for i := 1; i < len(words); i++ {
		if word := words[i]; !strings.HasPrefix(word, "-") {
			names = append(names, word)
		} else if strings.Contains(optionsWithValue, word[len(word)-1:]) {
			i++
		}
	}
	return names
}

func (w *walker) declare(node *syntax.DeclClause, s scope) {
	var options string
	for _, a := range node.Args {
		if a.Name == nil && a.Value != nil && strings.HasPrefix(a.Value.Lit(), "-") {
			options += a.Value.Lit()
		}
	}
	keyword := node.Variant.Value
	isLocal := s.locals != nil && keyword != "export" && keyword != "readonly" && !strings.Contains(options, "g")
	isReference := keyword == "nameref" || keyword != "export" && strings.Contains(options, "n")
	for _, a := range node.Args {
		switch {
		case a.Name == nil:
			w.children(a, s)
			// As in: export "NAME=$value"
			for _, quoted := range guessUsage(s.text(a)).assignments {
				if !isLocal {
					w.assign(quoted.name, quoted.value, s)
				}
			}
		case isLocal:
			w.children(a, s)
			s.locals[a.Name.Value] = true
		case a.Naked || isReference:
			w.children(a, s)
		default:
			w.assignment(a, s)
		}
	}
}

func (w *walker) assignment(a *syntax.Assign, s scope) {
	firstRead := len(w.plainReads)
	w.children(a, s)
	if a.Name == nil {
		return
	}
	name, v := a.Name.Value, valueOf(a.Value)
	if a.Array != nil || a.Index != nil {
		w.usage.emptyLooksUnset = append(w.usage.emptyLooksUnset, name)
	}
	extends := a.Append || holds(a.Value, name)
	if a.Array != nil {
		v = value{isLiteral: len(a.Array.Elems) == 0}
		extends = extends || slices.ContainsFunc(a.Array.Elems, func(e *syntax.ArrayElem) bool { return holds(e.Value, name) })
	}
	v.recipe = recipeOf(a, w.plainReads[firstRead:])
	if !extends {
		w.assign(name, v, s)
	} else if !s.locals[name] {
		w.usage.extensions = append(w.usage.extensions, assignment{name: name, reach: s.reach, value: v, isSourced: s.isSourced})
	}
}

// parts returns the parts of a word, with those within double quotes in their place.
func parts(word *syntax.Word) []syntax.WordPart {
	if word == nil {
		return nil
	}
	var all []syntax.WordPart
	for _, part := range word.Parts {
		if quoted, ok := part.(*syntax.DblQuoted); ok {
			all = append(all, quoted.Parts...)
		} else {
			all = append(all, part)
		}
	}
	return all
}

// holds reports whether a word includes a variable's whole value, as $x:$NAME and $x${NAME:+:$NAME} do.
func holds(word *syntax.Word, name string) bool {
	all := parts(word)
	return slices.ContainsFunc(all, func(part syntax.WordPart) bool {
		p, ok := part.(*syntax.ParamExp)
		if !ok || p.Param == nil || p.Param.Value != name || p.Length || p.Repl != nil || p.Slice != nil {
			return false
		}
		if p.Exp == nil {
			return true
		}
		// Alone, ${NAME:-x} gives the variable a default, which is assigning it.
		isDefault := p.Exp.Op == syntax.DefaultUnset || p.Exp.Op == syntax.DefaultUnsetOrNull
		return isDefault && len(all) > 1 || holds(p.Exp.Word, name)
	})
}

func valueOf(word *syntax.Word) value {
	v := value{isLiteral: true}
	for _, part := range parts(word) {
		switch part := part.(type) {
		case *syntax.Lit:
			v.text += part.Value
		case *syntax.SglQuoted:
			v.text += part.Value
		default:
			v.isLiteral = false
		}
	}
	return v
}
