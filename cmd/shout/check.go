package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"shout/parser"
	"shout/project/check"
	"shout/project/shellcheck"
	"shout/project/source"
	"shout/runner/report"
)

func newCheck() *cobra.Command {
	var withShellCheck bool
	cmd := &cobra.Command{
		Use:   "check [paths…]",
		Short: "Print the problems that the editor would show, running nothing",
		RunE: func(cmd *cobra.Command, paths []string) error {
			postponeGC()
			var chosen selection
			if err := chosen.read(cmd.Flags(), paths); err != nil {
				return err
			}
			_, found, err := chosen.search(cmd.Context(), &source.Files{})
			if err != nil {
				return err
			}
			reports := check.Found(found)
			if withShellCheck {
				all := slices.Collect(reports)
				if err := addShellCheck(cmd.Context(), all); err != nil {
					return fmt.Errorf("--shellcheck: %w", err)
				}
				reports = slices.Values(all)
			}
			return printProblems(reports)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().BoolVar(&withShellCheck, "shellcheck", false, "also print what ShellCheck finds in the commands")
	addSearchFlags(cmd.Flags())
	addShellFlags(cmd.Flags())
	return cmd
}

// addShellCheck runs one ShellCheck for each core, since it takes far longer than shout's own checks.
func addShellCheck(ctx context.Context, reports []check.Report) error {
	errs := make([]error, len(reports))
	slots := make(chan struct{}, runtime.NumCPU())
	var running sync.WaitGroup
	for i := range reports {
		r := &reports[i]
		if r.File == nil {
			continue
		}
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			findings, err := shellcheck.Find(ctx, r.File)
			if err != nil {
				errs[i] = fmt.Errorf("%s: %w", r.Target.Name, err)
			}
			r.Problems = append(r.Problems, findings...)
			slices.SortStableFunc(r.Problems, func(a, b parser.Problem) int { return a.Range.Start.Line - b.Range.Start.Line })
		})
	}
	running.Wait()
	return cmp.Or(errs...)
}

func printProblems(reports iter.Seq[check.Report]) error {
	var status error
	out := bufio.NewWriter(os.Stdout)
	for r := range reports {
		for _, p := range r.Problems {
			_, _ = fmt.Fprintln(out, report.Problem(r.Target.Name, p)) // Flush reports a failed write
			if p.Severity == parser.Error {
				status = failed
			}
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return status
}
