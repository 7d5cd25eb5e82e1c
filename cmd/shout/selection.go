package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"shout/project/config"
	"shout/project/discover"
	"shout/project/source"
)

// selection is the part of a call that chooses the tests.
type selection struct {
	paths           []string
	options         config.Options
	filter, section string
	// shard is nil unless the call asks for one.
	shard *discover.Shard
	// rewrites is set if the files may be updated.
	rewrites bool
	// warned has the warnings that were given, since watching searches again and again.
	warned map[string]bool
}

func (s *selection) addFlags(flags *pflag.FlagSet) {
	flags.StringVarP(&s.filter, "filter", "t", "", "only files whose path contains `TEXT`")
	flags.StringVar(&s.section, "name", "", "only sections whose heading path contains `TEXT`")
}

// read completes the selection once the command line is parsed.
func (s *selection) read(flags *pflag.FlagSet, paths []string) error {
	s.paths = paths
	s.warned = map[string]bool{}
	s.options = settingOptions(flags)
	if flags.Changed("shard") {
		shard, err := discover.ParseShard(flags.Lookup("shard").Value.String())
		if err != nil {
			return fmt.Errorf("--shard: %w", err)
		}
		s.shard = &shard
	}
	return nil
}

// find returns the settings of the whole run, and its tests, as the disk has them now.
func (s *selection) find(ctx context.Context) (*config.Settings, []discover.Target, error) {
	files := &source.Files{}
	settings, found, err := s.search(ctx, files)
	if err != nil {
		return nil, nil, err
	}
	targets, err := s.withoutSetupFiles(found, files)
	if err == nil {
		targets, err = discover.Filter(targets, s.filter)
	}
	if err == nil && s.section != "" {
		targets, err = discover.WithSection(targets, s.section, files)
	}
	if err == nil && s.shard != nil {
		targets = s.shard.Of(targets)
	}
	return settings, targets, err
}

func (s *selection) withoutSetupFiles(found *discover.Found, files *source.Files) ([]discover.Target, error) {
	tests, setupFiles := found.Tests(files, discover.InSearch)
	if len(tests) == 0 {
		return nil, fmt.Errorf("nothing to run: %s is a setup file", setupFiles[0].Name)
	}
	if !s.rewrites {
		return tests, nil
	}
	// A setup file looks like a test if the search came to none of its users. Look further before rewriting it.
	tests, allSetupFiles := found.Tests(files, discover.InProject)
	for _, t := range allSetupFiles {
		if !slices.ContainsFunc(setupFiles, func(known discover.Target) bool { return known.Path == t.Path }) {
			s.warn(t.Name + " is a setup file, and those are never updated")
		}
	}
	return tests, nil
}

func (s *selection) warn(message string) {
	if !s.warned[message] {
		s.warned[message] = true
		tell("warning: " + message)
	}
}

// search finds the files of a call, which are at least one, and the settings of the working directory.
func (s *selection) search(ctx context.Context, files *source.Files) (*config.Settings, *discover.Found, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, nil, err
	}
	tree := config.NewTree(dir, s.options)
	settings, err := tree.Start()
	if err != nil {
		return nil, nil, err
	}
	found, err := discover.Find(ctx, s.paths, tree, files)
	if err != nil {
		return nil, nil, err
	}
	if found.SettingsErr != nil {
		return nil, nil, found.SettingsErr
	}
	for _, warning := range found.Warnings {
		s.warn(warning)
	}
	return settings, found, found.Empty()
}
