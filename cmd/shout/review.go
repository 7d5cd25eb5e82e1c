package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"shout/cmd/shout/review"
	"shout/cmd/shout/screen"
	"shout/project/discover"
	"shout/runner/report"
)

func newReview() *cobra.Command {
	c := &call{newReporter: report.WithoutFailures}
	c.options.Mismatches = true
	c.selection.rewrites = true
	cmd := &cobra.Command{
		Use:   "review [paths…]",
		Short: "Run transcripts, and accept or leave each failure",
		Long: "Run the tests once, then show each failure and ask:\n\n" +
			"  y  accept what happened      a  accept this and the rest\n" +
			"  n  leave it                  e  open $EDITOR there\n" +
			"  w  wildcard what differs     r  run the file again\n" +
			"  q  stop\n\nEach answer is saved at once.",
		RunE: func(cmd *cobra.Command, paths []string) error { return c.perform(cmd.Flags(), paths, c.review) },
	}
	cmd.Flags().SortFlags = false
	c.addFlags(cmd.Flags())
	return cmd
}

func (c *call) review(ctx context.Context) error {
	terminal := screen.Open()
	if terminal == nil {
		return errors.New(`review needs a terminal; "shout test -u" accepts everything without asking`)
	}
	defer terminal.Close()
	targets, err := c.find(ctx)
	if err != nil {
		return err
	}
	var failures review.Failures
	err = c.run(ctx, c.narrow(targets), false, failures.Event)
	if err != nil || ctx.Err() != nil || len(failures.Files()) == 0 {
		return err
	}

	options := review.Options{Terminal: terminal, Output: c.output(&c.stdout)}
	options.Rerun = func(ctx context.Context, path string, lineNow func(int) int) error {
		i := slices.IndexFunc(targets, func(t discover.Target) bool { return t.Path == path })
		if i < 0 {
			return errors.New(`only a test can run again here; for "before", start a new review`)
		}
		for n, line := range targets[i].Lines {
			targets[i].Lines[n] = lineNow(line)
		}
		return c.run(ctx, targets[i:i+1], false, failures.Event)
	}
	review.Run(ctx, &failures, options)
	if len(failures.Files()) > 0 {
		return failed
	}
	return nil
}
