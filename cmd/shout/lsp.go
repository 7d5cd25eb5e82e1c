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
			// Catching signals takes a tenth of the server's start, so it is done meanwhile. Nothing can run before the first answer.
			catchSignals := sync.OnceFunc(func() { context.AfterFunc(untilInterrupted(), stop) })
			go catchSignals()
			err := lsp.Serve(ctx, os.Stdin, preparedStdout{catchSignals}, version)
			if errors.Is(err, lsp.ErrNoShutdown) {
				return failed // as the protocol asks
			}
			return err
		},
	}
	cmd.Flags().Bool("stdio", true, "use stdin and stdout, which is the only way")
	return cmd
}

// preparedStdout is standard output, with something to finish before each write.
type preparedStdout struct{ prepare func() }

func (w preparedStdout) Write(text []byte) (int, error) {
	w.prepare()
	return os.Stdout.Write(text)
}
