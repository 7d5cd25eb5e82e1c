package parser

import (
	"github.com/yuin/goldmark/v2/ast"
	goldmark "github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// maxMarkdownDepth is how deep lists and quotes may nest. goldmark asks each open one about every line, even a blank one.
const maxMarkdownDepth = 32

// depthLimiter is a parser of lists or quotes that stops one level past the limit, so that the tree shows where that was passed.
type depthLimiter struct{ goldmark.BlockParser }

func limitDepth(p goldmark.BlockParser) goldmark.BlockParser { return depthLimiter{p} }

func (l depthLimiter) Open(parent ast.Node, reader text.Reader, context goldmark.Context) (ast.Node, goldmark.State) {
	if isTooDeep(parent) {
		return nil, goldmark.NoChildren
	}
	return l.BlockParser.Open(parent, reader, context)
}

// isTooDeep counts the lists and quotes that a node is, or is in.
func isTooDeep(node ast.Node) bool {
	depth := 0
	for ; node != nil; node = node.Parent() {
		switch node.(type) {
		case *ast.List, *ast.Blockquote:
			depth++
		}
	}
	return depth > maxMarkdownDepth
}
