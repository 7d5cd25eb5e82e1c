// Shout runs and updates transcripts of command-line programs, and is their language server.
package main

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"shout/parser/suggest"
	"shout/runner/helpers"
	"shout/runner/report"
)

// version is also in CHANGELOG.md and vscode/package.json.
const version = "0.2.0"

//go:embed example.shout
var example string

// exitStatus is an error that has been reported already. Any other error is a wrong call.
type exitStatus int

const (
	failed      exitStatus = 1
	wrongCall   exitStatus = 2
	interrupted exitStatus = 130
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	if len(os.Args) > 1 && os.Args[1] == helpers.Subcommand {
		os.Exit(helpers.Main(os.Args[2:], os.Stdout, os.Stderr))
	}
	err := newRoot().Execute()
	if err == nil {
		return
	}
	status, reported := errors.AsType[exitStatus](err)
	if !reported {
		for line := range strings.Lines(strings.TrimSpace("shout: " + err.Error())) {
			fmt.Fprintln(os.Stderr, report.Visible(strings.TrimSuffix(line, "\n")))
		}
		status = wrongCall
	}
	os.Exit(int(status))
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "shout",
		Short:         "Test command-line programs with transcripts",
		Long:          introduction(),
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("shout {{.Version}}\n")
	root.SetFlagErrorFunc(explainFlag)
	root.AddCommand(newTest(), newReview(), newShell(), newCheck(), newLSP(),
		printer("example", "Print a short transcript that passes", example),
		printer("version", "Print the version", "shout "+version+"\n"))

	// Left alone, cobra answers an unknown shell with its help and status 0.
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Args = cobra.ArbitraryArgs
		completion.RunE = func(_ *cobra.Command, args []string) error {
			name := strings.Join(args, " ")
			return fmt.Errorf("no completion for %q%s", name, suggest.OneOf(name, []string{"bash", "zsh", "fish", "powershell"}))
		}
	}
	return root
}

func printer(name, summary, text string) *cobra.Command {
	return &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		_, err := os.Stdout.WriteString(text)
		return err
	}}
}

// explainFlag adds the nearest option to the error for an unknown one.
func explainFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	if hint := suggest.Hint("--"+unknown.GetSpecifiedName(), names); hint != "" && unknown.GetSpecifiedShortnames() == "" {
		return fmt.Errorf("%w%s", err, hint)
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}
