package report

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/fatih/color"
	"golang.org/x/text/width"

	"shout/project/plan"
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
	// hook is the "before" or "after" command that is running, if any.
	hook      *event.HookStart
	hookStart time.Time
}

// running is what a file is doing. Before its first command, step is nil.
type running struct {
	step  *plan.Step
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
	case *event.HookStart:
		l.hook = e
		l.hookStart = time.Now()
	case *event.FileStart:
		l.hook = nil
		l.running[e.File] = running{nil, time.Now()}
	case *event.CommandStart:
		l.running[e.File] = running{e.Step, time.Now()}
	case *event.FileEnd:
		delete(l.running, e.File)
		l.done++
	}
}

func (l *live) tick() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stopped || l.out.Log != nil {
		return
	}
	text := l.takeMarks()
	if l.out.Width != nil && time.Since(l.start) > patience {
		// Below the marks, then back up to where the next one goes.
		text += fmt.Sprintf("\r\n%s\x1b[A\x1b[%dG", l.out.Paint(fit(l.progress(), l.out.Width()-1), color.Faint), l.column+1)
		l.shown = true
	}
	l.out.print(text)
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
		l.column++
		if limit > 0 && l.column > limit {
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
	if l.hook != nil {
		return fmt.Sprintf("%.1fs on %s $ %s", time.Since(l.hookStart).Seconds(), l.hook.Name, FirstLine(l.hook.Code, maxWidth))
	}
	text := fmt.Sprintf("%d/%d files", l.done, l.out.Files)
	var oldest *event.File
	for file, r := range l.running {
		if oldest == nil || r.since.Before(l.running[oldest].since) {
			oldest = file
		}
	}
	if oldest == nil {
		return text
	}
	r := l.running[oldest]
	text += fmt.Sprintf(", %.1fs on %s", time.Since(r.since).Seconds(), l.out.position(oldest, r.step))
	if r.step != nil {
		text += " $ " + FirstLine(r.step.Code, maxWidth)
	}
	return text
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
