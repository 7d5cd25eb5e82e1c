package report

import (
	"fmt"
	"strings"

	"shout/runner/event"
)

// tap is the Test Anything Protocol, version 13, with one test for each command.
type tap struct {
	Output
	order inOrder
	count int
}

func newTAP(out Output) Reporter {
	out.print("TAP version 13\n")
	return &tap{Output: out, order: newInOrder()}
}

// tapEscape keeps a "#" in a name from starting a SKIP or TODO directive.
var tapEscape = strings.NewReplacer(`\`, `\\`, "#", `\#`)

func (t *tap) Event(e event.Event) {
	comment := func(file *event.File, title, output string) {
		text := "# " + title + "\n" + Text("# ", Tail(output))
		t.order.do(file, func() { t.print(text) })
	}
	switch e := e.(type) {
	case *event.Result:
		t.result(e)
	case *event.Warning:
		comment(e.File, "warning: "+t.warning(e), e.Output)
	case *event.Background:
		comment(e.File, "background output of "+Visible(e.File.Name)+":", e.Output)
	case *event.FileEnd:
		for _, note := range fileNotes(e) {
			comment(e.File, note, "")
		}
		t.order.end(e.File)
	case *event.Summary:
		t.summary(e)
	}
}

func (t *tap) result(r *event.Result) {
	status, rest := "ok", tapEscape.Replace(t.name(r))
	switch {
	case r.Verdict.Fails():
		status, rest = "not ok", rest+"\n"+Text("# ", Detail(r))
	case r.Verdict == event.Skipped:
		rest += " # SKIP " + Visible(r.Reason) + "\n"
	default:
		rest += "\n"
	}
	t.order.do(r.File, func() {
		t.count++
		t.print(fmt.Sprintf("%s %d - %s", status, t.count, rest))
	})
}

func (t *tap) summary(s *event.Summary) {
	switch why := unstarted(s); {
	case s.Interrupted:
		t.print("Bail out! " + why + "\n")
	case t.count == 0:
		t.print("1..0 # SKIP no test is in this part\n")
	case why != "":
		t.print(fmt.Sprintf("# %s\n1..%d\n", why, t.count))
	default:
		t.print(fmt.Sprintf("1..%d\n", t.count))
	}
}

func (*tap) Close() {}
