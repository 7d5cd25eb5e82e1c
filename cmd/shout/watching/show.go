package watching

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/fatih/color"

	"shout/project/source"
	"shout/project/watch"
	"shout/runner/report"
)

// maxNames is how many files a line names.
const maxNames = 3

func (s *session) print(text string) {
	_, _ = io.WriteString(s.options.Output.Writer, text) // the writer's owner sees a failed write
}

func (s *session) say(text string) {
	s.print(s.options.Output.Paint(text, color.Faint) + "\n")
}

func (s *session) names(paths []string) string {
	var names []string
	for _, path := range paths[:min(len(paths), maxNames)] {
		names = append(names, report.Visible(source.Name(s.options.Output.Dir, path)))
	}
	text := strings.Join(names, ", ")
	if len(paths) > maxNames {
		text += " and " + report.Plural(len(paths)-maxNames, "more file")
	}
	return text
}

// showHeading starts a new page, so that no old verdict is mistaken for a new one.
func (s *session) showHeading(text string) {
	if s.options.Output.Width != nil {
		s.print("\x1b[H\x1b[2J")
	} else {
		s.print("\n")
	}
	s.say(text)
}

func (s *session) showNews(rerun watch.Rerun) {
	if len(rerun.Deleted) > 0 {
		s.say("no longer a test: " + s.names(rerun.Deleted))
	}
	if len(rerun.Ignored) > 0 {
		s.say("not rerunning for what changes during every run: " + s.names(rerun.Ignored))
	}
}

func (s *session) showError(err error) {
	s.print(s.options.Output.Paint("shout: "+report.Visible(err.Error()), color.FgRed) + "\n")
}

// showState names the failures outside the last report, which may well be all green.
func (s *session) showState(reported map[string]bool) {
	var failing []string
	for _, file := range s.failures.Files() {
		if !reported[file.Path] {
			failing = append(failing, file.Path)
		}
	}
	slices.Sort(failing)
	if len(failing) > 0 {
		s.print(s.options.Output.Paint("still failing: "+s.names(failing), color.FgRed) + "\n")
	}
	if len(s.unstarted) > 0 {
		s.print(s.options.Output.Paint("not run: "+s.names(slices.Sorted(maps.Keys(s.unstarted))), color.FgRed) + "\n")
	}
	s.print("\n")
	s.say("watching for changes")
}
