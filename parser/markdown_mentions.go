package parser

import (
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	goldmark "github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"shout/parser/lazy"
)

// mention matches the start of a comment that was meant for shout, however it is spaced and in any case.
var mention = lazy.Regexp(`(?i)<!--+\s*shout(?:\s*-->|[\s:_-]+(?:ignore\b|[@$#]))`)

// inlineParser tells a comment in a paragraph from one that is quoted as code.
var inlineParser = sync.OnceValue(func() goldmark.Parser {
	return goldmark.New(goldmark.WithDefaultParsers(false),
		goldmark.WithBlockParsers(util.Prioritized(goldmark.NewParagraphParser(), 100)),
		goldmark.WithInlineParsers(util.Prioritized(goldmark.NewCodeSpanParser(), 100), util.Prioritized(goldmark.NewRawHTMLParser(), 200)),
	)
})

func (f *regionFinder) addParagraph(segments []text.Segment) {
	if !slices.ContainsFunc(segments, func(s text.Segment) bool { return strings.Contains(f.source[s.Start:s.Stop], "<!--") }) {
		return
	}
	lines := f.fragments(segments, f.pos(segments[0].Start).Line)
	paragraph := joinLines(lines)
	isHTML := map[int]bool{}
	_ = ast.Walk(inlineParser().ParseStringSource(paragraph), func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		if html, ok := node.(*ast.RawHTML); ok {
			isHTML[html.Pos()] = true
		}
		return ast.WalkContinue, nil
	})
	f.addMentions(lines, func(offset int) bool { return isHTML[offset] })
}

func anywhere(int) bool { return true }

// addMentions notes the mentions in some lines. counts is asked about each, by its offset in the joined lines.
func (f *regionFinder) addMentions(lines []Fragment, counts func(offset int) bool) {
	joined := joinLines(lines)
	if !strings.Contains(joined, "<!--") {
		return
	}
	lineStart := 0
	for _, match := range mention().FindAllStringIndex(joined, -1) {
		for lineStart+len(lines[0].Text) < match[0] {
			lineStart += len(lines[0].Text) + 1
			lines = lines[1:]
		}
		if counts(match[0]) {
			start := Pos{lines[0].Line, lines[0].Col + match[0] - lineStart}
			f.regions = append(f.regions, region{kind: mentionRegion, start: start, info: joined[match[0]:match[1]]})
		}
	}
}
