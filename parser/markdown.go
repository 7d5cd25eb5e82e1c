package parser

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	commentOpening = "<!-- shout"
	commentClosing = "-->"
)

// The limits that keep the tree of a Markdown document within 1 GB of memory.
const (
	maxMarkdownLines   = 2_000_000
	maxMarkdownMarkers = 500_000
)

// commentEndings end a comment: the first in CommonMark, and either in a browser.
var commentEndings = []string{commentClosing, "--!>"}

// Markdown is the syntax of a transcript within a Markdown document. Its blocks keep
// the document's own lines and columns, and all that is not transcript is prose.
type Markdown struct{}

// ErrNoComment is the error for a Markdown document that has not asked to be run.
var ErrNoComment = errors.New(`nothing in a Markdown file runs until it asks; add the line "` + commentOpening + ` ` + commentClosing + `" above the first block to test`)

// CheckMarkdown returns ErrNoComment for a document without a shout comment.
func CheckMarkdown(document string) error {
	if strings.Contains(document, commentOpening) && (isTooLong(document) || firstComment(documentRegions(document)) >= 0) {
		return nil
	}
	return ErrNoComment
}

// isTooLong counts lines, and what may be the markers of lists, quotes and headings at their starts.
func isTooLong(document string) bool {
	if len(document) <= maxMarkdownMarkers {
		return false
	}
	lines, markers := 0, 0
	for line := range strings.Lines(document) {
		lines++
		margin := line[:len(line)-len(strings.TrimLeft(line, " \t>-+*#0123456789.)"))]
		for _, marker := range []string{">", "- ", "+ ", "* ", ". ", ") ", "# ", "\t"} {
			markers += strings.Count(margin, marker)
		}
	}
	return lines > maxMarkdownLines || markers > maxMarkdownMarkers
}

func documentRegions(document string) []region {
	skipped, _ := frontMatter(document)
	return findRegions(document, skipped)
}

// startsComment reports whether text starts with "<!-- shout" as a whole word.
func startsComment(text string) bool {
	rest, ok := strings.CutPrefix(text, commentOpening)
	return ok && (rest == "" || strings.ContainsAny(rest[:1], " \t\n") || strings.HasPrefix(rest, commentClosing))
}

// isForShout tells a comment from a remark such as "<!-- shout out to all -->", which must not make a file run.
func (r *region) isForShout() bool {
	return startsForShout(r.lines[0].Text) && (r.isBlank() || slices.ContainsFunc(r.lines, func(line Fragment) bool {
		return !IsBlank(line.Text) && startsForShout(strings.TrimSpace(line.Text))
	}))
}

func (r *region) isBlank() bool {
	return !slices.ContainsFunc(r.lines, func(line Fragment) bool { return !IsBlank(line.Text) })
}

func startsForShout(text string) bool {
	return text == "" || strings.ContainsAny(text[:1], "@$#") || firstField(text) == "ignore"
}

// firstComment returns the index of the region from which a document is a transcript, or -1.
// That may be one which is too deep to read, since the comment may be in it.
func firstComment(regions []region) int {
	return slices.IndexFunc(regions, func(r region) bool { return r.kind == commentRegion && r.isForShout() || r.kind == tooDeepRegion })
}

func (Markdown) scan(document string, options Options) []*Block {
	m := newMarkdownScanner(document, options)
	if !strings.Contains(document, commentOpening) {
		return m.finish()
	}
	if isTooLong(document) {
		message := fmt.Sprintf("the file has more than the limit of %d lines, or of %d markers of lists, quotes and headings", maxMarkdownLines, maxMarkdownMarkers)
		m.addProse(1, Problem{Code: "unreadable", Message: message})
		return m.finish()
	}
	regions := documentRegions(document)
	first := firstComment(regions)
	for i := range regions {
		// Headings above the first comment still say which section its commands are in.
		if first >= 0 && (i >= first || regions[i].kind == headingRegion) {
			m.addRegion(&regions[i])
		}
		// An edit anywhere could end front matter that has no end yet.
		if i == first {
			_, neverEnds := frontMatter(document)
			m.mayResume = !neverEnds
		}
	}
	return m.finish()
}

// rescan reads from the last place before the edit at which a scan can resume,
// up to the first such place after it that the edit leaves as it was.
func (syntax Markdown) rescan(f *File, edit Edit) (from, to int, blocks []*Block) {
	from = f.IndexAt(edit.Range.Start.Line - 1)
	for from >= 0 && !f.Block(from).resumes {
		from--
	}
	if from < 0 {
		return 0, f.Len(), syntax.scan(ApplyEdits(f.String(), []Edit{edit}), f.Options)
	}
	edit.Range = edit.Range.Shift(-f.startOf(from))
	to = f.IndexAt(f.startOf(from) + edit.Range.End.Line)
	// Take in twice as many blocks each time, so that a far reach stays linear.
	for more := 1; ; more *= 2 {
		to = min(to+more, f.Len())
		for to < f.Len() && !f.Block(to).resumes {
			to++
		}
		// The line at which the old blocks would resume is read too, to see whether it still can.
		text := ApplyEdits(f.source(from, min(to+1, f.Len())), []Edit{edit})
		blocks = resumeMarkdown(text, f.Options, f.Block(from).inBody)
		if to == f.Len() {
			return from, to, blocks
		}
		if kept, ok := blocksBefore(blocks, f.Block(to)); ok {
			return from, to, kept
		}
	}
}

func resumeMarkdown(text string, options Options, inBody bool) []*Block {
	m := newMarkdownScanner(text, options)
	m.mayResume = true
	m.inBody = inBody
	regions := findRegions(text, 0)
	for i := range regions {
		m.addRegion(&regions[i])
	}
	return m.finish()
}

// blocksBefore returns the blocks that come before the text of next, with which they end,
// if a scan can resume there just as it did.
func blocksBefore(blocks []*Block, next *Block) ([]*Block, bool) {
	left := len(next.Source)
	for i, b := range slices.Backward(blocks) {
		left -= len(b.Source)
		if left <= 0 {
			return blocks[:i], left == 0 && b.resumes && b.inBody == next.inBody
		}
	}
	return nil, false
}

func (Markdown) withExpectation(f *File, index int, c Case) Case {
	if f.Block(index).inComment {
		c.Forbidden = commentEndings
	}
	return Transcript{}.withExpectation(f, index, c)
}
