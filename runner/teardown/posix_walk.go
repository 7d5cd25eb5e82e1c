package teardown

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"shout/parser/shellscan"
)

// walker finds the usage of one command, following its calls of functions and the scripts that it sources.
type walker struct {
	usage usage
	code  string
	known *definitions
	// followed keeps code that calls itself from being walked for ever.
	followed map[call]bool
	// set holds the variables that have been assigned so far.
	set map[string]bool
	// plainReads names each variable that has been read without a default, in order.
	plainReads []string
}

// call is one of a function, or of a sourced script.
type call struct {
	body  syntax.Node
	reach reach
}

// scope is what surrounds a piece of code.
type scope struct {
	// code is the command in which the piece is written, or with isSourced the script.
	code      string
	isSourced bool
	reach     reach
	// decidesStatus is set if the command fails whenever the piece does.
	decidesStatus bool
	// locals is nil outside a function.
	locals map[string]bool
	// tested names variables that a condition has shown to be set.
	tested []string
}

// branch returns the scope of code that may not run, or whose assignments may stay in a subshell.
func (s scope) branch(tested ...string) scope {
	s.reach = min(s.reach, maybe)
	s.tested = slices.Concat(s.tested, tested)
	return s
}

func (s scope) text(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(s.code))
	return s.code[min(int(node.Pos().Offset()), end):end]
}

func (w *walker) list(statements []*syntax.Stmt, s scope) {
	decidesStatus := s.decidesStatus
	for i, statement := range statements {
		s.decidesStatus = decidesStatus && i == len(statements)-1
		w.walk(statement, s)
		if s.reach == always && i < len(statements)-1 && mayLeave(statement) {
			s = s.branch()
		}
	}
}

// mayLeave reports whether what follows a statement may be passed over.
func mayLeave(statement *syntax.Stmt) bool {
	if _, ok := statement.Cmd.(*syntax.FuncDecl); ok {
		return false
	}
	for node := range syntax.Preorder(statement) {
		if c, ok := node.(*syntax.CallExpr); ok && len(c.Args) > 0 && c.Args[0].Lit() == "return" {
			return true
		}
	}
	return false
}

func (w *walker) children(parent syntax.Node, s scope) {
	syntax.Walk(parent, func(node syntax.Node) bool {
		if node != nil && node != parent {
			w.walk(node, s)
		}
		return node == parent
	})
}

func (w *walker) walk(node syntax.Node, s scope) {
	switch node := node.(type) {
	case *syntax.Stmt:
		s.decidesStatus = s.decidesStatus && !node.Negated
		if node.Background || node.Disown {
			s = s.branch()
		}
		// Few scripts are written for "set -u", so there [ -n "$NAME" ] is as good as a default.
		if s.isSourced {
			if test, ok := presenceTestOf(node, s); ok {
				w.readIndirectly(test.name, true)
				return
			}
		}
		w.children(node, s)
	case *syntax.Block:
		w.list(node.Stmts, s)
	case *syntax.BinaryCmd:
		w.binary(node, s)
	case *syntax.IfClause:
		w.condition(node, s)
	case *syntax.WordIter:
		w.children(node, s)
		for _, name := range slices.Concat(node.Names, []*syntax.Lit{node.Name}) {
			if name != nil {
				w.assign(name.Value, value{}, s)
			}
		}
	case *syntax.FuncDecl:
		// What a script only defines is no concern of this file's.
		if !s.isSourced {
			w.walk(node.Body, scope{code: s.code, reach: never, locals: map[string]bool{}})
		}
	case *syntax.SglQuoted:
		// As in: sh -c 'rm -r "$NAME/"'
		if strings.Contains(node.Value, "$") {
			for _, r := range guessUsage(node.Value).reads {
				w.readIndirectly(r.name, r.hasDefault)
			}
		}
	case *syntax.CallExpr:
		w.call(node, s)
	case *syntax.DeclClause:
		w.declare(node, s)
	case *syntax.ParamExp:
		w.expand(node, s)
	case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
		w.arithmetic(node, s.branch())
	case *syntax.Word, *syntax.DblQuoted:
		w.children(node, s)
	default:
		w.children(node, s.branch())
	}
}

func (w *walker) binary(node *syntax.BinaryCmd, s scope) {
	switch node.Op {
	case syntax.AndStmt:
		w.walk(node.X, s)
		right := s.branch(provenSet(node.X, true, s)...)
		if s.decidesStatus {
			right.reach = s.reach
		}
		w.walk(node.Y, right)
	case syntax.OrStmt:
		s.decidesStatus = false
		w.walk(node.X, s)
		w.walk(node.Y, s.branch(provenSet(node.X, false, s)...))
	default:
		w.children(node, s.branch())
	}
}

func (w *walker) condition(node *syntax.IfClause, s scope) {
	s.decidesStatus = false
	w.list(node.Cond, s)
	var last *syntax.Stmt
	if len(node.Cond) > 0 {
		last = node.Cond[len(node.Cond)-1]
	}
	w.list(node.Then, s.branch(provenSet(last, true, s)...))
	if node.Else != nil {
		w.condition(node.Else, s.branch(provenSet(last, false, s)...))
	}
}

func (w *walker) expand(node *syntax.ParamExp, s scope) {
	if node.Param == nil || node.Names != 0 {
		w.children(node, s.branch())
		return
	}
	name := node.Param.Value
	hasDefault, assigns := node.IsSet, false
	inner := s.branch()
	if node.Exp != nil {
		switch node.Exp.Op {
		case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
			hasDefault = true
			inner = s.branch(name)
		case syntax.DefaultUnset, syntax.DefaultUnsetOrNull:
			hasDefault = true
		case syntax.AssignUnset, syntax.AssignUnsetOrNull:
			hasDefault, assigns = true, true
		default:
		}
	}
	if node.Index != nil {
		w.usage.emptyLooksUnset = append(w.usage.emptyLooksUnset, name)
	}
	w.read(node.Param, hasDefault, s)
	w.children(node, inner)
	if assigns {
		w.assign(name, valueOf(node.Exp.Word), s)
	}
}

// arithmetic walks an expression in which a bare name is a variable.
func (w *walker) arithmetic(root syntax.Node, s scope) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryArithm:
			if target, ok := node.X.(*syntax.Word); ok && node.Op == syntax.Assgn {
				w.arithmetic(node.Y, s)
				w.assign(target.Lit(), value{}, s)
				return false
			}
		case *syntax.Word:
			if name, ok := node.Parts[0].(*syntax.Lit); ok && len(node.Parts) == 1 {
				w.read(name, false, s)
			}
			w.walk(node, s)
			return false
		}
		return true
	})
}

func (w *walker) read(name *syntax.Lit, hasDefault bool, s scope) {
	if !shellscan.IsName(name.Value) || s.locals[name.Value] || !hasDefault && slices.Contains(s.tested, name.Value) {
		return
	}
	if !hasDefault {
		w.plainReads = append(w.plainReads, name.Value)
	}
	if s.isSourced {
		w.readIndirectly(name.Value, hasDefault)
		return
	}
	// Next to a backslash, the parser's offsets may be out. Such a read cannot be rewritten, so its default does not count.
	start := int(name.Pos().Offset())
	hasDefault = hasDefault && strings.HasPrefix(s.code[min(start, len(s.code)):], name.Value)
	w.usage.reads = append(w.usage.reads, read{
		name: name.Value, start: start, end: start + len(name.Value), hasDefault: hasDefault,
		// A function's reads are judged where it is called.
		isSetFirst:   w.set[name.Value] || s.reach == never,
		isInFunction: s.code != w.code,
	})
}

func (w *walker) readIndirectly(name string, hasDefault bool) {
	if w.usage.indirectReads == nil {
		w.usage.indirectReads = map[string]bool{}
	}
	w.usage.indirectReads[name] = w.usage.indirectReads[name] || !hasDefault && !w.set[name]
}

func (w *walker) assign(name string, v value, s scope) {
	if !shellscan.IsName(name) || s.locals[name] {
		return
	}
	// A script that may set FLAGS=-v means it to be empty otherwise.
	if s.isSourced && v.isLiteral && strings.HasPrefix(v.text, "-") {
		return
	}
	w.usage.assignments = append(w.usage.assignments, assignment{name: name, reach: s.reach, value: v, isSourced: s.isSourced})
	if s.reach != never {
		w.set[name] = true
	}
}

// follow walks the functions of a name, and reports whether the file defines any.
func (w *walker) follow(name string, s scope) bool {
	functions := w.known.functionsOf(name)
	if len(functions) > 1 {
		s = s.branch()
	}
	callersLocals := s.locals
	for _, f := range functions {
		if c := (call{f.body, s.reach}); s.reach != never && !w.followed[c] {
			w.followed[c] = true
			s.code = f.code
			s.isSourced = f.isSourced
			// A function sees the local variables of its callers, and assigns those.
			s.locals = map[string]bool{}
			maps.Copy(s.locals, callersLocals)
			w.walk(f.body, s)
		}
	}
	return len(functions) > 0
}

// followScript walks the script that a call sources, if it is known.
func (w *walker) followScript(node *syntax.CallExpr, s scope) {
	script := w.known.scriptOf[s.text(node)]
	w.usage.sourcesUnknown = w.usage.sourcesUnknown || script == nil && s.reach != never
	if script == nil || s.reach == never || w.followed[call{script.tree, s.reach}] {
		return
	}
	w.followed[call{script.tree, s.reach}] = true
	s.code = script.code
	s.isSourced = true
	w.list(script.tree.Stmts, s)
}
