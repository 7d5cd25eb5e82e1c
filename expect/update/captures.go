package update

import (
	"maps"
	"slices"

	"shout/expect"
)

// CapturesAnew reports whether the command, once updated, would give later commands other variables than it did in a plain run.
func (c *Command) CapturesAnew() bool {
	return slices.ContainsFunc(c.Runs, func(run *expect.Comparison) bool { return !maps.Equal(Captures(run), run.Captures) })
}
