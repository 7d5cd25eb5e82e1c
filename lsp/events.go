package lsp

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"

	"shout/lsp/results"
	"shout/project/config"
	"shout/project/discover"
	"shout/project/plan"
	"shout/runner"
	"shout/runner/event"
	"shout/runner/report"
)

// execute runs without the lock, and takes it for each event that changes a document.
func (r *run) execute(ctx context.Context, targets []discover.Target, settings *config.Settings) {
	finished := 0
	// With AllowEmpty, Run has no error.
	_, _ = runner.Run(ctx, targets, runner.Options{Settings: settings, Files: r.snapshot, AllowEmpty: true}, func(e event.Event) {
		switch e := e.(type) {
		case *event.FileStart:
			r.s.locked(func() {
				r.active[e.File] = &fileRun{attachment: r.attached[e.File.Path], stop: e.Stop, done: make(chan struct{})}
			})
			r.stream(e.File, streamed{Kind: "start"})
		case *event.CommandStart:
			r.progress.report(e, finished, len(targets))
		case *event.Result:
			r.result(e)
		case *event.Warning:
			r.warning(e)
		case *event.Background:
			text := "\nbackground output:\n" + strings.TrimRight(report.Text("", report.Tail(e.Output)), "\n")
			r.update(e.File, func(set *results.Set) { set.Background = text })
			r.stream(e.File, streamed{Kind: "output", Message: text[1:]})
		case *event.FileEnd:
			finished++
			r.update(e.File, func(set *results.Set) { set.Running = false })
			r.stream(e.File, streamed{Kind: "end"})
			r.s.locked(func() {
				close(r.active[e.File].done)
				delete(r.active, e.File)
			})
		}
	})
}

// update changes a file's results, or holds the change if it has no document yet.
func (r *run) update(file *event.File, change func(*results.Set)) {
	f := r.active[file]
	if f.set == nil {
		f.held = append(f.held, change)
		return
	}
	r.s.locked(func() {
		// Results that have been replaced no longer follow the file's edits.
		if f.results == f.set {
			change(f.set)
			r.s.resultsChanged(f.document)
		}
	})
}

func (r *run) result(result *event.Result) {
	r.reply.counts[result.Verdict]++
	f, note := r.active[result.File], results.Explain(result)
	// One note is enough for all that did not run after a failure, and a stopped run needs none.
	if result.Verdict == event.NotRun && (f.lastFailed || result.Reason == event.Interrupted) {
		note = nil
	}
	f.lastFailed = result.Verdict.Fails() && result.Comparison == nil
	if note != nil && note.Code == results.CodeFailed {
		r.reply.Failures = append(r.reply.Failures, failure{r.uriOf(result.File), note.RanAt(), note.Headline})
		if f.set == nil && plan.FormatOf(result.File.Path).Expectations {
			r.s.locked(func() { r.adopt(result.File.Path, f) })
		}
	}
	if r.streamResult(result, note); len(result.Problems) > 0 {
		// The document shows these as problems already, unless only a run could find them.
		if note = nil; r.only != nil {
			r.s.tell(protocol.MessageTypeError, report.Problem(result.File.Name, result.Problems[0]))
		}
	}
	r.update(result.File, func(set *results.Set) { set.Add(result, note) })
}

// adopt finds a document for a file that was not open when the run began, and has now failed.
func (r *run) adopt(path string, f *fileRun) {
	d, err := r.s.readDocument(path, r.snapshot)
	if err != nil {
		return
	}
	ranWith := d.basis()
	if open, isOpen := byName(r.s.byPath, path); !isOpen {
		d.Files = r.s.files
		d.follow(d.Refresh())
		r.s.keepClosed(d)
	} else if open.Path == path && open.String() == d.String() && open.runID < r.id {
		d = open
	} else {
		return
	}
	f.attachment = r.attach(path, d, ranWith)
	for _, change := range f.held {
		change(f.set)
	}
}

func (r *run) warning(w *event.Warning) {
	if w.File == nil {
		r.s.tell(protocol.MessageTypeWarning, w.Message)
		return
	}
	note := results.ExplainWarning(w)
	r.stream(w.File, streamed{Kind: "output", Message: "warning: " + note.Message()})
	if w.Step != nil {
		r.update(w.File, func(set *results.Set) { set.AddNote(*note) })
	}
}
