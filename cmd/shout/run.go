package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/fatih/color"
	"github.com/spf13/pflag"

	"shout/cmd/shout/screen"
	"shout/project/discover"
	"shout/project/source"
	"shout/runner"
	"shout/runner/event"
	"shout/runner/history"
	"shout/runner/report"
)

// maxRepeat bounds --repeat, since an update keeps the output of every run.
const maxRepeat = 100_000

// call is what the commands that run tests have in common.
type call struct {
	selection   selection
	options     runner.Options
	newReporter func(report.Output) report.Reporter
	verbose     bool
	onlyFailed  bool
	stdout      watchedStdout
	history     *history.History
}

// addFlags adds the options that choose the tests and say how they run.
func (c *call) addFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&c.onlyFailed, "failed", false, "only what failed or did not run last time")
	c.selection.addFlags(flags)
	addSearchFlags(flags)
	addShellFlags(flags)
	addRunFlags(flags)
	addParallelFlags(flags)
	flags.IntVar(&c.options.Repeat, "repeat", 1, "run each file `N` times, to see what varies")
}

// perform reads the command line, and does some work until it ends or a signal comes. It returns the exit status.
func (c *call) perform(flags *pflag.FlagSet, paths []string, work func(context.Context) error) error {
	if flags.Changed("repeat") && (c.options.Repeat < 1 || c.options.Repeat > maxRepeat) {
		return fmt.Errorf("--repeat: %d is not a number from 1 to %d", c.options.Repeat, maxRepeat)
	}
	if err := c.selection.read(flags, paths); err != nil {
		return err
	}
	c.options.Section = c.selection.section
	c.options.AllowEmpty = c.selection.shard != nil
	c.history = history.New()
	postponeGC()
	ctx, cancel := context.WithCancel(untilInterrupted())
	defer cancel()
	c.stdout.cancel = cancel

	err := work(ctx)
	switch {
	case c.stdout.err != nil:
		tell(fmt.Sprint("cannot write the report: ", source.Cause(c.stdout.err)))
		return failed
	case ctx.Err() != nil:
		return interrupted
	}
	return err
}

// find returns the tests of the call, and takes up the settings of the whole run.
func (c *call) find(ctx context.Context) ([]discover.Target, error) {
	settings, targets, err := c.selection.find(ctx)
	if err == nil {
		c.options.Settings = settings
	}
	return targets, err
}

// narrow applies --failed.
func (c *call) narrow(targets []discover.Target) []discover.Target {
	if !c.onlyFailed {
		return targets
	}
	if failures := c.history.Failed(targets, &source.Files{}); len(failures) > 0 {
		return failures
	}
	tell("no failure is remembered, so everything runs")
	return targets
}

func (c *call) output(writer io.Writer) report.Output {
	return report.Output{Writer: writer, Dir: c.options.Dir, Width: screen.Width(), Color: !color.NoColor}
}

// run runs some tests, reports them, and remembers how they went. Unless
// inOrder is set, a parallel run starts with the files that took longest.
func (c *call) run(ctx context.Context, targets []discover.Target, inOrder bool, consume func(event.Event)) error {
	options := c.options
	options.Files = &source.Files{}
	if !inOrder {
		options.Expected = c.history.Expected
	}
	out := c.output(&c.stdout)
	out.Files = len(targets)
	if c.verbose {
		out.Log = os.Stderr
	}
	reporter := c.newReporter(out)

	c.history.Begin(targets)
	err := runner.Run(ctx, targets, options, func(e event.Event) {
		if start, ok := e.(*event.FileStart); ok && (len(targets) > 1 || start.Tasks > 1) {
			addProcessors()
		}
		consume(e)
		c.history.Observe(e)
		reporter.Event(e)
	})
	c.history.Save()
	reporter.Close()
	return err
}
