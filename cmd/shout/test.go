package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"

	"github.com/fatih/color"
	"github.com/spf13/cobra"

	"shout/parser/suggest"
	"shout/project/source"
	"shout/runner"
	"shout/runner/event"
	"shout/runner/report"
)

// testCall is the options of "shout test".
type testCall struct {
	runner.Options
	filter, shard, format string
	verbose               bool
}

func newTest() *cobra.Command {
	call := testCall{Options: runner.Options{Files: &source.Files{}}}
	cmd := &cobra.Command{
		Use:   "test [paths…]",
		Short: "Run transcripts",
		Long:  "Run files and directories; with no path, the current directory.\n\"file.shout:12\" runs that file up to and including the command at line 12.",
		RunE:  call.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVarP(&call.Update, "update", "u", false, "rewrite expectations to what happened")
	flags.StringVarP(&call.filter, "filter", "t", "", "only files whose path contains `TEXT`")
	flags.StringVar(&call.Section, "name", "", "only sections whose heading path contains `TEXT`")
	flags.StringVar(&call.shard, "shard", "", "only the I-th of N parts of the files, as `I/N`")
	addSearchFlags(flags)
	addRunFlags(flags)
	flags.BoolVar(&call.FailFast, "fail-fast", false, "start no further file after one fails")
	flags.BoolVar(&call.NoSkip, "no-skip", false, "fail a file that would be skipped")
	flags.StringVar(&call.format, "format", "pretty", "write the report as `FORMAT`: pretty, json, tap or junit")
	flags.BoolVarP(&call.verbose, "verbose", "v", false, "print each command as it starts")
	flags.BoolVarP(&call.Keep, "keep", "k", false, "keep the temporary directories")
	// Registering fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formatNames(), cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.MarkFlagDirname("path")
	return cmd
}

func formatNames() []string { return slices.Sorted(maps.Keys(report.Formats)) }

func (c *testCall) run(cmd *cobra.Command, paths []string) (err error) {
	newReporter := report.Formats[c.format]
	if newReporter == nil {
		return fmt.Errorf("--format: unknown format %q%s", c.format, suggest.OneOf(c.format, formatNames()))
	}
	if c.Settings, err = loadSettings(cmd.Flags()); err != nil {
		return err
	}
	postponeGC()
	ctx, stop := untilInterrupted()
	defer stop()
	targets, err := c.targets(ctx, paths, cmd.Flags().Changed("shard"))
	if ctx.Err() != nil {
		return interrupted
	} else if err != nil {
		return err
	}

	if len(targets) > 1 {
		// A goroutine that waits for a shell holds its processor for a while, and would keep the next shell from starting.
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 6)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stdout := &watchedStdout{cancel: cancel}
	reporter := newReporter(report.Output{Writer: stdout, Dir: c.Dir, Files: len(targets), Width: terminalWidth(), Color: !color.NoColor, Quiet: c.verbose})
	consume := reporter.Event
	if verbose := report.Verbose(report.Output{Writer: os.Stderr, Dir: c.Dir}); c.verbose {
		consume = func(e event.Event) { verbose(e); reporter.Event(e) }
	}
	summary, err := runner.Run(ctx, targets, c.Options, consume)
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
