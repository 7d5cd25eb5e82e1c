package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"shout/lsp"
)

func newLSP() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Start the language server on stdin and stdout",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			// Asking for signals takes a tenth of the server's start, and at first there is nothing to clean up.
			ctx, stop := context.WithCancel(context.Background())
			defer stop()
			go func() { context.AfterFunc(untilInterrupted(), stop) }()
			err := lsp.Serve(ctx, os.Stdin, os.Stdout, version)
			if errors.Is(err, lsp.ErrNoShutdown) {
				return failed // as the protocol asks
			}
			return err
		},
	}
	cmd.Flags().Bool("stdio", true, "use stdin and stdout, which is the only way")
	return cmd
}
