package main

import (
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"shout/project/config"
)

// addSearchFlags adds the settings that decide which files are found and how they are read.
func addSearchFlags(flags *pflag.FlagSet) {
	flags.StringArray("include", nil, "also discover files that match `GLOB`, such as '*.t' (repeatable)")
	flags.String("shell", "", "use `CMD` for files without @shell (default sh)")
	flags.StringArray("path", nil, "put `DIR` in front of PATH (repeatable)")
}

// addRunFlags adds the other settings.
func addRunFlags(flags *pflag.FlagSet) {
	flags.String("timeout", "", "stop a command after `DUR`; 0 is never (default 10s)")
	flags.Bool("clean-env", false, "inherit no variables")
	flags.Bool("parallel", false, "run files at the same time")
	flags.Int64P("jobs", "j", 0, "run `N` files at once; implies --parallel")
	flags.Int64("port-from", config.DefaultPort, "give the first file port `N` as $PORT")
}

// loadSettings reads shout.toml, and then the options that bear the names of its keys.
func loadSettings(flags *pflag.FlagSet) (*config.Settings, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	settings, err := config.Load(dir)
	if err != nil {
		return nil, err
	}
	for _, key := range config.Keys() {
		if !flags.Changed(key) {
			continue
		}
		if err := settings.Set(key, flagValue(flags, key), dir); err != nil {
			return nil, fmt.Errorf("--%s: %w", key, err)
		}
	}
	for i := range settings.Include {
		settings.Include[i].FromOption = flags.Changed("include")
	}
	return settings, nil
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
