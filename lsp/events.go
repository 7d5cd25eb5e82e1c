package lsp

import (
	"context"
	"fmt"
	"shout/lsp/results"
	"shout/runner"
	"shout/runner/discover"
	"shout/runner/event"
	"shout/runner/plan"
	"shout/runner/report"
	"shout/runner/source"
	"strings"

	"go.lsp.dev/protocol"
)

// execute runs without the lock, and takes it for each event that changes a document.
func (r *run) execute(ctx context.Context, targets []discover.Target, options runner.Options) {
	finished := 0
	// With AllowEmpty, Run has no error.
	_, _ = runner.Run(ctx, targets, options, func(e event.Event) {
		switch e := e.(type) {
		case *event.FileStart:
			f := &fileRun{}
			r.locked(func() { f.attachment = r.attached[source.Real(e.File.Path)] })
			r.files[e.File] = f
			r.stream(e.File, streamed{Kind: "start"})
		case *event.CommandStart:
			r.progress.report(fmt.Sprintf("%s:%d $ %s", report.Visible(e.File.Name), e.Step.Line+1, report.FirstLine(e.Step.Code, 60)), finished, len(targets))
		case *event.Result:
			r.result(ctx, e)
		case *event.Warning:
			r.warning(e)
		case *event.Background:
			text := "\nbackground output:\n" + strings.TrimRight(report.Text("", report.Tail(e.Output)), "\n")
			r.update(e.File, func(set *results.Set) { set.Background = text })
			r.stream(e.File, streamed{Kind: "output", Message: text[1:]})
		case *event.FileEnd:
			finished++
			r.fileEnd(e.File)
		}
	})
}

// update changes a file's results, or holds the change if it has no document yet.
func (r *run) update(file *event.File, change func(*results.Set)) {
	f := r.files[file]
	if f.set == nil {
		f.held = append(f.held, change)
		return
	}
	r.locked(func() {
		// Results that have been replaced no longer follow the file's edits.
		if f.results == f.set {
			change(f.set)
			r.resultsChanged(f.document)
		}
	})
}

func (r *run) result(ctx context.Context, result *event.Result) {
	r.reply.counts[result.Verdict]++
	f, note := r.files[result.File], results.Explain(result)
	// One note is enough for all that did not run after a failure, and a stopped run needs none.
	if result.Verdict == event.NotRun && (f.lastFailed || ctx.Err() != nil) {
		note = nil
	}
	f.lastFailed = result.Verdict.Fails() && result.Comparison == nil
	if note != nil && note.Code == results.CodeFailed {
		f.failed = true
		r.reply.Failures = append(r.reply.Failures, failure{r.uriOf(result.File), note.RanAt(), note.Headline})
	}
	if r.streamResult(result, note); len(result.Problems) > 0 {
		// The document shows these as problems already, unless only a run could find them.
		if note = nil; r.only != nil {
			r.tell(protocol.MessageTypeError, report.Problem(result.File.Name, result.Problems[0]))
		}
	}
	r.update(result.File, func(set *results.Set) { set.Add(result, note) })
}

func (r *run) warning(w *event.Warning) {
	if w.File == nil {
		r.tell(protocol.MessageTypeWarning, w.Message)
		return
	}
	note := results.ExplainWarning(w)
	r.stream(w.File, streamed{Kind: "output", Message: "warning: " + note.Message()})
	if w.Step != nil {
		r.update(w.File, func(set *results.Set) { set.AddNote(*note) })
	}
}

func (r *run) fileEnd(file *event.File) {
	f := r.files[file]
	if f.set == nil && f.failed && plan.KindOf(file.Path) != plan.Script {
		r.locked(func() {
			// One that was opened meanwhile may not hold the text that ran.
			if d, err := r.closedDocument(file.Path); err == nil && !d.isOpen {
				f.attachment = r.attach(d)
				for _, change := range f.held {
					change(f.set)
				}
			}
		})
	}
	r.update(file, func(set *results.Set) { set.Running = false })
	r.stream(file, streamed{Kind: "end"})
	delete(r.files, file)
}
