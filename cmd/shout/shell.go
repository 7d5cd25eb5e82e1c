package main

import (
	"context"
	"fmt"
	"io"

	"github.com/fatih/color"
	"github.com/spf13/cobra"

	"shout/project/config"
	"shout/project/source"
	"shout/runner"
	"shout/runner/event"
	"shout/runner/report"
)

func newShell() *cobra.Command {
	c := &call{}
	cmd := &cobra.Command{
		Use:   "shell FILE[:LINE]",
		Short: "Open a prompt in a transcript's own shell, at a command or a failure",
		Long: "Run a file up to just before the command at LINE, or else to its first failure,\n" +
			"or its end. Then give a prompt in that shell, with its directory, variables,\n" +
			"functions, macros, mocks and servers. The teardowns run when you leave.",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf(`shell takes one file, as in "shout shell a.shout:12", and got %d`, len(args))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, paths []string) error { return c.perform(cmd.Flags(), paths, c.shell) },
	}
	addShellFlags(cmd.Flags())
	addRunFlags(cmd.Flags())
	return cmd
}

func (c *call) shell(ctx context.Context) error {
	targets, err := c.find(ctx)
	if err != nil {
		return err
	}
	written := c.selection.paths[0]
	target := targets[0]
	if named := config.Resolve(c.options.Dir, written); target.Path != named && config.Within(named, target.Path) {
		return fmt.Errorf("%s is a directory; name one file, such as %s", written, target.Name)
	}
	c.options.Files = &source.Files{}
	out := c.output(&c.stdout)
	out.Files = 1
	reporter := report.Formats["pretty"](out)
	reported := false
	consume := func(e event.Event) {
		_, isResult := e.(*event.Result)
		reported = reported || isResult
		reporter.Event(e)
	}
	err = runner.Inspect(ctx, target, c.options, consume, func(stop runner.Stop) {
		reporter.Close()
		text := banner(out, target.Name, stop)
		if reported {
			text = "\n" + text
		}
		_, _ = io.WriteString(out.Writer, text) // perform reports a failed write
		// The teardowns get a report of their own, which must draw no progress over the prompt.
		out.Width = nil
		reporter = report.Formats["pretty"](out)
	})
	reporter.Close()
	// Once a test has had a verdict, the call was not wrong.
	if err != nil && reported && ctx.Err() == nil {
		tell(err.Error())
		return failed
	}
	return err
}

// banner says where the prompt is.
func banner(out report.Output, name string, stop runner.Stop) string {
	where := "at the end of " + name
	help := "Ctrl-D leaves, and runs the teardowns."
	if stop.Step != nil {
		where = "before "
		if stop.Failure != nil || stop.NewShell {
			where = "after "
		}
		where += fmt.Sprintf("%s:%d", source.Name(out.Dir, stop.Step.Path), stop.Step.Line+1)
		help = "Up recalls that command. " + help
	}
	if stop.Case != "" {
		where += fmt.Sprintf(`, in the case "%s"`, stop.Case)
	}
	if stop.Row != "" {
		where += ", with @each " + stop.Row
	}
	text := out.Paint("A shell "+report.Visible(where), color.Bold) + "\n"
	if stop.NewShell {
		text += out.Paint("The test's own shell has ended, so only its directory is as it was.", color.FgYellow) + "\n"
	}
	return text + out.Paint(help, color.Faint) + "\n"
}
