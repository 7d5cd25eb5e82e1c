package watch

import (
	"shout/project/config"
	"shout/project/discover"
)

// Builds has the path of each shout.toml whose "before" has succeeded since its project last changed.
type Builds map[string]bool

// Forget makes every project build again.
func (b Builds) Forget() { clear(b) }

// Record notes a run. A test starts only after its project's "before" has succeeded.
func (b Builds) Record(targets []discover.Target, ran map[string]bool) {
	for _, target := range targets {
		if ran[target.Path] {
			b[target.Settings.File] = true
		}
	}
}

// WithoutCurrent returns the targets with settings that do not build again what is current.
// A project that has an "after" keeps its "before", since the one may undo the other.
func (b Builds) WithoutCurrent(targets []discover.Target) []discover.Target {
	built := map[*config.Settings]*config.Settings{}
	all := make([]discover.Target, len(targets))
	for i, target := range targets {
		if settings := target.Settings; b[settings.File] && settings.After == "" {
			if built[settings] == nil {
				built[settings] = new(*settings)
				built[settings].Before = ""
			}
			target.Settings = built[settings]
		}
		all[i] = target
	}
	return all
}
