package report

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"shout/project/plan"
	"shout/runner/event"
)

// Files start longest first, and after an interrupt some never start.
func TestFilesComeInOrderHoweverTheyRun(t *testing.T) {
	for _, format := range []string{"pretty", "tap", "junit", "github"} {
		var text strings.Builder
		reporter := Formats[format](Output{Writer: &text, Dir: "/p"})
		for _, index := range []int{5, 1, 3, 0} {
			file := &event.File{Index: index, Path: fmt.Sprint("/p/", index), Name: fmt.Sprint(index)}
			reporter.Event(&event.FileStart{File: file})
			reporter.Event(&event.Result{File: file, Verdict: event.Failed, WholeFile: true, Reason: fmt.Sprint("why", index)})
			reporter.Event(&event.FileEnd{File: file})
		}
		reporter.Event(&event.Summary{Interrupted: true, Unstarted: 2})
		reporter.Close()
		if !regexp.MustCompile(`(?s)why0.*why1.*why3.*why5.*2 files not started`).MatchString(text.String()) {
			t.Errorf("%s:\n%s", format, &text)
		}
	}
}

func TestEveryReportShowsTheNotesOfAnUpdate(t *testing.T) {
	for format, newReporter := range Formats {
		var text strings.Builder
		reporter := newReporter(Output{Writer: &text, Dir: "/p"})
		file := &event.File{Path: "/p/a", Name: "a"}
		reporter.Event(&event.Result{File: file, Verdict: event.Updated, Step: &plan.Step{Path: file.Path}, Notes: []string{"a pattern was replaced"}})
		reporter.Event(&event.FileEnd{File: file})
		reporter.Event(&event.Summary{})
		reporter.Close()
		if !strings.Contains(text.String(), "a pattern was replaced") {
			t.Errorf("%s:\n%s", format, &text)
		}
	}
}
