package shellcode

import (
	"mvdan.cc/sh/v3/syntax"

	"shout/parser/shellscan"
)

// Role is what a byte of code is part of.
type Role uint8

// The roles.
const (
	NoRole Role = iota
	Program
	Keyword
	String
	Variable
	Operator
	Comment
)

// Roles returns the role of each byte of code. Where the code cannot be parsed, only its first word has one.
func Roles(code string, flavor shellscan.Flavor) []Role {
	p := painter{code: code, roles: make([]Role, len(code))}
	if !IsPlain(code) {
		if file, err := Parse(code, flavor); err == nil {
			// Outer nodes come first, so what is within them is painted over.
			for node := range syntax.Preorder(file) {
				p.paintWord(node)
				p.paintCommand(node)
			}
			return p.roles
		}
	}
	start, end := shellscan.FirstWord(code)
	p.paintSpan(Span{start, end}, Program)
	return p.roles
}

type painter struct {
	code  string
	roles []Role
}

func (p painter) paintSpan(s Span, role Role) {
	for i := s.Start; i < min(s.End, len(p.roles)); i++ {
		p.roles[i] = role
	}
}

func (p painter) paint(node syntax.Node, role Role) { p.paintSpan(spanOf(node, p.code), role) }

// paintText paints as many bytes at a position as text has.
func (p painter) paintText(at syntax.Pos, text string, role Role) {
	if at.IsValid() {
		p.paintSpan(Span{int(at.Offset()), int(at.Offset()) + len(text)}, role)
	}
}

// paintKeywords paints the word at each position that is valid.
func (p painter) paintKeywords(positions ...syntax.Pos) {
	for _, at := range positions {
		rest := p.code[min(int(at.Offset()), len(p.code)):]
		p.paintText(at, rest[:shellscan.NameLength(rest)], Keyword)
	}
}

// paintBrackets paints a node's opening and closing as operators, and clears what is between them.
func (p painter) paintBrackets(node syntax.Node, opening, closing int) {
	s := spanOf(node, p.code)
	p.paintSpan(s, Operator)
	p.paintSpan(Span{s.Start + opening, s.End - closing}, NoRole)
}

func (p painter) paintWord(node syntax.Node) {
	switch node := node.(type) {
	case *syntax.Comment:
		p.paint(node, Comment)
	case *syntax.SglQuoted, *syntax.DblQuoted:
		p.paint(node, String)
	case *syntax.ParamExp:
		p.paint(node, Variable)
	case *syntax.CmdSubst:
		if node.Backquotes {
			p.paintBrackets(node, 1, 1)
		} else {
			p.paintBrackets(node, 2, 1)
		}
	case *syntax.ProcSubst:
		p.paintBrackets(node, 2, 1)
	case *syntax.ArithmExp:
		p.paintBrackets(node, 3, 2)
	case *syntax.Assign:
		if node.Name != nil {
			p.paint(node.Name, Variable)
		}
	case *syntax.Redirect:
		p.paintText(node.OpPos, node.Op.String(), Operator)
		if node.Hdoc != nil {
			p.paint(node.Hdoc, String)
			p.paint(node.Word, String)
		}
	}
}

func (p painter) paintCommand(node syntax.Node) {
	switch node := node.(type) {
	case *syntax.Stmt:
		p.paintText(node.Semicolon, ";", Operator)
		if node.Negated {
			p.paintText(node.Position, "!", Operator)
		}
	case *syntax.CallExpr:
		if len(node.Args) > 0 {
			p.paint(node.Args[0], Program)
		}
	case *syntax.FuncDecl:
		if node.RsrvWord {
			p.paintKeywords(node.Position)
		}
		if node.Name != nil {
			p.paint(node.Name, Program)
		}
	case *syntax.BinaryCmd:
		p.paintText(node.OpPos, node.Op.String(), Operator)
	case *syntax.Block, *syntax.Subshell:
		p.paintBrackets(node, 1, 1)
	case *syntax.TestClause, *syntax.ArithmCmd:
		p.paintBrackets(node, 2, 2)
	case *syntax.IfClause:
		p.paintKeywords(node.Position, node.ThenPos, node.FiPos)
	case *syntax.WhileClause:
		p.paintKeywords(node.WhilePos, node.DoPos, node.DonePos)
	case *syntax.ForClause:
		p.paintKeywords(node.ForPos, node.DoPos, node.DonePos)
	case *syntax.WordIter:
		p.paint(node.Name, Variable)
		p.paintKeywords(node.InPos)
	case *syntax.CaseClause:
		p.paintKeywords(node.Case, node.In, node.Esac)
	case *syntax.CaseItem:
		p.paintText(node.OpPos, node.Op.String(), Operator)
	case *syntax.DeclClause, *syntax.TimeClause, *syntax.LetClause, *syntax.CoprocClause:
		p.paintKeywords(node.Pos())
	}
}
