package parser

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"shout/parser/shellscan"
)

// transcriptLanguages are those of the fenced blocks that hold commands.
var transcriptLanguages = []string{"console", "shell-session", "shout"}

// markdownScanner turns the regions of a document, and the lines between them, into blocks.
type markdownScanner struct {
	document   string
	lineStarts []int
	// content scans what the regions hold, and collects all the blocks.
	content scanner
	// next is the first line that is in no block yet.
	next int
	// inBody is set once there has been a command.
	inBody bool
	// ignoreNext is set if the next fenced block is to be left out.
	ignoreNext bool
	// mayResume is set once it is certain that the document is a transcript from here on.
	mayResume bool
}

func newMarkdownScanner(document string, options Options) *markdownScanner {
	return &markdownScanner{document: document, lineStarts: lineStarts(document), content: scanner{Options: options}}
}

func (m *markdownScanner) finish() []*Block {
	m.addProse(len(m.lineStarts) - 1)
	return m.content.blocks
}

// takeLines gives a block the document's next lines.
func (m *markdownScanner) takeLines(b *Block, height int) {
	b.Source = m.document[m.lineStarts[m.next]:m.lineStarts[m.next+height]]
	b.height = int32(height)
	b.inBody = m.inBody
	m.next += height
}

// addOwn adds the lines up to end as one block of the document's own.
func (m *markdownScanner) addOwn(b *Block, end int) {
	b.Foreign = true
	m.takeLines(b, end-m.next)
	m.content.blocks = append(m.content.blocks, b)
}

// addProse adds the lines up to end. The problems are those of the first.
func (m *markdownScanner) addProse(end int, problems ...Problem) {
	for m.next < end {
		m.addOwn(&Block{Kind: Prose, Problems: problems}, min(end, m.next+maxRun))
		problems = nil
	}
}

// report puts a problem on the line of a position. A heading or a comment may have made that the last line of a block already.
func (m *markdownScanner) report(at Pos, p Problem) {
	m.addProse(at.Line)
	m.addProse(at.Line + 1)
	b := m.content.blocks[len(m.content.blocks)-1]
	if slices.ContainsFunc(b.Problems, func(q Problem) bool { return q.Message == p.Message }) {
		return
	}
	line, _ := cutLine(m.document[m.lineStarts[at.Line]:])
	p.Range = Span(b.Height()-1, max(at.Col, 0), len(line))
	b.Problems = append(b.Problems, p)
}

func (m *markdownScanner) addRegion(r *region) {
	m.addProse(r.start.Line)
	first := len(m.content.blocks)
	resumes := m.mayResume && r.topLevel && !m.ignoreNext
	switch r.kind {
	case headingRegion:
		m.addOwn(&Block{Kind: Heading, inset: &inset{text: r.info}}, r.start.Line+1)
	case fenceRegion:
		m.addFence(r)
	case commentRegion:
		m.addComment(r)
	case mentionRegion:
		m.addMention(r)
	case tooDeepRegion:
		m.report(r.start, Problem{Code: "unreadable", Message: fmt.Sprintf("lists and quotes nest more than %d deep here, which is the limit", maxMarkdownDepth)})
	}
	m.addProse(r.start.Line + 1)
	if resumes {
		m.content.blocks[first].resumes = true
	}
}

func (m *markdownScanner) addMention(r *region) {
	// To run a block that the writer meant to leave out would be worse than to be lax about how they said so.
	if strings.HasSuffix(strings.ToLower(r.info), "ignore") {
		m.ignoreNext = true
		return
	}
	if !startsComment(r.info) {
		m.report(r.start, Problem{Code: "bad-comment", Message: `a comment for shout starts with exactly "` + commentOpening + `" and a space`})
		return
	}
	m.report(r.start, Problem{
		Severity: Warning, Code: "bad-comment",
		Message: "this comment is within a paragraph, a heading or other HTML, so shout does not read it; start a line with it, after a blank line",
	})
}

func (m *markdownScanner) addComment(r *region) {
	fail := func(message string) { m.report(r.start, Problem{Code: "bad-comment", Message: message}) }
	written := slices.DeleteFunc(slices.Clone(r.lines), func(line Fragment) bool { return IsBlank(line.Text) })
	saysIgnore := len(written) > 0 && firstField(strings.TrimSpace(written[0].Text)) == "ignore"
	switch {
	case !r.closed:
		fail(`this comment is never closed by "` + commentClosing + `"`)
	case !r.isForShout():
		fail(fmt.Sprintf(`%.40q is not "ignore", a directive, a mark or a command`, firstField(strings.TrimSpace(written[0].Text))))
	case saysIgnore && len(written) > 1:
		fail(`"ignore" must stand alone in its comment`)
	case saysIgnore:
		m.ignoreNext = true
	case len(written) > 0 && r.info != "" && !strings.HasPrefix(r.info, "<!--") && !IsBlank(r.lines[len(r.lines)-1].Text):
		m.report(r.lines[len(r.lines)-1].Pos, Problem{
			Code: "bad-comment", Message: `"` + commentClosing + `" ends the comment in the middle of this line; a command or an output that has it needs a fenced block`,
		})
	case len(written) > 0:
		top := r.start.Line
		m.addTranscript(r.lines[written[0].Line-top:written[len(written)-1].Line-top+1], true)
	}
}

func (m *markdownScanner) addFence(r *region) {
	if m.ignoreNext {
		m.ignoreNext = false
		return
	}
	words, err := shellscan.Fields(r.info)
	if err != nil {
		words = strings.Fields(r.info)
	}
	for _, word := range words {
		if path, ok := strings.CutPrefix(word, "file="); ok {
			m.addAttachment(r, path)
			return
		}
	}
	if len(words) == 0 || !slices.Contains(transcriptLanguages, strings.ToLower(words[0])) {
		return
	}
	if slices.ContainsFunc(r.lines, func(line Fragment) bool { return IsCommand(line.Text) || directiveOn(line.Text) != nil }) {
		m.addTranscript(r.lines, false)
		return
	}
	// The block is left out, which the writer of a mistyped command would not expect.
	for _, line := range r.lines {
		if p := mistakeIn(0, line.Text); p != nil {
			m.report(line.Pos, Problem{Severity: Warning, Code: p.Code, Message: "this block does not run: " + p.Message})
			return
		}
	}
}

func (m *markdownScanner) addAttachment(r *region, path string) {
	if !filepath.IsLocal(path) || filepath.Clean(path) == "." || strings.HasSuffix(path, "/") {
		m.report(r.start, Problem{Code: "bad-path", Message: fmt.Sprintf("file=%.80s does not name a file within the test's directory", path)})
		return
	}
	m.addOwn(&Block{Kind: Attachment, inset: &inset{text: joinLines(r.lines), path: path}}, r.closingLine())
}

func joinLines(lines []Fragment) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.Text)
		text.WriteByte('\n')
	}
	return text.String()
}

// addTranscript scans some lines as a transcript of their own, so that none is output of a command above them.
func (m *markdownScanner) addTranscript(lines []Fragment, inComment bool) {
	m.addProse(lines[0].Line)
	first := len(m.content.blocks)
	m.content.text = joinLines(lines)
	m.content.at = 0
	m.content.inBody = false
	for _, b := range m.content.scan(Transcript{})[first:] {
		text := b.Source
		m.takeLines(b, b.Height())
		b.inComment = inComment
		if b.Source != text {
			b.inset = &inset{text: text, margins: make([]int32, b.Height())}
			for n := range b.inset.margins {
				b.inset.margins[n] = int32(max(lines[n].Col, 0))
			}
		}
		lines = lines[b.Height():]
		if d := directiveOn(firstLine(text)); m.inBody && b.Kind == Setting && d != nil {
			b.Problems = []Problem{{Range: Span(0, 0, 1+len(d.Name)), Code: "late-directive", Message: "@" + d.Name + " must come before the file's first command"}}
		}
		for i, p := range b.Problems {
			b.Problems[i] = b.InSource(p)
		}
		m.inBody = m.inBody || b.Kind == Command
	}
}
