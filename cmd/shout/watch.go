package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"shout/cmd/shout/screen"
	"shout/cmd/shout/watching"
	"shout/project/config"
	"shout/project/watch"
	"shout/runner/report"
)

// watch is "shout test --watch". Unless the report is for people, it has stdout to itself, and there are no keys.
func (c *call) watch(ctx context.Context, forPeople bool) error {
	trees, err := watchedTrees(c.selection.paths)
	if err != nil {
		return err
	}
	loop, err := watch.NewLoop(ctx, watch.Options{Trees: trees, Find: c.find})
	if err != nil {
		return err
	}
	defer loop.Close()

	options := watching.Options{Loop: loop, History: c.history, First: c.narrow(loop.Targets()), Run: c.run}
	options.Output = report.Output{Writer: os.Stderr, Dir: c.options.Dir}
	if forPeople {
		options.Output = c.output(&c.stdout)
		options.Terminal = screen.Open()
	}
	if options.Terminal != nil {
		defer options.Terminal.Close()
		c.options.Mismatches = true
	}
	passed := watching.Run(ctx, options)
	if !passed {
		return failed
	}
	return nil
}

// watchedTrees returns the project of the working directory, and that of each path outside it.
func watchedTrees(paths []string) ([]string, error) {
	start, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	var trees []string
	for _, path := range append([]string{start}, paths...) {
		dir := config.Resolve(start, path)
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			dir = filepath.Dir(dir)
		}
		if file := config.Find(dir); file != "" {
			dir = filepath.Dir(file)
		}
		if !slices.ContainsFunc(trees, func(tree string) bool { return config.Within(tree, dir) }) {
			trees = append(trees, dir)
		}
	}
	return trees, nil
}
