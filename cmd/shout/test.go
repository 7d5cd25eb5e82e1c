package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/fatih/color"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"shout/parser/suggest"
	"shout/runner"
	"shout/runner/config"
	"shout/runner/discover"
	"shout/runner/event"
	"shout/runner/report"
	"shout/runner/source"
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

// postponeGC puts off the first collection until the heap is 20 MB, which most runs never reach.
func postponeGC() {
	usual := debug.SetGCPercent(500)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

func warn(message string) { fmt.Fprintln(os.Stderr, "shout: warning:", report.Visible(message)) }

// untilInterrupted returns a context that a signal ends, so that there is time to clean up.
func untilInterrupted() (context.Context, context.CancelFunc) {
	// Once it is asked for, SIGPIPE no longer kills the process: the write fails instead.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := []os.Signal{syscall.SIGINT, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(context.Background(), signals...)
}

// watchedStdout stops the run when its report can no longer be written.
type watchedStdout struct {
	cancel context.CancelFunc
	err    error
}

func (w *watchedStdout) Write(text []byte) (int, error) {
	n, err := os.Stdout.Write(text)
	if err != nil && w.err == nil {
		w.err = err
		w.cancel()
	}
	return n, err
}

// terminalWidth returns nil unless stdout is a terminal that can be drawn on.
func terminalWidth() func() int {
	const stdout = 1
	if !term.IsTerminal(stdout) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return func() int {
		if width, _, err := term.GetSize(stdout); err == nil && width > 0 {
			return width
		}
		return 80
	}
}
