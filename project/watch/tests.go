package watch

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"shout/project/config"
	"shout/project/discover"
	"shout/project/plan"
	"shout/project/source"
)

// tests is the tests of a project and the files that they use. It does not change once it is made.
type tests struct {
	targets []discover.Target
	// uses holds each test's own file and then its setup files and fixtures, by paths without links.
	uses map[string][]string
	// users is the reverse of uses.
	users map[string][]string
}

// with returns some tests. It reads those that are new or stale, and takes what the others use from t.
func (t *tests) with(targets []discover.Target, stale map[string]bool) *tests {
	now := &tests{targets: targets, uses: map[string][]string{}, users: map[string][]string{}}
	files := &source.Files{}
	for _, target := range targets {
		uses, isKnown := t.uses[target.Path]
		if !isKnown || stale[target.Path] {
			uses = readUses(target, files)
		}
		now.uses[target.Path] = uses
		for _, path := range uses {
			now.users[path] = append(now.users[path], target.Path)
		}
	}
	return now
}

func readUses(target discover.Target, files *source.Files) []string {
	uses := []string{target.Path}
	if target.Err == nil && target.Format.Directives {
		text, _ := files.Read(target.Path) // the run reports a file that cannot be read
		header, _ := target.Format.Resolve(target.Path, target.Format.Parse(text.Body, target.Settings.Dir), files, target.Settings)
		for _, setup := range header.Setups {
			uses = append(uses, setup.Path)
		}
		uses = append(uses, header.Fixtures()...)
	}
	for i, path := range uses {
		uses[i] = source.Real(path)
	}
	return uses
}

// has reports whether a file is itself a test.
func (t *tests) has(path string) bool {
	return slices.ContainsFunc(t.users[path], func(test string) bool { return t.uses[test][0] == path })
}

// usersOf returns the tests that are a file, or use it or a folder above it.
func (t *tests) usersOf(path string) []string {
	var users []string
	for path := range upward(path) {
		users = append(users, t.users[path]...)
	}
	return users
}

// files returns all that must be watched wherever it is.
func (t *tests) files() []string {
	files := slices.Collect(maps.Keys(t.users))
	seen := map[*config.Settings]bool{}
	for _, target := range t.targets {
		if settings := target.Settings; settings != nil && !seen[settings] {
			seen[settings] = true
			if path := config.Find(filepath.Dir(target.Path)); path != "" {
				files = append(files, source.Real(path))
			}
		}
	}
	return files
}

// after returns the tests as they are after some changes. It returns t itself if they are the same.
func (t *tests) after(ctx context.Context, changes map[string]Kind, find func(context.Context) ([]discover.Target, error)) (*tests, error) {
	stale := map[string]bool{}
	mustFind := false
	for path, kind := range changes {
		users := t.usersOf(path)
		// An edit can make a test only of a file that could be one. A comment in Markdown can come or go.
		format := plan.FormatOf(path)
		mustFind = mustFind || kind != Modified || len(users) == 0 && format.Directives || hasOptedOut(path, format)
		if filepath.Base(path) == config.FileName {
			mustFind = true
			users = slices.Collect(maps.Keys(t.uses))
		}
		for _, test := range users {
			stale[test] = true
		}
	}
	// A search of a large project takes longer than most tests, so a plain save is spared it.
	if !mustFind && maps.EqualFunc(t.uses, t.with(t.targets, stale).uses, slices.Equal) {
		return t, nil
	}
	targets, err := find(ctx)
	if err != nil {
		return nil, err
	}
	return t.with(targets, stale), nil
}

// hasOptedOut reports whether a file must ask to be a test, and does not.
func hasOptedOut(path string, format *plan.Format) bool {
	if !format.AsksFirst() {
		return false
	}
	text, _ := source.Read(path) // a file that cannot be read does not ask
	return format.IsTest(text.Body) != nil
}

// rerun returns what the changes that led from before to t call for.
func (t *tests) rerun(before *tests, changed []string) Rerun {
	rerun := Rerun{Changed: changed}
	affected := map[string]bool{}
	for _, path := range changed {
		users := slices.Concat(before.usersOf(path), t.usersOf(path))
		rerun.Everything = rerun.Everything || len(users) == 0
		for _, test := range users {
			affected[test] = true
		}
	}
	for _, target := range t.targets {
		if rerun.Everything || affected[target.Path] || before.uses[target.Path] == nil {
			rerun.Targets = append(rerun.Targets, target)
		}
	}
	for _, target := range before.targets {
		if t.uses[target.Path] == nil {
			rerun.Deleted = append(rerun.Deleted, target.Path)
		}
	}
	return rerun
}
