package runs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"shout/lsp/results"
	"shout/parser"
	"shout/project/config"
	"shout/project/discover"
	"shout/project/plan"
	"shout/project/source"
)

// chooseDocument makes the target of a run of one document, or says why it cannot run.
func (r *Run) chooseDocument() error {
	d, err := r.manager.store.Read(r.request.Document)
	if err != nil {
		return fmt.Errorf("%s: %w", r.request.Document, err)
	}
	defer d.Release()
	path, settings := d.Checker.Path, d.Checker.Settings
	r.isRemembered = d.IsFile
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

// findTests does the part of choosing what to run that takes time.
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
	if r.projects != nil {
		return nil
	}
	r.projects, err = r.frozen.Projects(r.ctx)
	r.isEverything = true
	if err != nil || !r.request.OnlyFailed {
		return err
	}
	if failed := r.failedAmong(targetsOf(r.projects)); len(failed) > 0 {
		r.projects = projectsOf(failed)
		r.isEverything = false
	} else {
		r.observer.Notice(parser.Hint, "no test has failed, so running everything")
	}
	return nil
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
		if c := d.Checker; d.IsFile && d.IsTest() && d.SettingsErr == nil && !isChosen[c.Path] && d.Tally().State == results.Failed {
			failed = append(failed, discover.Target{Path: c.Path, Name: source.Name(c.Settings.Dir, c.Path), Format: c.Format, Settings: c.Settings})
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
