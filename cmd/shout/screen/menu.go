package screen

import (
	"io"
	"strings"

	"github.com/fatih/color"

	"shout/runner/report"
)

// Choice is a key and what it does.
type Choice struct {
	Key   byte
	Label string
}

// ShowMenu writes some choices on the last line of the screen, and returns a function that takes them away.
func (t *Terminal) ShowMenu(out report.Output, choices []Choice) (remove func()) {
	var line strings.Builder
	columns := 0
	for _, choice := range choices {
		line.WriteString(out.Paint(string(choice.Key), color.FgCyan, color.Bold) + " " + choice.Label + "  ")
		columns += len("k " + choice.Label + "  ")
	}
	t.setMenu(line.String())
	_, _ = io.WriteString(out.Writer, line.String()) // the writer's owner sees a failed write
	return func() {
		t.setMenu("")
		erase := "\r\x1b[K"
		// A line that has wrapped cannot be erased.
		if out.Width == nil || columns >= out.Width() {
			erase = "\n"
		}
		_, _ = io.WriteString(out.Writer, erase)
	}
}

func (t *Terminal) setMenu(menu string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.menu = menu
}
