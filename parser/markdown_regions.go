package parser

import (
	"sort"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	goldmark "github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// regionKind says what a part of a Markdown document is.
type regionKind uint8

const (
	fenceRegion regionKind = iota
	commentRegion
	headingRegion
	// mentionRegion is a comment that was meant for shout, but is misspelt or does not start its line.
	mentionRegion
	// tooDeepRegion is a list or a quote that nests past the limit. What it holds cannot be known.
	tooDeepRegion
)

// region is a part of a Markdown document that may matter to shout.
type region struct {
	kind regionKind
	// start is where its fence, comment or heading begins.
	start Pos
	// topLevel is set outside any list or quote.
	topLevel bool
	// lines are its content, at their places in the document. They follow one another.
	lines []Fragment
	// info is what follows a fence's opening, a heading as "## name", a mention's opening and first word, or what follows a comment on its last line.
	info string
	// closed is set for a fence or a comment that ends before the document or its container does.
	closed bool
}

// blockParser finds only CommonMark's blocks. Inline syntax means nothing to shout, and costs the most.
var blockParser = sync.OnceValue(func() goldmark.Parser {
	return goldmark.New(goldmark.WithDefaultParsers(false), goldmark.WithBlockParsers(
		util.Prioritized(goldmark.NewSetextHeadingParser(), 100),
		util.Prioritized(goldmark.NewThematicBreakParser(), 200),
		util.Prioritized(limitDepth(goldmark.NewListParser()), 300),
		util.Prioritized(goldmark.NewListItemParser(), 400),
		util.Prioritized(goldmark.NewCodeBlockParser(), 500),
		util.Prioritized(goldmark.NewATXHeadingParser(), 600),
		util.Prioritized(goldmark.NewFencedCodeBlockParser(), 700),
		util.Prioritized(limitDepth(goldmark.NewBlockquoteParser()), 800),
		util.Prioritized(goldmark.NewHTMLBlockParser(), 900),
		util.Prioritized(goldmark.NewParagraphParser(), 1000),
	))
})

// regionFinder turns goldmark's tree, which has offsets, into regions, which have lines and columns.
type regionFinder struct {
	// source has LF line endings, which leaves every line and column as it is in the file.
	source     string
	lineStarts []int
	// firstLine is the number of the first line of source.
	firstLine int
	regions   []region
}

// findRegions returns the regions of a text, in order, from a line on.
func findRegions(document string, firstLine int) []region {
	f := regionFinder{source: strings.ReplaceAll(document, "\r\n", "\n"), firstLine: firstLine}
	for range firstLine {
		_, f.source = cutLine(f.source)
	}
	f.lineStarts = lineStarts(f.source)
	root := blockParser().ParseStringSource(f.source)
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		block, isBlock := node.(ast.BlockNode)
		if !entering || !isBlock || node == root {
			return ast.WalkContinue, nil
		}
		if isTooDeep(node) {
			f.regions = append(f.regions, region{kind: tooDeepRegion, start: f.pos(node.Pos())})
			return ast.WalkSkipChildren, nil
		}
		f.visit(block, node.Parent() == root)
		return ast.WalkContinue, nil
	})
	return f.regions
}

// lineStarts returns the offset of each line, and then the length of the text.
func lineStarts(text string) []int {
	starts := make([]int, 0, strings.Count(text, "\n")+2)
	for rest := text; rest != ""; _, rest = cutLine(rest) {
		starts = append(starts, len(text)-len(rest))
	}
	return append(starts, len(text))
}

func (f *regionFinder) pos(offset int) Pos {
	index := min(sort.SearchInts(f.lineStarts, offset+1), len(f.lineStarts)-1) - 1
	return Pos{Line: f.firstLine + index, Col: offset - f.lineStarts[index]}
}

// line returns the text of a line, or "" past the end.
func (f *regionFinder) line(n int) string {
	line, _ := cutLine(f.source[f.lineStarts[min(n-f.firstLine, len(f.lineStarts)-1)]:])
	return line
}

// fragments returns segments that lie on consecutive lines, from first on.
func (f *regionFinder) fragments(segments []text.Segment, first int) []Fragment {
	lines := make([]Fragment, len(segments))
	for i, s := range segments {
		content, _ := cutLine(f.source[s.Start:s.Stop])
		col := s.Start - f.lineStarts[first+i-f.firstLine]
		// Padding stands for the rest of a tab, part of which is margin. The column is the one that
		// puts the text after it right, and may be negative.
		lines[i] = Fragment{Pos{first + i, col - s.Padding}, strings.Repeat(" ", s.Padding) + content}
	}
	return lines
}

func (f *regionFinder) visit(node ast.BlockNode, topLevel bool) {
	offset := max(node.Pos(), 0)
	// goldmark gives no position for a paragraph of one line, and that of its underline for a heading.
	if lines := node.Source(); len(lines) > 0 {
		offset = lines[0].Start
	}
	r := region{start: f.pos(offset), topLevel: topLevel}
	// What looked like the last fence's closing line may start something else, if the fence's container had ended.
	if n := len(f.regions); n > 0 && f.regions[n-1].kind == fenceRegion && f.regions[n-1].closingLine() == r.start.Line {
		f.regions[n-1].closed = false
	}
	switch node := node.(type) {
	case *ast.CodeBlock:
		if node.CodeBlockKind == ast.CodeBlockKindFenced {
			f.addFence(r, node)
		}
	case *ast.HTMLBlock:
		f.addHTML(r, f.fragments(node.Value.Segments(), r.start.Line))
	case *ast.Heading:
		f.addHeading(r, node)
		f.addParagraph(node.Source())
	case *ast.Paragraph:
		f.addParagraph(node.Source())
	}
}

// closingLine returns the line after a fence's content.
func (r *region) closingLine() int { return r.start.Line + 1 + len(r.lines) }

func (f *regionFinder) addFence(r region, node *ast.CodeBlock) {
	r.kind = fenceRegion
	r.start.Col = strings.IndexAny(f.line(r.start.Line), "`~")
	r.info = node.Info.Value(util.StringToReadOnlyBytes(f.source))
	r.lines = f.fragments(node.Value.Segments(), r.start.Line+1)
	r.closed = strings.ContainsAny(f.line(r.closingLine()), "`~")
	f.regions = append(f.regions, r)
}

func (f *regionFinder) addHeading(r region, node *ast.Heading) {
	var words []string
	for _, s := range node.Source() {
		words = append(words, strings.Fields(f.source[s.Start:s.Stop])...)
	}
	if len(words) == 0 {
		return
	}
	r.kind = headingRegion
	// An underlined heading depends on the lines after it, so a scan cannot resume there.
	r.topLevel = r.topLevel && node.HeadingKind == ast.HeadingKindATX
	r.info = strings.Repeat("#", node.Level) + " " + strings.Join(words, " ")
	f.regions = append(f.regions, r)
}

func (f *regionFinder) addHTML(r region, lines []Fragment) {
	opening := strings.TrimLeft(lines[0].Text, blanks)
	if !startsComment(opening) {
		f.addMentions(lines, anywhere)
		return
	}
	r.kind = commentRegion
	r.start.Col = strings.IndexByte(f.line(r.start.Line), '<')
	// The lines lose as much indentation as the comment's opening has, as in a fence.
	indent := lines[0].Text[:len(lines[0].Text)-len(opening)]
	for i, line := range lines {
		width := min(len(indent), len(line.Text)-len(strings.TrimLeft(line.Text, " ")))
		if i == 0 {
			width = skipBlanks(line.Text, len(indent)+len(commentOpening))
		}
		lines[i] = Fragment{Pos{line.Line, line.Col + width}, line.Text[width:]}
	}
	last := &lines[len(lines)-1]
	content, after, closed := strings.Cut(last.Text, commentClosing)
	tail := Fragment{Pos{last.Line, last.Col + len(last.Text) - len(after)}, after}
	last.Text = strings.TrimRight(content, blanks)
	r.closed = closed
	r.lines = lines
	r.info = strings.TrimSpace(after)
	f.regions = append(f.regions, r)
	f.addMentions([]Fragment{tail}, anywhere)
}

// frontMatter returns how many lines of YAML or TOML start a document.
// neverEnds is set if a first line that could start them has no partner.
func frontMatter(document string) (lines int, neverEnds bool) {
	first, rest := cutLine(document)
	second, _ := cutLine(rest)
	opening := strings.TrimRight(first, blanks)
	// Before a blank line, "---" is a rule.
	if opening != "---" && opening != "+++" || IsBlank(second) {
		return 0, false
	}
	for n, line := range eachLine(rest, 1) {
		if closing := strings.TrimRight(line, blanks); closing == opening || opening == "---" && closing == "..." {
			return n + 1, false
		}
	}
	return 0, true
}
