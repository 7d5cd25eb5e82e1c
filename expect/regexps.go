package expect

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
)

// cacheLimit bounds the size of the compiled expressions that are kept, to about 50 MB.
const cacheLimit = 1 << 18

// cache holds compiled expressions. Lines do not hold their own, since each takes
// hundreds of times the memory of its text, and a file may have a million.
var cache struct {
	sync.Mutex
	compiled map[regexpKey]*regexp.Regexp
	size     int
}

type regexpKey struct {
	source  string
	longest bool
}

// compiled returns a regular expression, or nil if it is not valid.
func compiled(key regexpKey) *regexp.Regexp {
	cache.Lock()
	re, known := cache.compiled[key]
	cache.Unlock()
	if known {
		return re
	}
	re, err := regexp.Compile(key.source)
	if err == nil && key.longest {
		re.Longest()
	}
	size := 8 + estimateSize(key.source)
	cache.Lock()
	defer cache.Unlock()
	if cache.compiled == nil || cache.size+size > cacheLimit {
		cache.compiled = map[regexpKey]*regexp.Regexp{}
		cache.size = 0
	}
	cache.compiled[key] = re
	cache.size += size
	return re
}

// estimateSize is programSize for a source. Only a counted repeat or a Unicode class makes a program
// much longer than its text. Not parsing the others takes a tenth off a file of 10,000 patterns.
func estimateSize(source string) int {
	if !strings.Contains(source, "{") && !strings.Contains(source, `\p`) && !strings.Contains(source, `\P`) {
		return len(source)
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return len(source)
	}
	return programSize(tree)
}

// programSize estimates the size of a compiled expression, in instructions.
func programSize(tree *syntax.Regexp) int {
	size := 1 + len(tree.Rune)/16
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		size += programSize(sub) * max(1, tree.Min, tree.Max)
	}
	return size
}

// declaredRegexp is the expression of a @pattern or a @var. Nothing is compiled until a line needs it.
type declaredRegexp struct {
	// source is fit to stand within another expression.
	source func() string
	// prefix finds the longest match at the start of a text, and anywhere the leftmost longest.
	prefix, anywhere func() *regexp.Regexp
}

func newDeclaredRegexp(written string, isBuiltin bool) *declaredRegexp {
	source := sync.OnceValue(func() string {
		if isBuiltin {
			return "(?:" + written + ")"
		}
		return embeddable(written)
	})
	return &declaredRegexp{
		source:   source,
		prefix:   sync.OnceValue(func() *regexp.Regexp { return compiled(regexpKey{"^" + source(), true}) }),
		anywhere: sync.OnceValue(func() *regexp.Regexp { return compiled(regexpKey{source(), true}) }),
	}
}

// longestPrefix returns the length of the longest match at the start of text, or -1.
func (d *declaredRegexp) longestPrefix(text string) int {
	if match := d.prefix().FindStringIndex(text); match != nil {
		return match[1]
	}
	return -1
}

func (d *declaredRegexp) matches(text string) bool { return d.longestPrefix(text) == len(text) }

// embeddable rewrites an expression to stand within a line. A "^" at its start or a "$"
// at its end is about the text that it matches, and so is always true.
func embeddable(written string) string {
	tree, err := syntax.Parse(written, syntax.Perl)
	if err != nil {
		return `[^\x00-\x{10FFFF}]`
	}
	dropAnchors(tree, true, true)
	return "(?:" + tree.String() + ")"
}

func dropAnchors(tree *syntax.Regexp, atStart, atEnd bool) {
	isStart := tree.Op == syntax.OpBeginText || tree.Op == syntax.OpBeginLine
	isEnd := tree.Op == syntax.OpEndText || tree.Op == syntax.OpEndLine
	if atStart && isStart || atEnd && isEnd {
		tree.Op = syntax.OpEmptyMatch
	}
	for i, sub := range tree.Sub {
		isChoice := tree.Op != syntax.OpConcat
		dropAnchors(sub, atStart && (isChoice || i == 0), atEnd && (isChoice || i == len(tree.Sub)-1))
	}
}

// requiredTexts returns texts that each match of an expression holds.
func requiredTexts(source string) []string {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil || tree.Op != syntax.OpConcat {
		return nil
	}
	var texts []string
	for _, sub := range tree.Sub {
		if sub.Op == syntax.OpLiteral && sub.Flags&syntax.FoldCase == 0 {
			texts = append(texts, string(sub.Rune))
		}
	}
	return texts
}
