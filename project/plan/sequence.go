package plan

import (
	"iter"
	"slices"
	"sort"
	"strings"

	"shout/parser"
)

// Selection is the part of a file to run. The zero value is all of it.
type Selection struct {
	// Section selects the commands whose heading path contains it.
	Section string
	// Lines, in ascending order, each stand for a command or a section to run up to.
	Lines []int
}

// Has reports whether a step that runs was asked for, and does not only prepare for one that was.
func (s Selection) Has(step *Step) bool { return strings.Contains(step.Section, s.Section) }

// Sequence is the steps that one shell runs after the setup: the whole file's, or with @isolate one case's.
type Sequence struct {
	// Case is the case's heading path. It is "" for a whole file.
	Case string
	// Partial is set if the selection has cut the sequence short.
	Partial bool

	// spans are in order. Cases share the first few, and the last is a case's own.
	spans []span
}

// span is the indexes [from, to) of a plan's steps.
type span struct{ from, to int }

// Indexes yields the index of each step in the plan.
func (s *Sequence) Indexes() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, span := range s.spans {
			for i := span.from; i < span.to; i++ {
				if !yield(i) {
					return
				}
			}
		}
	}
}

func (s *Sequence) own() span { return s.spans[len(s.spans)-1] }

func (s *Sequence) has(index int) bool {
	return slices.ContainsFunc(s.spans, func(span span) bool { return span.from <= index && index < span.to })
}

// upTo returns the sequence without the steps from an index on.
func (s *Sequence) upTo(end int) Sequence {
	cut := Sequence{Case: s.Case, Partial: end < s.own().to}
	for _, span := range s.spans {
		if span.from < end {
			span.to = min(span.to, end)
			cut.spans = append(cut.spans, span)
		}
	}
	return cut
}

// Sequences returns what to run, for each row, so that every selected command runs.
func (p *Plan) Sequences(selection Selection) []Sequence {
	all := p.cases()
	if len(all) == 0 {
		all = []Sequence{{spans: []span{{0, len(p.Steps)}}}}
	}
	var chosen []Sequence
	for i, end := range p.ends(all, selection.Lines) {
		last := -1
		for index := range all[i].Indexes() {
			if index < end && selection.Has(&p.Steps[index]) {
				last = index
			}
		}
		if last >= 0 {
			chosen = append(chosen, all[i].upTo(last+1))
		}
	}
	p.dropIdlePreparation(chosen)
	return chosen
}

// stepAt returns the index of the first step on or after a line.
func (p *Plan) stepAt(line int) int {
	return sort.Search(len(p.Steps), func(i int) bool { return p.Steps[i].Line >= line })
}

// cases returns a sequence for each innermost section that has a command, if the file has @isolate.
func (p *Plan) cases() []Sequence {
	if !p.Isolate {
		return nil
	}
	sections := p.File.Sections()
	if len(sections) == 0 {
		return nil
	}
	var cases []Sequence
	var enclosing []parser.Section
	shared := []span{{0, p.stepAt(sections[0].Line)}} // above the first heading, then under each enclosing one
	for i, section := range sections {
		for len(enclosing) > 0 && enclosing[len(enclosing)-1].End <= section.Line {
			enclosing = enclosing[:len(enclosing)-1]
		}
		end := section.End
		if i+1 < len(sections) {
			end = sections[i+1].Line
		}
		own := span{p.stepAt(section.Line), p.stepAt(end)}
		enclosing = append(enclosing, section)
		shared = append(shared[:len(enclosing)], own)
		if section.Commands > 0 && section.Commands == p.countCommands(own) {
			cases = append(cases, Sequence{Case: section.Path, spans: slices.Clone(shared)})
		}
	}
	return cases
}

func (p *Plan) countCommands(s span) int {
	count := 0
	for i := s.from; i < s.to; i++ {
		if p.Steps[i].Write == nil {
			count++
		}
	}
	return count
}

// ends returns, for each sequence, the index at which it stops if the file runs only up to some lines.
func (p *Plan) ends(all []Sequence, lines []int) []int {
	ends := make([]int, len(all))
	if len(lines) == 0 || p.File == nil {
		for i := range all {
			ends[i] = all[i].own().to
		}
		return ends
	}
	// Later lines come first, since the case of one may already run the shared command of another.
	for _, line := range slices.Backward(lines) {
		from, to, ok := p.File.Target(line)
		if !ok {
			continue
		}
		wanted := span{p.stepAt(from), p.stepAt(to)}
		isOwn := reachOwnSteps(all, ends, wanted)
		if !isOwn {
			reachSharedStep(all, ends, wanted.from)
		}
	}
	return ends
}

// reachOwnSteps extends every sequence whose own steps are wanted, and reports whether there is any.
func reachOwnSteps(all []Sequence, ends []int, wanted span) (found bool) {
	for i := range all {
		if own := all[i].own(); own.from < wanted.to && wanted.from < own.to {
			ends[i] = max(ends[i], min(own.to, wanted.to))
			found = true
		}
	}
	return found
}

// reachSharedStep extends the first case that has a shared step, unless some case runs it already.
// One is enough, because all that share the step run the same commands up to it.
func reachSharedStep(all []Sequence, ends []int, index int) {
	first := -1
	for i := range all {
		switch {
		case !all[i].has(index):
		case ends[i] > index:
			return
		case first < 0:
			first = i
		}
	}
	if first >= 0 {
		ends[first] = index + 1
	}
}

// dropIdlePreparation takes the shared steps from each case whose own are all skipped, unless no other case runs them.
func (p *Plan) dropIdlePreparation(sequences []Sequence) {
	covered := map[span]bool{}
	var idle []*Sequence
	for i := range sequences {
		s := &sequences[i]
		if !p.runsAny(s.own()) {
			idle = append(idle, s)
			continue
		}
		for _, span := range s.spans {
			covered[span] = true
		}
	}
	for _, s := range idle {
		// Skipped steps that only this case has stay, so that they are reported.
		first := slices.IndexFunc(s.spans, func(span span) bool { return !covered[span] && span.from < span.to })
		if !slices.ContainsFunc(s.spans[first:], p.runsAny) {
			s.spans = s.spans[first:]
		}
		for _, span := range s.spans[:len(s.spans)-1] {
			covered[span] = true
		}
	}
}

func (p *Plan) runsAny(s span) bool {
	return slices.ContainsFunc(p.Steps[s.from:s.to], func(step Step) bool { return step.Rules.Skip == "" && step.Write == nil })
}

// NeedsShell reports whether a sequence has a command that is not skipped.
func (p *Plan) NeedsShell(s *Sequence) bool { return slices.ContainsFunc(s.spans, p.runsAny) }
