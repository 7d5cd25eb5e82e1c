package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"shout/project/config"
)

// addSearchFlags adds the settings that decide which files are found.
func addSearchFlags(flags *pflag.FlagSet) {
	flags.StringArray("include", nil, "also find files that match `GLOB`, such as '*.t'")
	flags.StringArray("exclude", nil, "do not find files that match `GLOB`")
}

// addShellFlags adds the settings that decide how a file's commands are read.
func addShellFlags(flags *pflag.FlagSet) {
	flags.String("shell", "", "use `CMD` for files without @shell (default sh)")
	flags.StringArray("path", nil, "put `DIR` in front of PATH (repeatable)")
	_ = cobra.MarkFlagDirname(flags, "path") // it fails only for a flag that does not exist
}

// addRunFlags adds the settings that matter only once a file runs.
func addRunFlags(flags *pflag.FlagSet) {
	flags.String("timeout", "", "stop a command after `DUR`; 0 is never (default 10s)")
	flags.Bool("clean-env", false, "inherit no variables")
	flags.Int64("port-from", config.DefaultPort, "give the first file port `N` as $PORT")
}

func addParallelFlags(flags *pflag.FlagSet) {
	flags.Bool("parallel", false, "run files and cases at the same time")
	flags.Int64P("jobs", "j", 0, "run `N` at once; implies --parallel")
}

// settingOptions returns the options given that bear the names of shout.toml's keys.
func settingOptions(flags *pflag.FlagSet) config.Options {
	options := config.Options{}
	for _, key := range config.Keys() {
		if flags.Changed(key) {
			options[key] = flagValue(flags, key)
		}
	}
	return options
}

// flagValue returns an option's value in the type that TOML would give it.
func flagValue(flags *pflag.FlagSet, name string) any {
	if value, err := flags.GetBool(name); err == nil {
		return value
	}
	if value, err := flags.GetInt64(name); err == nil {
		return value
	}
	value := flags.Lookup(name).Value
	list, ok := value.(pflag.SliceValue)
	if !ok {
		return value.String()
	}
	var items []any
	for _, item := range list.GetSlice() {
		items = append(items, item)
	}
	return items
}
