package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"shout/lsp/store"
	"shout/project/config"
	"shout/project/discover"
	"shout/project/plan"
	"shout/project/source"
	"shout/runner"
	"shout/runner/event"
)

// Run is one run of one document, or of several files.
type Run struct {
	// Name is the document's, as reports show it. It is "" for a run of several files.
	Name string

	manager *Manager
	request Request
	id      int
	ctx     context.Context
	cancel  context.CancelFunc
	done    chan struct{}
	// awaited is closed as each of the runs ends that this one has stopped.
	awaited []chan struct{}
	// frozen is the open documents as they were at the request, and files all that the runner reads.
	frozen *store.Frozen
	files  *source.Files
	// projects is what to run. It is nil until a run of the workspace has searched it.
	projects []*discover.Project
	// undecided, if set, is closed once it is known whether the document is a setup file.
	undecided chan struct{}
	// active holds the files that are running.
	active map[*event.File]*File

	// The rest belongs to whoever consumes events.
	observer Observer
	targets  map[string]discover.Target
	finished int
	outcome  Outcome
}

// Outcome is what a run came to.
type Outcome struct {
	Counts   [event.Verdicts]int
	Failures []Failure
}

// Failure is the first line of a failure's message, and where it stood as its file ran.
type Failure struct {
	File     *File
	Line     int
	Headline string
}

func (m *Manager) newRun(request Request) *Run {
	frozen := m.store.Freeze(request.Document)
	return &Run{
		manager: m,
		request: request,
		done:    make(chan struct{}),
		frozen:  frozen,
		files:   remembering(frozen.Files),
		active:  map[*event.File]*File{},
		targets: map[string]discover.Target{},
	}
}

// remembering returns files that give the same text at every reading, so that the
// results are attached to the very text that the runner read.
func remembering(files *source.Files) *source.Files {
	var texts sync.Map
	return &source.Files{Buffer: func(path string) (string, bool) {
		if text, ok := texts.Load(path); ok {
			return text.(string), true
		}
		text, err := files.Read(path)
		if err != nil {
			return "", false // the caller reads the disk, and meets the error itself
		}
		first, _ := texts.LoadOrStore(path, text.Body)
		return first.(string), true
	}}
}

// chooseDocument makes the target of a run of one document, or says why it cannot run.
func (r *Run) chooseDocument() error {
	d, err := r.manager.store.Read(r.request.Document)
	if err != nil {
		return fmt.Errorf("%s: %w", r.request.Document, err)
	}
	defer d.Release()
	path, settings := d.Checker.Path, d.Checker.Settings
	r.Name = source.Name(settings.Dir, path)
	target := discover.Target{Path: path, Name: r.Name, Format: d.Checker.Format, Settings: settings}
	for _, line := range slices.Sorted(slices.Values(r.request.Lines)) {
		target.Lines = append(target.Lines, d.Mapper.FileLine(line))
	}
	isScript := d.IsOpaque || d.IsForeign
	switch {
	case d.SettingsErr != nil:
		return d.SettingsErr
	case d.Checker.UsedBy != nil, d.Checker.File.IsSetup && !isScript:
		return r.setupFileError()
	case isScript && !slices.ContainsFunc(settings.Include, func(glob config.Glob) bool { return glob.Match(path) }):
		return fmt.Errorf("%s is not a transcript, and shout.toml does not include it", r.Name)
	case isScript:
		target.Format = plan.FormatOf(path)
		target.Lines = nil
	case d.IsOrdinary():
		return fmt.Errorf("%s: %w", r.Name, cmp.Or(target.Format.IsTest(d.Checker.File.String()), errors.New("it has no command")))
	case !d.IsTest() && !d.HasErrors():
		return fmt.Errorf("%s has no command", r.Name)
	default:
		r.undecided = d.Undecided
	}
	r.projects = []*discover.Project{{Settings: settings, Tests: []discover.Target{target}}}
	r.request.anchors, err = anchorsAt(d.Checker.File, target.Lines)
	return err
}

func (r *Run) setupFileError() error {
	return fmt.Errorf("%s is a setup file; run a transcript that uses it", r.Name)
}

// ID is greater for a later run. The IDs of the run's results have it.
func (r *Run) ID() int { return r.id }

// Stop stops the run, and does not wait.
func (r *Run) Stop() { r.cancel() }

// Execute runs, and returns when the teardowns have ended. The error is context.Canceled if the
// run was stopped, and the outcome is then what it had come to.
func (r *Run) Execute(observer Observer) (Outcome, error) {
	defer r.manager.remove(r)
	r.observer = observer
	awaitAll(r.awaited)
	if err := r.findTests(); err != nil {
		return Outcome{}, err
	}
	for _, project := range r.projects {
		for _, target := range project.Tests {
			r.targets[target.Path] = target
		}
	}
	for _, project := range r.projects {
		if r.ctx.Err() != nil {
			break
		}
		options := runner.Options{
			Settings:   project.Settings,
			Files:      r.files,
			Mismatches: true,
			Record:     r.request.ForUpdate,
			AnyOrder:   true,
			AllowEmpty: true,
		}
		_, _ = runner.Run(r.ctx, project.Tests, options, r.consume) // with AllowEmpty it has no error
	}
	return r.outcome, r.ctx.Err()
}

func (r *Run) findTests() (err error) {
	if r.undecided != nil {
		<-r.undecided
		if d := r.manager.store.Peek(r.request.Document); d != nil {
			defer d.Release()
			if d.Checker.File.IsSetup {
				return r.setupFileError()
			}
		}
	}
	if r.projects == nil {
		r.projects, err = r.frozen.Projects(r.ctx)
	}
	return err
}
