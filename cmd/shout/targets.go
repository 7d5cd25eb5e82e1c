package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"shout/project/config"
	"shout/project/discover"
)

func (c *testCall) targets(ctx context.Context, paths []string, sharded bool) ([]discover.Target, error) {
	shard, err := discover.ParseShard(c.shard)
	if sharded && err != nil {
		return nil, fmt.Errorf("--shard: %w", err)
	}
	targets, err := find(ctx, paths, c.Settings)
	if err != nil {
		return nil, err
	}
	if targets = discover.Tests(targets, targets, c.Files); c.Update {
		// A setup file that is named alone would run as a test, and must still not be rewritten.
		tests := discover.Tests(targets, discover.WithNeighbours(targets), c.Files)
		for _, t := range targets {
			if len(tests) < len(targets) && !slices.ContainsFunc(tests, func(test discover.Target) bool { return test.Path == t.Path }) {
				warn(t.Name + " is a setup file, and those are never updated")
			}
		}
		targets = tests
	}
	if targets, err = discover.Filter(targets, c.filter); err == nil && c.Section != "" {
		targets, err = discover.WithSection(targets, c.Section, c.Files)
	}
	if err != nil || !sharded {
		return targets, err
	}
	c.AllowEmpty = true
	return shard.Of(targets), nil
}

// find is the search that "test" and "check" share.
func find(ctx context.Context, paths []string, settings *config.Settings) ([]discover.Target, error) {
	found, err := discover.Find(ctx, paths, settings)
	if err != nil {
		return nil, err
	}
	for _, warning := range found.Warnings {
		warn(warning)
	}
	if len(found.Files) == 0 {
		return nil, errors.New("nothing to run: found no .shout file; \"shout example\" prints one to start from")
	}
	return found.Files, nil
}
