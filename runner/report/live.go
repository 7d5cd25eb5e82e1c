package report

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/fatih/color"
	"golang.org/x/text/width"

	"shout/project/source"
	"shout/runner/event"
)

const (
	// refresh is how often marks are written out. One write for each would slow a long file down.
	refresh = 50 * time.Millisecond
	// patience is how long a run may take before it shows progress.
	patience = 500 * time.Millisecond
)

// live writes the marks as they come and, on a terminal, a line of progress below them.
type live struct {
	out   Output
	start time.Time

	mu      sync.Mutex
	timer   *time.Timer
	stopped bool
	pending []string // marks not yet written
	column  int      // marks on the current line
	shown   bool     // there is a progress line to erase
	done    int
	running map[*event.File]running
}

type running struct {
	*event.CommandStart
	since time.Time
}

func newLive(out Output) *live {
	l := &live{out: out, start: time.Now(), running: map[*event.File]running{}}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.timer = time.AfterFunc(refresh, l.tick)
	return l
}

func (l *live) mark(mark string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = append(l.pending, mark)
}

func (l *live) track(e event.Event) {
	if l.out.Width == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch e := e.(type) {
	case *event.CommandStart:
		l.running[e.File] = running{e, time.Now()}
	case *event.FileEnd:
		delete(l.running, e.File)
		l.done++
	}
}

func (l *live) tick() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stopped || l.out.Quiet {
		return
	}
	text := l.takeMarks()
	if l.out.Width != nil && time.Since(l.start) > patience {
		// Below the marks, then back up to where the next one goes.
		text += fmt.Sprintf("\r\n%s\x1b[A\x1b[%dG", l.out.paint(fit(l.progress(), l.out.Width()-1), color.Faint), l.column+1)
		l.shown = true
	}
	if text != "" {
		l.out.print(text)
	}
	l.timer.Reset(refresh)
}

// takeMarks returns what erases the progress line and adds the new marks.
func (l *live) takeMarks() string {
	var text strings.Builder
	if l.shown {
		text.WriteString("\x1b[J")
	}
	limit := -1
	if l.out.Width != nil {
		limit = l.out.Width() - 1
	}
	for _, mark := range l.pending {
		if l.column++; limit > 0 && l.column > limit {
			text.WriteByte('\n')
			l.column = 1
		}
		text.WriteString(mark)
	}
	l.pending = l.pending[:0]
	return text.String()
}

// progress names the command that has been running longest.
func (l *live) progress() string {
	text := fmt.Sprintf("%d/%d files", l.done, l.out.Files)
	var oldest running
	for _, r := range l.running {
		if oldest.CommandStart == nil || r.since.Before(oldest.since) {
			oldest = r
		}
	}
	if oldest.CommandStart == nil {
		return text
	}
	step := oldest.Step
	return fmt.Sprintf("%s, %.1fs on %s:%d $ %s", text, time.Since(oldest.since).Seconds(),
		Visible(source.Name(l.out.Dir, step.Path)), step.Line+1, FirstLine(step.Code, maxWidth))
}

// fit cuts text to some columns, since a line that wrapped could not be erased.
func fit(text string, columns int) string {
	text = strings.ReplaceAll(text, "\t", " ")
	for at, r := range text {
		columns--
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns--
		}
		if columns < 1 {
			return text[:at] + "…"
		}
	}
	return text
}

// stop ends the line of marks, and reports whether there was any.
func (l *live) stop() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stopped = true
	l.timer.Stop()
	text := l.takeMarks()
	if l.column > 0 {
		text += "\n"
	}
	l.out.print(text)
	return l.column > 0
}

// Verbose returns a consumer that prints each command as it starts.
func Verbose(out Output) func(event.Event) {
	return func(e event.Event) {
		if start, ok := e.(*event.CommandStart); ok {
			r := &event.Result{File: start.File, Step: start.Step}
			out.print(out.where(r) + ": " + strings.TrimSpace(Text("  ", command(start.Step))) + "\n")
		}
	}
}
