package report

import (
	"encoding/xml"
	"strconv"
	"strings"
	"time"

	"shout/runner/event"
)

// junit is JUnit XML: a suite for each file and a case for each command.
type junit struct {
	Output
	root junitRoot
}

type junitCounts struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type junitRoot struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites  []*junitSuite `xml:"testsuite"`
	Comment string        `xml:",comment"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
	Out   string      `xml:"system-out,omitempty"`
	Err   string      `xml:"system-err,omitempty"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Line    int           `xml:"line,attr,omitempty"`
	Time    string        `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func newJUnit(out Output) Reporter { return &junit{Output: out} }

func seconds(d time.Duration) string { return strconv.FormatFloat(d.Seconds(), 'f', 3, 64) }

func (j *junit) Event(e event.Event) {
	// Files start in order, so a file's index is its suite's.
	switch e := e.(type) {
	case *event.FileStart:
		j.root.Suites = append(j.root.Suites, &junitSuite{Name: Visible(e.File.Name)})
	case *event.Result:
		j.result(e)
	case *event.Warning:
		if text := "warning: " + j.warning(e) + "\n" + Text("", Tail(e.Output)); e.File != nil {
			j.root.Suites[e.File.Index].Err += text
		} else {
			j.comment(text)
		}
	case *event.Background:
		j.root.Suites[e.File.Index].Out += "background output:\n" + Text("", Tail(e.Output))
	case *event.FileEnd:
		suite := j.root.Suites[e.File.Index]
		suite.Time = seconds(e.Duration)
		for _, note := range fileNotes(e) {
			suite.Out += note + "\n"
		}
	case *event.Summary:
		j.root.Time = seconds(e.Duration)
		j.comment(unstarted(e))
		// Marshal fails only on a "--" in a comment, which comment prevents.
		text, _ := xml.MarshalIndent(j.root, "", "  ")
		j.print(xml.Header + string(text) + "\n")
	}
}

func (j *junit) comment(text string) {
	if text != "" {
		j.root.Comment += " " + strings.ReplaceAll(strings.ReplaceAll(text, "--", "- -"), "--", "- -") + " "
	}
}

func (j *junit) result(r *event.Result) {
	suite := j.root.Suites[r.File.Index]
	c := junitCase{Name: j.name(r), Class: suite.Name, File: suite.Name, Time: seconds(r.Duration)}
	if !r.WholeFile {
		c.Line = r.Step.Line + 1
	}
	var add junitCounts
	switch r.Verdict {
	case event.Failed:
		c.Failure, add.Failures = &junitMessage{Headline(r), Text("", Detail(r))}, 1
	case event.NotRun:
		c.Error, add.Errors = &junitMessage{Message: "not run: " + Headline(r)}, 1
	case event.Skipped:
		c.Skipped, add.Skipped = &junitMessage{Message: Headline(r)}, 1
	default:
	}
	suite.Cases = append(suite.Cases, c)
	for _, counts := range []*junitCounts{&suite.junitCounts, &j.root.junitCounts} {
		counts.Tests++
		counts.Failures += add.Failures
		counts.Errors += add.Errors
		counts.Skipped += add.Skipped
	}
}

func (*junit) Close() {}
