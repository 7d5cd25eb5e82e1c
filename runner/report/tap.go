package report

import (
	"fmt"
	"strings"

	"shout/runner/event"
)

// tap is the Test Anything Protocol, version 13, with one test for each command.
type tap struct {
	out   Output
	order inOrder
	count int
}

func newTAP(out Output) Reporter {
	out.print("TAP version 13\n")
	return &tap{out: out}
}

// tapEscape keeps a "#" in a name from starting a SKIP or TODO directive.
var tapEscape = strings.NewReplacer(`\`, `\\`, "#", `\#`)

func (t *tap) Event(e event.Event) {
	switch e := e.(type) {
	case *event.Result:
		t.result(e)
	case *event.Warning:
		t.comment(e.File, "warning: "+t.out.warning(e), e.Output)
	case *event.Background:
		t.comment(e.File, backgroundTitle(e), e.Output)
	case *event.FileEnd:
		for _, note := range fileNotes(e) {
			t.comment(e.File, note, "")
		}
		t.order.end(e.File)
	case *event.Summary:
		t.order.flush()
		t.summary(e)
	}
}

func (t *tap) comment(file *event.File, title, output string) {
	text := "# " + title + "\n" + Text("# ", Tail(output))
	t.order.do(file, func() { t.out.print(text) })
}

func (t *tap) result(r *event.Result) {
	name := t.out.title(r)
	if step := subject(r); step != nil {
		name += " $ " + FirstLine(step.Code, maxNameWidth)
	}
	status := "ok"
	rest := tapEscape.Replace(name)
	switch {
	case r.Verdict.Fails():
		status = "not ok"
		rest += "\n" + Text("# ", explanation(r))
	case r.Verdict == event.Skipped:
		rest += strings.TrimSuffix(" # SKIP "+Visible(r.Reason), " ") + "\n"
	default:
		rest += "\n" + Text("# ", updateNotes(r))
	}
	t.order.do(r.File, func() {
		t.count++
		t.out.print(fmt.Sprintf("%s %d - %s", status, t.count, rest))
	})
}

func (t *tap) summary(s *event.Summary) {
	why := t.out.unstarted(s)
	switch {
	case s.Interrupted:
		t.out.print("Bail out! " + why + "\n")
	case t.count == 0:
		t.out.print("1..0 # SKIP no test is in this part\n")
	case why != "":
		t.out.print(fmt.Sprintf("# %s\n1..%d\n", why, t.count))
	default:
		t.out.print(fmt.Sprintf("1..%d\n", t.count))
	}
}

func (t *tap) Close() { t.order.flush() }
