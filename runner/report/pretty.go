package report

import (
	"slices"
	"strings"
	"unicode"

	"github.com/fatih/color"

	"shout/runner/event"
)

// pretty is the report for people: a mark for each command, then the trouble, then the count.
type pretty struct {
	Output
	*live
	order   inOrder
	details strings.Builder
	notes   strings.Builder
	marks   [event.Verdicts]string
	// notRun holds, for each file, its commands that did not run, which share one entry.
	notRun map[*event.File]*notRun
}

type notRun struct {
	first *event.Result
	count int
}

func newPretty(out Output) Reporter {
	p := &pretty{Output: out, live: newLive(out), order: newInOrder(), notRun: map[*event.File]*notRun{}}
	p.marks = [...]string{
		event.Passed: p.paint(".", color.FgGreen), event.Updated: p.paint("u", color.FgCyan),
		event.Failed: p.paint("F", color.FgRed), event.NotRun: p.paint("-", color.FgRed), event.Skipped: p.paint("s", color.FgYellow),
	}
	return p
}

func (o Output) paint(text string, attributes ...color.Attribute) string {
	if !o.Color || text == "" {
		return text
	}
	c := color.New(attributes...)
	c.EnableColor()
	return c.Sprint(text)
}

func (p *pretty) Event(e event.Event) {
	p.track(e)
	switch e := e.(type) {
	case *event.Result:
		p.result(e)
	case *event.Warning:
		p.flushNotRun(e.File)
		p.entry(e.File, p.paint("warning:", color.FgYellow, color.Bold)+" "+p.warning(e), append(command(e.Step), Tail(e.Output)...))
	case *event.Background:
		p.flushNotRun(e.File)
		p.entry(e.File, "background output of "+Visible(e.File.Name)+context(&event.Result{Row: e.Row})+":", Tail(e.Output))
	case *event.FileEnd:
		p.flushNotRun(e.File)
		for _, note := range fileNotes(e) {
			p.order.do(e.File, func() { p.notes.WriteString(note + "\n") })
		}
		p.order.end(e.File)
	case *event.Summary:
		p.summary(e)
	}
}

func (p *pretty) result(r *event.Result) {
	mark := p.marks[r.Verdict]
	p.order.do(r.File, func() { p.mark(mark) })
	if group := p.notRun[r.File]; group != nil && r.Verdict == event.NotRun && r.Row == group.first.Row {
		group.count++
		return
	}
	p.flushNotRun(r.File)
	switch r.Verdict {
	case event.NotRun:
		p.notRun[r.File] = &notRun{r, 1}
	case event.Skipped:
		p.entry(r.File, p.paint("SKIP", color.FgYellow, color.Bold)+" "+p.where(r)+context(r)+": "+Visible(r.Reason), nil)
	case event.Failed:
		p.entry(r.File, p.paint("FAIL", color.FgRed, color.Bold)+" "+p.paint(p.where(r), color.Bold)+context(r), append(command(r.Step), Detail(r)...))
	default:
	}
}

func (p *pretty) flushNotRun(file *event.File) {
	group := p.notRun[file]
	if group == nil {
		return
	}
	delete(p.notRun, file)
	r := group.first
	lines := command(r.Step)
	if group.count > 1 {
		lines = append(lines, Line{Style: Aside, Text: "(and " + Plural(group.count-1, "more command") + ")"})
	}
	p.entry(file, p.paint("NOT RUN", color.FgRed, color.Bold)+" "+p.where(r)+context(r), append(lines, Detail(r)...))
}

// entry adds a paragraph to what follows the marks.
func (p *pretty) entry(file *event.File, title string, lines []Line) {
	text := "\n" + title + "\n"
	for _, line := range lines {
		text += strings.TrimRight("  "+p.styled(line), " ") + "\n"
	}
	p.order.do(file, func() { p.details.WriteString(text) })
}

func (p *pretty) styled(line Line) string {
	switch line.Style {
	case Aside:
		return p.paint(line.String(), color.Faint)
	case Prompt:
		return p.paint(line.String(), color.Bold)
	case Removed:
		return p.paint("- ", color.FgRed) + p.markWords(line, color.FgRed)
	case Added:
		return p.paint("+ ", color.FgGreen) + p.markWords(line, color.FgGreen)
	default:
		return line.String()
	}
}

// markWords paints a changed line, with the words that differ from its partner's in reverse.
func (p *pretty) markWords(line Line, hue color.Attribute) string {
	if !p.Color || line.Other == "" {
		return p.paint(line.Text, hue)
	}
	words, others := splitWords(line.Text), splitWords(line.Other)
	start, end := 0, 0
	for start < min(len(words), len(others)) && words[start] == others[start] {
		start++
	}
	for start+end < min(len(words), len(others)) && words[len(words)-1-end] == others[len(others)-1-end] {
		end++
	}
	// Marking a whole line would say nothing.
	related := slices.ContainsFunc(words, func(w string) bool { return w != " " && slices.Contains(others, w) })
	changed := func(i int) bool {
		return related && i >= start && i < len(words)-end && (len(words) != len(others) || words[i] != others[i])
	}
	var out strings.Builder
	for from, to := 0, 0; from < len(words); from = to {
		for to < len(words) && changed(to) == changed(from) {
			to++
		}
		if text := strings.Join(words[from:to], ""); changed(from) {
			out.WriteString(p.paint(text, hue, color.ReverseVideo))
		} else {
			out.WriteString(p.paint(text, hue))
		}
	}
	return out.String()
}

// splitWords cuts text into runs of letters and digits, and single other characters.
func splitWords(text string) []string {
	var words []string
	inWord := false
	for _, r := range text {
		isWord := unicode.IsLetter(r) || unicode.IsDigit(r)
		if isWord && inWord {
			words[len(words)-1] += string(r)
		} else {
			words = append(words, string(r))
		}
		inWord = isWord || r == '\\'
	}
	return words
}

func (p *pretty) summary(s *event.Summary) {
	if why := unstarted(s); why != "" {
		p.notes.WriteString(why + "\n")
	}
	hue := color.FgGreen
	if s.Fails() || s.Interrupted {
		hue = color.FgRed
	}
	p.notes.WriteString(p.paint(Count(s.Counts), hue) + " " + p.paint("in "+Duration(s.Duration), color.Faint) + "\n")
}

func (p *pretty) Close() {
	details := p.details.String()
	if marked := p.stop(); !marked {
		details = strings.TrimPrefix(details, "\n")
	}
	if details != "" && p.notes.Len() > 0 {
		details += "\n"
	}
	p.print(details + p.notes.String())
}
