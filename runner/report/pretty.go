package report

import (
	"strings"

	"github.com/fatih/color"

	"shout/project/plan"
	"shout/runner/event"
)

// pretty is the report for people: a mark for each command, then the trouble, then the count.
type pretty struct {
	out     Output
	live    *live
	order   inOrder
	details strings.Builder
	notes   strings.Builder
	marks   [event.Verdicts]string
	// groups holds, for each file, its latest commands that were skipped or not run, which share one entry.
	groups map[*event.File]*group
	// omitFailures leaves only a mark for each test that failed.
	omitFailures bool
}

type group struct {
	first *event.Result
	count int
}

// takes reports whether a result would only repeat the group's entry.
func (g *group) takes(r *event.Result) bool {
	return r.Verdict == g.first.Verdict && r.Row == g.first.Row && r.Reason == g.first.Reason && !r.WholeFile && !g.first.WholeFile
}

func newPretty(out Output) *pretty {
	p := &pretty{out: out, live: newLive(out), groups: map[*event.File]*group{}}
	p.marks = [...]string{
		event.Passed:  out.Paint(".", color.FgGreen),
		event.Updated: out.Paint("u", color.FgCyan),
		event.Failed:  out.Paint("F", color.FgRed),
		event.NotRun:  out.Paint("-", color.FgRed),
		event.Skipped: out.Paint("s", color.FgYellow),
	}
	return p
}

// WithoutFailures returns the report for people, for a caller that shows each failure itself.
func WithoutFailures(out Output) Reporter {
	p := newPretty(out)
	p.omitFailures = true
	return logged(out, p)
}

func (p *pretty) Event(e event.Event) {
	p.live.track(e)
	switch e := e.(type) {
	case *event.Result:
		p.result(e)
	case *event.Warning:
		p.endGroup(e.File)
		p.entry(e.File, p.out.warningParagraph(e))
	case *event.Background:
		p.endGroup(e.File)
		p.entry(e.File, p.out.paragraph(backgroundTitle(e), Tail(e.Output)))
	case *event.FileEnd:
		p.endGroup(e.File)
		for _, note := range fileNotes(e) {
			p.order.do(e.File, func() { p.notes.WriteString(note + "\n") })
		}
		p.order.end(e.File)
	case *event.Summary:
		p.order.flush()
		p.notes.WriteString(p.out.summary(e))
	}
}

func backgroundTitle(e *event.Background) string {
	inCase := &plan.Step{Path: e.File.Path, Section: e.Case}
	return "background output of " + Visible(e.File.Name) + qualifier(e.File, inCase, e.Row) + ":"
}

func (p *pretty) result(r *event.Result) {
	mark := p.marks[r.Verdict]
	p.order.do(r.File, func() { p.live.mark(mark) })
	if g := p.groups[r.File]; g != nil && g.takes(r) {
		g.count++
		return
	}
	p.endGroup(r.File)
	switch {
	case r.Verdict.Fails() && p.omitFailures:
	case r.Verdict == event.NotRun || r.Verdict == event.Skipped:
		p.groups[r.File] = &group{r, 1}
	case r.Verdict == event.Failed:
		p.entry(r.File, p.out.Failure(r))
	case len(r.Notes) > 0:
		p.entry(r.File, p.out.paragraph(p.out.Paint("UPDATED", color.FgCyan, color.Bold)+" "+p.out.title(r), append(command(r.Step), updateNotes(r)...)))
	}
}

func (p *pretty) endGroup(file *event.File) {
	g := p.groups[file]
	if g == nil {
		return
	}
	delete(p.groups, file)
	r := g.first
	lines := command(subject(r))
	if g.count > 1 {
		lines = append(lines, Line{Style: Aside, Text: "(and " + Plural(g.count-1, "more command") + ")"})
	}
	if r.Verdict == event.NotRun {
		p.entry(file, p.out.paragraph(p.out.Paint("NOT RUN", color.FgRed, color.Bold)+" "+p.out.title(r), append(lines, explanation(r)...)))
		return
	}
	title := p.out.Paint("SKIP", color.FgYellow, color.Bold) + " " + p.out.title(r)
	if r.Reason != "" {
		title += ": " + Visible(r.Reason)
	}
	p.entry(file, p.out.paragraph(title, lines))
}

// entry adds a paragraph to what follows the marks.
func (p *pretty) entry(file *event.File, text string) {
	p.order.do(file, func() { p.details.WriteString("\n" + text) })
}

func (p *pretty) Close() {
	p.writeDetails()
	p.writeNotes()
}

// writeDetails ends the marks, and writes the entries below them.
func (p *pretty) writeDetails() {
	p.order.flush()
	details := p.details.String()
	hadMarks := p.live.stop()
	if !hadMarks {
		details = strings.TrimPrefix(details, "\n")
	}
	if details != "" && p.notes.Len() > 0 {
		details += "\n"
	}
	p.out.print(details)
}

func (p *pretty) writeNotes() { p.out.print(p.notes.String()) }

// Failure returns the paragraph that explains a failed result to people.
func (o Output) Failure(r *event.Result) string {
	title := o.Paint("FAIL", color.FgRed, color.Bold) + " " + o.Paint(o.position(r.File, r.Step), color.Bold) + qualifier(r.File, r.Step, r.Row)
	return o.paragraph(title, append(command(r.Step), explanation(r)...))
}

func (o Output) warningParagraph(w *event.Warning) string {
	return o.paragraph(o.Paint("warning:", color.FgYellow, color.Bold)+" "+o.warning(w), append(command(w.Step), Tail(w.Output)...))
}

// summary returns the last lines of the report for people.
func (o Output) summary(s *event.Summary) string {
	hue := color.FgGreen
	if s.Fails() || s.Interrupted {
		hue = color.FgRed
	}
	text := o.Paint(Count(s.Counts), hue) + " " + o.Paint("in "+Duration(s.Duration), color.Faint) + "\n"
	if why := o.unstarted(s); why != "" {
		return why + "\n" + text
	}
	return text
}
