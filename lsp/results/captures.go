package results

import (
	"maps"
	"math"
	"slices"
	"strings"

	"shout/expect"
	"shout/expect/update"
	"shout/parser"
)

// An expectation that captures a @var gives it to the commands that follow.
// So theirs are the only results that depend on another command's expectation.

// captured returns the variables that one run of a command gave to those that followed.
func (s *Set) captured(c *expect.Comparison) map[string]string {
	if s.Run.ForUpdate && !c.OK() {
		return update.Captures(c)
	}
	return c.Captures
}

// checkCaptures notes whether an entry's expectation, as it is now, captures what it did in the run.
func (s *Set) checkCaptures(e *Entry, now *parser.Case) {
	if !s.Run.HasVariables {
		return
	}
	mayCapture := slices.ContainsFunc(now.Expected, func(run parser.Run) bool { return strings.Contains(run.Text, "$") })
	differs := slices.ContainsFunc(e.Runs, func(c *expect.Comparison) bool {
		var captures map[string]string
		if mayCapture {
			captures = expect.Compare(now, c.Notation, c.Actual).Captures
		}
		return !maps.Equal(captures, s.captured(c))
	})
	at, listed := slices.BinarySearch(s.recapturing, e.item)
	if differs == listed {
		return
	}
	if differs {
		s.recapturing = slices.Concat(s.recapturing[:at], []int{e.item}, s.recapturing[at:])
	} else {
		s.recapturing = slices.Concat(s.recapturing[:at], s.recapturing[at+1:])
	}
	s.findStale()
}

// gapAfter returns the gap that a new command just after an item would make.
func gapAfter(i int) gap {
	return gap{above: i, below: i + 1, depth: math.MaxInt, startsWithCommand: true}
}
