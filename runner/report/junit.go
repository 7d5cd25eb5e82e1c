package report

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"shout/project/source"
	"shout/runner/event"
)

// maxNameWidth is the most bytes of a command that the name of a test shows.
const maxNameWidth = 120

// junit is JUnit XML: a suite for each file and a case for each command.
type junit struct {
	out    Output
	root   junitRoot
	suites map[*event.File]*junitSuite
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
	index int
	class string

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
	Out     string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func newJUnit(out Output) Reporter { return &junit{out: out, suites: map[*event.File]*junitSuite{}} }

func seconds(d time.Duration) string { return strconv.FormatFloat(d.Seconds(), 'f', 3, 64) }

func (j *junit) Event(e event.Event) {
	switch e := e.(type) {
	case *event.Result:
		j.result(e)
	case *event.Warning:
		text := "warning: " + j.out.warning(e) + "\n" + Text("", Tail(e.Output))
		if e.File != nil {
			j.suite(e.File).Err += text
		} else {
			j.comment(text)
		}
	case *event.Background:
		j.suite(e.File).Out += backgroundTitle(e) + "\n" + Text("", Tail(e.Output))
	case *event.FileEnd:
		suite := j.suite(e.File)
		suite.Time = seconds(e.Duration)
		for _, note := range fileNotes(e) {
			suite.Out += note + "\n"
		}
	case *event.Summary:
		j.write(e)
	}
}

func (j *junit) suite(file *event.File) *junitSuite {
	if j.suites[file] == nil {
		// Jenkins reads all before the last dot as a package, which would make every class "shout".
		class := strings.ReplaceAll(Visible(source.Relative(j.out.Dir, file.Path)), ".", "_")
		j.suites[file] = &junitSuite{index: file.Index, class: class, Name: Visible(file.Name)}
		j.root.Suites = append(j.root.Suites, j.suites[file])
	}
	return j.suites[file]
}

func (j *junit) comment(text string) {
	if text != "" {
		j.root.Comment += " " + strings.ReplaceAll(strings.ReplaceAll(text, "--", "- -"), "--", "- -") + " "
	}
}

// junitName has no line number in it, because Jenkins and GitLab follow a test from build to build by its name.
func junitName(r *event.Result) string {
	name := "the whole file"
	if !r.WholeFile {
		name = "$ " + FirstLine(r.Step.Code, maxNameWidth)
		if r.Step.Section != "" {
			name = clip(Visible(r.Step.Section), maxWidth) + ": " + name
		}
	}
	return name + qualifier(r.File, nil, r.Row)
}

func (j *junit) result(r *event.Result) {
	suite := j.suite(r.File)
	c := junitCase{Name: junitName(r), Class: suite.class, File: suite.Name, Time: seconds(r.Duration)}
	if !r.WholeFile {
		c.Line = r.Step.Line + 1
	}
	switch r.Verdict {
	case event.Failed:
		// The name says nothing of where the command is.
		c.Failure = &junitMessage{Headline(r), j.out.title(r) + "\n" + Text("", append(command(r.Step), explanation(r)...))}
	case event.NotRun:
		c.Error = &junitMessage{Message: "not run: " + Headline(r)}
	case event.Skipped:
		c.Skipped = &junitMessage{Message: Headline(r)}
	default:
		c.Out = Text("", updateNotes(r))
	}
	suite.Cases = append(suite.Cases, c)
	suite.count(r.Verdict)
	j.root.count(r.Verdict)
}

func (c *junitCounts) count(verdict event.Verdict) {
	c.Tests++
	switch verdict {
	case event.Failed:
		c.Failures++
	case event.NotRun:
		c.Errors++
	case event.Skipped:
		c.Skipped++
	default:
	}
}

func (j *junit) write(summary *event.Summary) {
	slices.SortStableFunc(j.root.Suites, func(a, b *junitSuite) int { return a.index - b.index })
	j.numberRepeats()
	j.root.Time = seconds(summary.Duration)
	j.comment(j.out.unstarted(summary))
	// Marshal fails only on a "--" in a comment, which comment prevents.
	text, _ := xml.MarshalIndent(j.root, "", "  ")
	j.out.print(xml.Header + string(text) + "\n")
}

// numberRepeats tells apart the cases of one name, of which GitLab would show only one.
func (j *junit) numberRepeats() {
	type key struct{ class, name string }
	uses := map[key]int{}
	for _, suite := range j.root.Suites {
		for i := range suite.Cases {
			c := &suite.Cases[i]
			// A numbered name may itself be that of another command.
			for uses[key{c.Class, c.Name}] > 0 {
				uses[key{c.Class, c.Name}]++
				c.Name += fmt.Sprintf(" (%d)", uses[key{c.Class, c.Name}])
			}
			uses[key{c.Class, c.Name}] = 1
		}
	}
}

func (*junit) Close() {}
