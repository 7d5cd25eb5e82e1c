package main

import (
	"bufio"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"shout/parser"
	"shout/project/check"
	"shout/project/source"
	"shout/runner/report"
)

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [paths…]",
		Short: "Print the problems that the editor would show, running nothing",
		RunE:  runCheck,
	}
	addSearchFlags(cmd.Flags())
	return cmd
}

func runCheck(cmd *cobra.Command, paths []string) error {
	_, found, err := search(cmd.Context(), paths, settingOptions(cmd.Flags()), &source.Files{})
	if err != nil {
		return err
	}
	var status error
	out := bufio.NewWriter(os.Stdout)
	for target, p := range check.Found(found) {
		_, _ = fmt.Fprintln(out, report.Problem(target.Name, p)) // Flush reports a failed write
		if p.Severity == parser.Error {
			status = failed
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return status
}
