package report

import (
	"fmt"
	"io"
	"os"
	"strings"

	"shout/project/config"
	"shout/project/source"
	"shout/runner/event"
)

// github is the report for people, with the workflow commands that make GitHub Actions annotate each failing line.
type github struct {
	out         Output
	pretty      *pretty
	order       inOrder
	annotations strings.Builder
	annotated   map[*event.File]bool
	// workspace is the checkout, from which GitHub takes the path of an annotation.
	workspace string
}

func newGitHub(out Output) Reporter {
	g := &github{out: out, pretty: newPretty(withoutCommands(out)), annotated: map[*event.File]bool{}, workspace: out.Dir}
	if workspace := os.Getenv("GITHUB_WORKSPACE"); workspace != "" {
		g.workspace = config.Resolve(out.Dir, workspace)
	}
	return g
}

func (g *github) Event(e event.Event) {
	g.pretty.Event(e)
	switch e := e.(type) {
	case *event.Result:
		// Commands that did not run need an annotation only if no failure above them explains it.
		unexplained := e.Verdict == event.NotRun && !g.annotated[e.File] && e.Reason != event.Interrupted
		if e.Verdict == event.Failed || unexplained {
			g.annotated[e.File] = true
			g.failure(e)
		}
	case *event.FileEnd:
		g.order.end(e.File)
	}
}

func (g *github) failure(r *event.Result) {
	for _, p := range r.Problems[:min(len(r.Problems), maxProblems)] {
		g.annotate(r.File, r.File.Path, p.Range.Start.Line, g.out.title(r), Visible(p.Message))
	}
	if len(r.Problems) > 0 {
		return
	}
	path, line := Location(r)
	g.annotate(r.File, path, line, g.out.title(r), Text("", append(command(r.Step), explanation(r)...)))
}

var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", oldCommand, oldCommandShown)
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func (g *github) annotate(file *event.File, path string, line int, title, message string) {
	text := fmt.Sprintf("::error file=%s,line=%d,title=%s::%s\n",
		escapeProperty.Replace(source.Relative(g.workspace, path)), line+1,
		escapeProperty.Replace(strings.ReplaceAll(title, oldCommand, oldCommandShown)),
		escapeData.Replace(strings.TrimSuffix(message, "\n")))
	g.order.do(file, func() { g.annotations.WriteString(text) })
}

func (g *github) Close() {
	g.order.flush()
	g.pretty.writeDetails()
	g.out.print(g.annotations.String())
	g.pretty.writeNotes()
}

// GitHub's runner obeys a line whose first characters after any blanks are "::",
// and the older "##[" anywhere in a line. Each is shown with one character spelled out.
const (
	newCommand      = "::"
	newCommandShown = `\x3a:`
	oldCommand      = "##["
	oldCommandShown = `##\x5b`
)

// withoutCommands returns an output in which no text is a workflow command.
func withoutCommands(out Output) Output {
	out.Writer = commandFilter{out.Writer}
	if out.Log != nil {
		out.Log = commandFilter{out.Log}
	}
	return out
}

// commandFilter relies on reports writing each line of a user's text in one piece.
type commandFilter struct{ next io.Writer }

func (f commandFilter) Write(text []byte) (int, error) {
	var safe strings.Builder
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(strings.TrimSpace(line), newCommand) {
			line = strings.Replace(line, newCommand, newCommandShown, 1)
		}
		safe.WriteString(strings.ReplaceAll(line, oldCommand, oldCommandShown))
	}
	_, err := io.WriteString(f.next, safe.String())
	return len(text), err
}
