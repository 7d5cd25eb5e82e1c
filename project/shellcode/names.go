package shellcode

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"shout/parser/shellscan"
)

// NameKind says what code does with a name.
type NameKind uint8

// The kinds of name.
const (
	// DefinesFunction is the name in a function's definition.
	DefinesFunction NameKind = iota
	// Calling is a name that is called, or is given to a builtin that takes a function.
	Calling
	// Assigns is a variable that keeps the value it is given.
	Assigns
	// UsesVariable is any other mention of a variable.
	UsesVariable
	// Evaluates is not a name but text that a shell reads later, such as the argument of eval.
	Evaluates
)

// Name is a name in some code.
type Name struct {
	Span
	Text string
	Kind NameKind
	// Whole covers a definition or an assignment.
	Whole Span
}

// IsVariable reports whether the name is a variable's.
func (n Name) IsVariable() bool { return n.Kind == Assigns || n.Kind == UsesVariable }

// Names returns the names in some code, in order.
func Names(code string, flavor shellscan.Flavor) ([]Name, error) {
	file, err := Parse(code, flavor)
	if err != nil {
		return nil, err
	}
	f := nameFinder{code: code}
	for node := range syntax.Preorder(file) {
		f.visit(node)
	}
	slices.SortStableFunc(f.names, func(a, b Name) int { return a.Start - b.Start })
	return slices.CompactFunc(f.names, func(a, b Name) bool { return a.Span == b.Span && a.Kind == b.Kind }), nil
}

type nameFinder struct {
	code  string
	names []Name
}

func (f *nameFinder) add(kind NameKind, name, whole syntax.Node) {
	span := spanOf(name, f.code)
	found := Name{Span: span, Text: f.code[span.Start:span.End], Kind: kind, Whole: spanOf(whole, f.code)}
	if !found.IsVariable() || shellscan.IsName(found.Text) {
		f.names = append(f.names, found)
	}
}

func (f *nameFinder) visit(node syntax.Node) {
	switch node := node.(type) {
	case *syntax.FuncDecl:
		if node.Name != nil {
			f.add(DefinesFunction, node.Name, node)
		}
	case *syntax.CallExpr:
		f.addAssignments(node.Assigns, len(node.Args) == 0)
		f.addCall(node.Args)
	case *syntax.DeclClause:
		f.addDeclaration(node)
	case *syntax.WordIter:
		f.add(Assigns, node.Name, node)
	case *syntax.ParamExp:
		if node.Param != nil {
			f.add(UsesVariable, node.Param, node)
		}
		f.addOperands(node.Index)
	case *syntax.ArithmExp:
		f.addOperands(node.X)
	case *syntax.ArithmCmd:
		f.addOperands(node.X)
	case *syntax.ParenArithm:
		f.addOperands(node.X)
	case *syntax.UnaryArithm:
		f.addOperands(node.X)
	case *syntax.BinaryArithm:
		f.addOperands(node.X, node.Y)
	}
}

// addOperands finds the variables of arithmetic, which need no "$".
func (f *nameFinder) addOperands(operands ...syntax.ArithmExpr) {
	for _, operand := range operands {
		if word, ok := operand.(*syntax.Word); ok {
			f.add(UsesVariable, word, word)
		}
	}
}

func (f *nameFinder) addAssignments(assignments []*syntax.Assign, lasting bool) {
	for _, a := range assignments {
		switch {
		case a.Name == nil:
		case lasting && !a.Naked:
			f.add(Assigns, a.Name, a)
		default:
			f.add(UsesVariable, a.Name, a)
		}
	}
}

func (f *nameFinder) addDeclaration(clause *syntax.DeclClause) {
	namesFunctions := slices.ContainsFunc(clause.Args, func(a *syntax.Assign) bool {
		return a.Name == nil && a.Value != nil && strings.EqualFold(a.Value.Lit(), "-f")
	})
	if !namesFunctions {
		f.addAssignments(clause.Args, clause.Variant.Value != "local")
		return
	}
	for _, a := range clause.Args {
		if a.Name != nil {
			f.add(Calling, a.Name, a)
		}
	}
}

func (f *nameFinder) addCall(words []*syntax.Word) {
	if len(words) == 0 {
		return
	}
	program, args := words[0].Lit(), words[1:]
	if program != "" {
		f.add(Calling, words[0], words[0])
	}
	hasOption := func(option string) bool {
		return slices.ContainsFunc(args, func(arg *syntax.Word) bool { return arg.Lit() == option })
	}
	switch {
	case program == "shout_until":
		f.addCall(args)
	case program == "type", program == "unfunction", program == "unset" && hasOption("-f"), program == "command" && hasOption("-v"):
		f.addArguments(Calling, args)
	case program == "unset":
		f.addArguments(UsesVariable, args)
	case program == "read":
		f.addArguments(Assigns, args)
	case program == "trap" && len(args) > 0 && args[0].Lit() != "":
		f.addCall(args[:1])
	case program == "eval", program == "trap", program == "alias", hasOption("-c"):
		for _, arg := range args {
			f.add(Evaluates, arg, arg)
		}
	}
}

// addArguments adds the bare words that are not options.
func (f *nameFinder) addArguments(kind NameKind, args []*syntax.Word) {
	for _, arg := range args {
		if text := arg.Lit(); text != "" && text[0] != '-' {
			f.add(kind, arg, arg)
		}
	}
}

// Functions returns the names of the functions that some code defines. Code that does not parse defines none.
func Functions(code string, flavor shellscan.Flavor) []Name {
	if !MayDefineFunction(code) {
		return nil
	}
	names, _ := Names(code, flavor)
	return slices.DeleteFunc(names, func(name Name) bool { return name.Kind != DefinesFunction })
}

// MayDefineFunction is a quick test that says no to most code that defines none.
func MayDefineFunction(code string) bool {
	return strings.Contains(code, "()") || strings.Contains(code, "( )") || strings.Contains(code, "function ")
}
