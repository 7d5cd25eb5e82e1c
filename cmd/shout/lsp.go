package main

import (
	"context"
	"errors"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"shout/lsp"
)

func newLSP() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Start the language server on stdin and stdout",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			ctx, stop := context.WithCancel(context.Background())
			defer stop()
			// Catching signals takes a tenth of the server's start, and nothing can run before its first answer.
			catchSignals := sync.OnceFunc(func() { context.AfterFunc(untilInterrupted(), stop) })
			err := lsp.Serve(ctx, os.Stdin, stdoutThen(catchSignals), version)
			if errors.Is(err, lsp.ErrNoShutdown) {
				return failed // as the protocol asks
			}
			return err
		},
	}
	cmd.Flags().Bool("stdio", true, "use stdin and stdout, which is the only way")
	return cmd
}

// stdoutThen is a function to call after each write to standard output.
type stdoutThen func()

func (then stdoutThen) Write(text []byte) (int, error) {
	defer then()
	return os.Stdout.Write(text)
}
