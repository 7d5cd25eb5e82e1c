package runs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"shout/lsp/results"
	"shout/lsp/store"
	"shout/parser"
	"shout/project/discover"
	"shout/project/plan"
	"shout/project/source"
)

// namedDocument is what a run knows of a document that its request names.
type namedDocument struct {
	id store.ID
	// isMadeUp is set for a document that is not a file.
	isMadeUp bool
	// undecided, if set, is closed once it is known whether the document is a setup file.
	undecided chan struct{}
}

// chooseDocument adds the target of a document, and gives it its anchors, or says why it cannot run.
func (r *Run) chooseDocument(requested *Document) error {
	d, err := r.manager.store.Read(requested.ID)
	if err != nil {
		return fmt.Errorf("%s: %w", requested.ID, err)
	}
	defer d.Release()
	target := documentTarget(d)
	if _, isTwice := r.named[target.Path]; isTwice {
		return fmt.Errorf("%s is named twice", target.Name)
	}
	if err := checkRunnable(d, target); err != nil {
		return err
	}
	if target.Format.Expectations {
		for _, line := range slices.Sorted(slices.Values(requested.Lines)) {
			target.Lines = append(target.Lines, d.Mapper.FileLine(line))
		}
	}
	r.chosen = append(r.chosen, target)
	r.named[target.Path] = namedDocument{id: d.ID, isMadeUp: !d.IsFile, undecided: d.Undecided}
	requested.anchors, err = anchorsAt(d.Checker.File, target.Lines)
	return err
}

func documentTarget(d *store.Snapshot) discover.Target {
	c := d.Checker
	target := discover.Target{Path: c.Path, Name: source.Name(c.Settings.Dir, c.Path), Format: c.Format, Settings: c.Settings}
	if d.IsOpaque || d.IsForeign {
		target.Format = plan.FormatOf(c.Path)
	}
	return target
}

func checkRunnable(d *store.Snapshot, target discover.Target) error {
	isScript := !target.Format.Expectations
	switch {
	case d.SettingsErr != nil:
		return d.SettingsErr
	case d.Checker.UsedBy != nil, d.Checker.File.IsSetup && !isScript:
		return fmt.Errorf("%s is a setup file; run a transcript that uses it", target.Name)
	case isScript:
		if !target.Settings.Includes(target.Path) {
			return fmt.Errorf("%s is not a transcript, and shout.toml does not include it", target.Name)
		}
	case d.IsOrdinary():
		return fmt.Errorf("%s: %w", target.Name, cmp.Or(target.Format.IsTest(d.Checker.File.String()), errors.New("it has no command")))
	case !d.IsTest() && !d.HasErrors():
		return fmt.Errorf("%s has no command", target.Name)
	}
	return nil
}

// findTests does the part of choosing what to run that takes time.
func (r *Run) findTests() error {
	for _, target := range r.chosen {
		if err := r.awaitRole(target); err != nil {
			return err
		}
	}
	if r.chosen != nil {
		return nil
	}
	projects, err := r.frozen.Projects(r.ctx)
	r.chosen = targetsOf(projects)
	r.isEverything = true
	if err != nil || !r.request.OnlyFailed {
		return err
	}
	if failed := r.failedAmong(r.chosen); len(failed) > 0 {
		r.chosen = failed
		r.isEverything = false
	} else {
		r.observer.Notice(parser.Hint, "no test has failed, so running everything")
	}
	return nil
}

// awaitRole refuses a document that was only just opened, and turns out to be a setup file.
func (r *Run) awaitRole(target discover.Target) error {
	named := r.named[target.Path]
	if named.undecided == nil {
		return nil
	}
	<-named.undecided
	d := r.manager.store.Peek(named.id)
	if d == nil {
		return nil
	}
	defer d.Release()
	if d.Checker.UsedBy == nil {
		return nil
	}
	return checkRunnable(d, target)
}

// failedAmong returns the tests that failed or did not run last time, here or on the command line.
func (r *Run) failedAmong(tests []discover.Target) []discover.Target {
	failed := r.history.Failed(tests, r.frozen.Files)
	isChosen := map[string]bool{}
	for _, target := range failed {
		isChosen[target.Path] = true
	}
	// The history may not have been writable, and no search finds a file that was run by its name alone.
	for _, id := range r.manager.store.WithResults() {
		d := r.manager.store.Peek(id)
		if d == nil {
			continue
		}
		if d.IsFile && d.IsTest() && d.SettingsErr == nil && !isChosen[d.Checker.Path] && d.Results.Tally().State == results.Failed {
			failed = append(failed, documentTarget(d))
		}
		d.Release()
	}
	return failed
}

func targetsOf(projects []*discover.Project) []discover.Target {
	var targets []discover.Target
	for _, project := range projects {
		targets = append(targets, project.Tests...)
	}
	return targets
}

// projectsOf groups targets by where their runs start, in the order of each project's first.
func projectsOf(targets []discover.Target) []*discover.Project {
	var projects []*discover.Project
	byDir := map[string]*discover.Project{}
	for _, target := range targets {
		dir := target.Settings.Dir
		if byDir[dir] == nil {
			byDir[dir] = &discover.Project{Settings: target.Settings}
			projects = append(projects, byDir[dir])
		}
		byDir[dir].Tests = append(byDir[dir].Tests, target)
	}
	return projects
}
