package runs

import (
	"cmp"
	"fmt"
	"strings"

	"shout/lsp/position"
	"shout/lsp/results"
	"shout/lsp/store"
	"shout/parser"
	"shout/project/check"
	"shout/project/config"
	"shout/runner/event"
	"shout/runner/report"
)

// Observer hears of a run as it goes, from one goroutine at a time. Lines are the file's as it ran.
type Observer interface {
	// Progress says what is running, and how many of the files have ended.
	Progress(activity string, finished, files int)
	FileStarted(f *File)
	// Result comes with the note that explains it, if there is one.
	Result(f *File, result *event.Result, note *results.Note)
	// Mismatch says what can be done about the failure of the command on a line.
	Mismatch(f *File, line int, mismatch *results.Mismatch)
	// Output is a teardown's warning, or what background jobs printed.
	Output(f *File, text string)
	FileEnded(f *File)
	// Notice is something to tell the user that no document shows.
	Notice(severity parser.Severity, message string)
}

// File is one file of a run.
type File struct {
	ID store.ID
	// URI is spelled as the client spells it.
	URI string
	// Selected are the lines whose commands were asked for.
	Selected store.Lines
	// Stopped is set once the file's run has been cut short.
	Stopped bool

	// mapper is good for ClientLine alone, since its file goes to the store.
	mapper position.Mapper
	// roots are where a relative path in the output may lead.
	roots []string
	// isOpaque is set for a script or a settings file, which has one verdict and no commands.
	isOpaque bool
	// isUnsaved is set if the text that runs, or a setup file's, is not that on disk.
	isUnsaved bool
	// settings is set for the settings file of a failed "before", which is no target.
	settings string
	stop     func()
	done     chan struct{}

	// explained holds the reasons for which a note has said that commands did not run.
	explained map[string]bool
	// cutShort is set if the last result was that of a command which did not finish.
	cutShort bool
}

// ClientLine returns the client's number for a line of the file as it ran.
func (f *File) ClientLine(line int) int { return f.mapper.ClientLine(line) }

func (r *Run) consume(e event.Event) {
	r.remember(e)
	switch e := e.(type) {
	case *event.HookStart:
		// If "before" failed last time, that no longer holds.
		if e.Name == "before" {
			r.manager.store.DropResults(store.ID(e.Path))
		}
		r.observer.Progress(e.Name+": "+report.FirstLine(e.Code, 60), len(r.ended), len(r.targets))
	case *event.FileStart:
		r.startFile(e)
	case *event.CommandStart:
		activity := fmt.Sprintf("%s:%d $ %s", report.Visible(e.File.Name), e.Step.Line+1, report.FirstLine(e.Step.Code, 60))
		r.observer.Progress(activity, len(r.ended), len(r.targets))
	case *event.Result:
		r.addResult(r.active[e.File], e)
	case *event.Mismatch:
		r.addMismatch(r.active[e.File], e)
	case *event.Warning:
		r.addWarning(r.active[e.File], e)
	case *event.Background:
		text := "background output:\n" + strings.TrimRight(report.Text("", report.Tail(e.Output)), "\n")
		r.change(r.active[e.File], func(set *results.Set) { set.Background = "\n" + text })
		r.observer.Output(r.active[e.File], text)
	case *event.FileEnd:
		r.endFile(e.File)
	}
}

// remember passes an event to the history, which is of the files on disk.
// Unsaved text retries none of their failures. Its own are kept, since it may yet be saved.
func (r *Run) remember(e event.Event) {
	switch e := e.(type) {
	case *event.Result:
		if r.active[e.File].isUnsaved && !e.Verdict.Fails() {
			return
		}
	case *event.FileEnd:
		if r.active[e.File].isUnsaved {
			r.history.Observe(&event.FileEnd{File: e.File})
			return
		}
	}
	r.history.Observe(e)
}

func (r *Run) idOf(path string) store.ID { return cmp.Or(r.named[path].id, store.ID(path)) }

func (r *Run) change(f *File, change func(*results.Set)) {
	r.manager.store.ChangeResults(f.ID, r.id, change)
}

func (r *Run) startFile(start *event.FileStart) {
	path := start.File.Path
	f := &File{ID: r.idOf(path), stop: start.Stop, done: make(chan struct{}), explained: map[string]bool{}}
	target, isTarget := r.targets[path]
	if !isTarget {
		f.settings = path
	}
	f.isOpaque = !isTarget || !target.Format.Expectations
	context := check.Context{Path: path, Files: r.files, Settings: target.Settings}
	if context.Settings == nil {
		context.Settings = &config.Settings{}
	}
	body := ""
	if !f.isOpaque {
		text, _ := r.files.Read(path) // the runner reports the error
		body = text.Body
	}
	checker := check.New(context, body)
	f.roots = checker.Roots()
	f.isUnsaved = !r.readsDisk && len(r.frozen.Unsaved(checker)) > 0
	f.Selected = store.LinesOf(checker.File, target.Lines)
	f.URI, f.mapper = r.frozen.Describe(path, checker.File)
	r.manager.store.StartResults(store.FileRun{ID: f.ID, RunID: r.id, ForUpdate: r.request.ForUpdate, Checker: checker, IsOpaque: f.isOpaque, Selected: f.Selected})

	r.manager.mu.Lock()
	r.active[start.File] = f
	r.manager.mu.Unlock()
	r.observer.FileStarted(f)
}

func (r *Run) endFile(file *event.File) {
	f := r.active[file]
	r.ended[file.Path] = true
	r.change(f, (*results.Set).Finish)
	r.observer.FileEnded(f)

	r.manager.mu.Lock()
	defer r.manager.mu.Unlock()
	delete(r.active, file)
	close(f.done)
}

func (r *Run) addResult(f *File, result *event.Result) {
	r.outcome.Counts[result.Verdict]++
	f.Stopped = f.Stopped || result.Reason == event.Interrupted
	note := f.explain(result)
	if note != nil && note.Code == results.CodeFailed {
		r.outcome.Failures = append(r.outcome.Failures, Failure{f, note.RanAt(), note.Headline})
	}
	// The document shows problems already, unless only a run could find them.
	kept := note
	if len(result.Problems) > 0 && !f.isOpaque {
		kept = nil
	}
	recorded := *result
	recorded.WholeFile = result.WholeFile || f.isOpaque
	r.change(f, func(set *results.Set) { set.Add(&recorded, kept) })
	r.observer.Result(f, result, note)
	if f.settings != "" {
		r.beforeFailed(f.settings, note)
	}
	if len(result.Problems) > 0 && len(r.named) == 1 {
		r.observer.Notice(parser.Error, report.Problem(result.File.Name, result.Problems[0]))
	}
}

// beforeFailed takes back the results of the tests that a project's "before" has kept
// from running, since they are those of a program that can no longer be built.
func (r *Run) beforeFailed(settings string, note *results.Note) {
	for path, target := range r.targets {
		if target.Settings.File == settings {
			r.manager.store.DropResults(r.idOf(path))
		}
	}
	r.observer.Notice(parser.Error, note.Message())
}

// explain returns the note for a result, if it needs one.
func (f *File) explain(result *event.Result) *results.Note {
	afterCutShort := f.cutShort
	f.cutShort = result.Verdict.Fails() && result.Comparison == nil
	if result.Verdict == event.NotRun || result.Verdict == event.Skipped {
		// One note is enough for all that were left out for one reason. A stopped run
		// needs none, nor does what follows a command whose failure says that it was stopped.
		reason := result.Row + "\n" + result.Reason
		explained := f.explained[reason]
		f.explained[reason] = true
		if explained || result.Reason == event.Interrupted || result.Verdict == event.NotRun && afterCutShort {
			return nil
		}
	}
	return results.Explain(result, f.roots)
}

func (r *Run) addMismatch(f *File, e *event.Mismatch) {
	if f.isOpaque {
		return
	}
	mismatch := results.NewMismatch(e.Command)
	r.change(f, func(set *results.Set) { set.AddMismatch(e.Step.Line, mismatch) })
	r.observer.Mismatch(f, e.Step.Line, mismatch)
}

func (r *Run) addWarning(f *File, w *event.Warning) {
	note := results.ExplainWarning(w)
	if f == nil {
		r.observer.Notice(parser.Warning, note.Message())
		return
	}
	if w.Step != nil {
		r.change(f, func(set *results.Set) { set.AddNote(*note) })
	}
	r.observer.Output(f, "warning: "+note.Message())
}
