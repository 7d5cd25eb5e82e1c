package language

import (
	"regexp"
	"slices"

	"shout/parser"
	"shout/project/check"
	"shout/project/shellcode"
)

// mayHide reports whether a block may use a name in a way that mentionsIn cannot see, as within the argument of eval.
func mayHide(c *check.Checker, b *parser.Block, name Name) bool {
	if b.Kind == parser.Attachment {
		return name.Kind == variableName && mayUseVariable([]byte(b.Text()), name.Text)
	}
	code, ok := b.Shell()
	if !ok || name.Kind == macroName {
		return false
	}
	word := regexp.MustCompile(`(^|[^\w-])` + regexp.QuoteMeta(name.Text) + `($|[^\w-])`)
	names, err := shellcode.Names(code.Text, c.File.Flavor)
	if err != nil {
		return word.MatchString(code.Text)
	}
	// What is left once the mentions that were seen are blanked out.
	rest := []byte(code.Text)
	for _, n := range names {
		if n.Kind != shellcode.Evaluates && n.Text == name.Text {
			clear(rest[n.Start:n.End])
		}
	}
	if name.Kind == variableName && mayUseVariable(rest, name.Text) || passesToFunction(c, code.Text, name.Text) {
		return true
	}
	return slices.ContainsFunc(names, func(n shellcode.Name) bool { return n.Kind == shellcode.Evaluates && word.Match(rest[n.Start:n.End]) })
}

// readsVariable matches "$name" and "${name".
func readsVariable(name string) *regexp.Regexp {
	return regexp.MustCompile(`\$\{?` + regexp.QuoteMeta(name) + `\b`)
}

// mayUseVariable reports whether a text reads a variable, or names it after a word that takes
// one without its "$", as in "printenv NAME", "os.environ['NAME']" and "printf -v NAME".
func mayUseVariable(text []byte, name string) bool {
	takesName := regexp.MustCompile(`((?i:env)|getopts|mapfile|readarray|\s-v\s).*\b` + regexp.QuoteMeta(name) + `\b`)
	return readsVariable(name).Match(text) || takesName.Match(text)
}

// passesToFunction reports whether code gives a name to one of the user's functions, as in "retry 3 NAME".
func passesToFunction(c *check.Checker, code, name string) bool {
	for _, call := range shellcode.Calls(code, c.File.Flavor, nil) {
		isName := func(word shellcode.Word) bool { return word.Value == name }
		isCalled := func(f check.Function) bool { return f.Name == call[0].Value }
		if slices.ContainsFunc(call[1:], isName) && slices.ContainsFunc(c.Functions(), isCalled) {
			return true
		}
	}
	return false
}
