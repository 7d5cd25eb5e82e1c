package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/fatih/color"
	"github.com/spf13/cobra"

	"shout/parser/suggest"
	"shout/project/source"
	"shout/runner"
	"shout/runner/report"
)

// maxRepeat bounds --repeat, since an update keeps the output of every run.
const maxRepeat = 100_000

// testCall is the options of "shout test".
type testCall struct {
	selection selection
	options   runner.Options
	format    string
	verbose   bool
}

func newTest() *cobra.Command {
	call := &testCall{}
	cmd := &cobra.Command{
		Use:   "test [paths…]",
		Short: "Run transcripts",
		Long:  "Run files and directories; with no path, the current directory.\n\"file.shout:12\" runs that file up to and including the command at line 12.",
		RunE:  call.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVarP(&call.options.Update, "update", "u", false, "rewrite expectations to what happened")
	flags.IntVar(&call.options.Repeat, "repeat", 1, "run each file `N` times; with -u, learn what varies")
	call.selection.addFlags(flags)
	flags.String("shard", "", "only the I-th of N parts of the files, as `I/N`")
	addSearchFlags(flags)
	addRunFlags(flags)
	flags.BoolVar(&call.options.FailFast, "fail-fast", false, "start no further file after one fails")
	flags.BoolVar(&call.options.NoSkip, "no-skip", false, "fail what would be skipped")
	flags.StringVar(&call.format, "format", "pretty", "report as `FORMAT`: pretty, github, json, junit or tap")
	flags.BoolVarP(&call.verbose, "verbose", "v", false, "print each command as it starts")
	flags.BoolVarP(&call.options.Keep, "keep", "k", false, "keep the temporary directories")
	// Registering fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formatNames(), cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.MarkFlagDirname("path")
	return cmd
}

func formatNames() []string { return slices.Sorted(maps.Keys(report.Formats)) }

func (c *testCall) run(cmd *cobra.Command, paths []string) error {
	newReporter := report.Formats[c.format]
	if newReporter == nil {
		return fmt.Errorf("--format: unknown format %q%s", c.format, suggest.OneOf(c.format, formatNames()))
	}
	if c.options.Repeat < 1 || c.options.Repeat > maxRepeat {
		return fmt.Errorf("--repeat: %d is not a number from 1 to %d", c.options.Repeat, maxRepeat)
	}
	c.selection.rewrites = c.options.Update
	if err := c.selection.read(cmd.Flags(), paths); err != nil {
		return err
	}
	tuneRuntime()
	ctx, stop := untilInterrupted()
	defer stop()
	settings, targets, err := c.selection.find(ctx)
	if ctx.Err() != nil {
		return interrupted
	} else if err != nil {
		return err
	}
	c.options.Settings = settings
	c.options.Files = &source.Files{}
	c.options.Section = c.selection.section
	c.options.AllowEmpty = c.selection.shard != nil

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stdout := &watchedStdout{cancel: cancel}
	out := report.Output{Writer: stdout, Dir: settings.Dir, Files: len(targets), Width: terminalWidth(), Color: !color.NoColor}
	if c.verbose {
		out.Log = os.Stderr
	}
	reporter := newReporter(out)
	summary, err := runner.Run(ctx, targets, c.options, reporter.Event)
	reporter.Close()
	switch {
	case err != nil:
		return err
	case stdout.err != nil:
		fmt.Fprintln(os.Stderr, "shout: cannot write the report:", source.Cause(stdout.err))
		return failed
	case summary.Interrupted:
		return interrupted
	case summary.Fails():
		return failed
	}
	return nil
}
