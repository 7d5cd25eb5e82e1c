package history

import (
	"cmp"
	"hash/fnv"
	"slices"
	"time"

	"shout/project/plan"
	"shout/runner/event"
)

// key stands for a text, so that the cache holds nothing of a test's own words.
type key uint64

func keyOf(parts ...string) key {
	sum := fnv.New64a()
	for _, part := range parts {
		_, _ = sum.Write([]byte(part + "\x00")) // a hash cannot fail
	}
	return key(sum.Sum64())
}

// record is what is remembered of one file.
type record struct {
	duration time.Duration
	failures []failure
}

// failure is a command that failed or did not run. It holds no line number, since lines move.
type failure struct {
	// command stands for its section and code, and inCase for the section to run again.
	command, inCase key
	// copies is how many commands in the section have this same code. The key cannot tell which
	// of them failed, so a run has retried the failure only if it ran them all.
	copies int
}

// wholeFile is the failure that only a run of the whole file retries.
var wholeFile failure

// attempt is what one run did with one file.
type attempt struct {
	isPartial, hasEnded, isComplete bool
	duration                        time.Duration
	failures                        []failure
	// steps have had a result, and are yet to be put in lines and sections. A whole run that passes
	// needs neither, which takes about 5% off a cram file of 10,000 builtins.
	steps []*plan.Step
	// lines holds the lines that have had a result, by the key of their command.
	lines map[key]map[int]bool
	// sections holds those in which a command has had a result.
	sections map[key]bool
}

func (a *attempt) add(r *event.Result) {
	if r.WholeFile || r.Step == nil {
		if r.Verdict.Fails() {
			a.failures = append(a.failures, wholeFile)
		}
		return
	}
	a.steps = append(a.steps, r.Step)
	switch {
	case !r.Verdict.Fails():
	case r.Case != "" && r.Failures > 1:
		// A shared command failed in several cases, of which the result names one.
		a.failures = append(a.failures, wholeFile)
	default:
		a.failures = append(a.failures, failure{command: commandKey(r.Step), inCase: keyOf(cmp.Or(r.Case, r.Step.Section))})
	}
}

func commandKey(step *plan.Step) key { return keyOf(step.Section, step.Code) }

// indexSteps fills in lines and sections.
func (a *attempt) indexSteps() {
	a.lines = map[key]map[int]bool{}
	a.sections = map[key]bool{}
	for _, step := range a.steps {
		command := commandKey(step)
		if a.lines[command] == nil {
			a.lines[command] = map[int]bool{}
		}
		a.lines[command][step.Line] = true
		a.sections[keyOf(step.Section)] = true
	}
}

func (a *attempt) end(e *event.FileEnd) {
	a.hasEnded = true
	a.isComplete = e.Complete
	if !e.Complete || len(a.failures) > 0 {
		a.indexSteps()
	}
	a.steps = nil
	for i, f := range a.failures {
		a.failures[i].copies = len(a.lines[f.command])
	}
	if e.Complete {
		a.duration = e.Duration
		a.lines = nil
		a.sections = nil
	}
}

// applyTo returns a file's record as it is after the attempt. cases are those that were run whole.
func (a *attempt) applyTo(old record, cases map[key]bool) record {
	failures := slices.Clone(a.failures)
	if !a.hasEnded && !a.isPartial {
		failures = append(failures, wholeFile)
	}
	for _, f := range old.failures {
		wasReached := f != wholeFile && a.sections[f.inCase] && (cases[f.inCase] || len(a.lines[f.command]) >= f.copies)
		if !a.isComplete && !wasReached {
			failures = append(failures, f)
		}
	}
	slices.SortFunc(failures, func(a, b failure) int {
		return cmp.Or(cmp.Compare(a.command, b.command), cmp.Compare(a.inCase, b.inCase), a.copies-b.copies)
	})
	return record{duration: cmp.Or(a.duration, old.duration), failures: slices.Compact(failures)}
}
