package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"shout/parser/suggest"
	"shout/runner/event"
	"shout/runner/report"
)

func newTest() *cobra.Command {
	c := &call{}
	var format string
	var watch bool
	cmd := &cobra.Command{
		Use:   "test [paths…]",
		Short: "Run transcripts",
		Long:  "Run files and directories; with no path, the current directory.\n\"file.shout:12\" runs that file up to and including the command at line 12.",
		RunE: func(cmd *cobra.Command, paths []string) error {
			c.newReporter = report.Formats[format]
			if c.newReporter == nil {
				return fmt.Errorf("--format: unknown format %q%s", format, suggest.OneOf(format, formatNames()))
			}
			c.selection.rewrites = c.options.Update
			if watch {
				return c.perform(cmd.Flags(), paths, func(ctx context.Context) error { return c.watch(ctx, format == "pretty") })
			}
			return c.perform(cmd.Flags(), paths, c.test)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVarP(&c.options.Update, "update", "u", false, "rewrite expectations to what happened")
	flags.BoolVarP(&watch, "watch", "w", false, "run again on each change")
	c.addFlags(flags)
	flags.String("shard", "", "only the I-th of N parts of the files, as `I/N`")
	flags.BoolVar(&c.options.FailFast, "fail-fast", false, "start no further file after one fails")
	flags.BoolVar(&c.options.NoSkip, "no-skip", false, "fail what would be skipped")
	flags.StringVar(&format, "format", "pretty", "`KIND`: "+strings.Join(formatNames(), ", "))
	flags.BoolVarP(&c.verbose, "verbose", "v", false, "print each command as it starts")
	flags.BoolVarP(&c.options.Keep, "keep", "k", false, "keep the temporary directories")
	// Registering fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formatNames(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func formatNames() []string { return slices.Sorted(maps.Keys(report.Formats)) }

func (c *call) test(ctx context.Context) error {
	targets, err := c.find(ctx)
	if err != nil {
		return err
	}
	passed := false
	err = c.run(ctx, c.narrow(targets), false, func(e event.Event) {
		if summary, ok := e.(*event.Summary); ok {
			passed = !summary.Fails()
		}
	})
	if err == nil && !passed {
		return failed
	}
	return err
}
