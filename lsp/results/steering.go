package results

import (
	"maps"
	"math"
	"slices"
	"strings"

	"shout/expect"
	"shout/expect/update"
	"shout/parser"
	"shout/runner/event"
)

// An expectation steers the run if it captures a @var, types on a terminal, or ends the retries
// of "#: eventually". Only then do the results of the commands that follow depend on it.

// captured returns the variables that one run of a command gave to those that followed.
func (s *Set) captured(c *expect.Comparison) map[string]string {
	if s.Run.ForUpdate && !c.OK() {
		return update.Captures(c)
	}
	return c.Captures
}

// capturesOtherwise reports whether an entry's expectation, as it is now, does not capture what it did in the run.
func (s *Set) capturesOtherwise(e *Entry, now *parser.Case) bool {
	if !s.Run.HasVariables {
		return false
	}
	mayCapture := slices.ContainsFunc(now.Expected, func(run parser.Run) bool { return strings.Contains(run.Text, "$") })
	return slices.ContainsFunc(e.Runs, func(c *expect.Comparison) bool {
		var captures map[string]string
		if mayCapture {
			captures = expect.Compare(now, c.Notation, c.Actual).Captures
		}
		return !maps.Equal(captures, s.captured(c))
	})
}

// inputs returns what an expectation types and presses.
func (s *Set) inputs(c *parser.Case) []string {
	if !s.Run.Notations.Terminal {
		return nil
	}
	var inputs []string
	for _, line := range c.ExpectedLines() {
		if input := s.Run.Notations.Split(line).Input; input != "" {
			inputs = append(inputs, input)
		}
	}
	return inputs
}

// checkSteering notes whether an entry's expectation, as it is now, would steer the run another way.
func (s *Set) checkSteering(e *Entry, now *parser.Case) {
	typesOtherwise := e.hidden && !slices.Equal(s.inputs(now), s.inputs(e.expected))
	// The retries of a failure went on to the timeout, so its expectation did not end them.
	retriesOtherwise := e.hidden && e.Verdict == event.Passed && parser.HasMark(now.Marks, "eventually")
	differs := typesOtherwise || retriesOtherwise || s.capturesOtherwise(e, now)
	at, listed := slices.BinarySearch(s.diverging, e.item)
	if differs == listed {
		return
	}
	if differs {
		s.diverging = slices.Concat(s.diverging[:at], []int{e.item}, s.diverging[at:])
	} else {
		s.diverging = slices.Concat(s.diverging[:at], s.diverging[at+1:])
	}
	s.findStale()
}

// gapAfter returns the gap that a new command just after an item would make.
func gapAfter(i int) gap {
	return gap{above: i, below: i + 1, depth: math.MaxInt, startsWithCommand: true}
}
