package expect

// A stretch with optional or repeated lines is matched as an automaton is: every way
// to read the output so far is followed at once, so no line is read twice.

// state is a position in a stretch. A line that is repeated and not optional has two: one that it needs, and one that loops.
type state struct {
	want        int
	isSkippable bool
	loops       bool
	// nextNeeded is the first state from this one on that cannot be skipped, or the number of states.
	nextNeeded int
}

// reading is one way to read the output from line start on.
type reading struct {
	state, start int
	extras       *extra
}

// extra lists the lines that skippable states took, the latest first. The other states take one each.
type extra struct {
	want    int
	earlier *extra
}

func (a *aligner) statesOf(s stretch) []state {
	var states []state
	for w := s.from; w < s.to; w++ {
		want := &a.want[w]
		if !want.Optional {
			states = append(states, state{want: w})
		}
		if want.Optional || want.Repeated {
			states = append(states, state{want: w, isSkippable: true, loops: want.Repeated})
		}
	}
	// The last state accepts, and takes no line.
	states = append(states, state{want: -1})
	for i := len(states) - 1; i >= 0; i-- {
		states[i].nextNeeded = i
		if states[i].isSkippable {
			states[i].nextNeeded = states[i+1].nextNeeded
		}
	}
	return states
}

// matchMarked adds the ops of a stretch that has optional or repeated lines.
func (a *aligner) matchMarked(s stretch) bool {
	states := a.statesOf(s)
	accepting := len(states) - 1
	readings := []reading{{start: a.g}}
	var next []reading
	// Readings are kept in the order of their states. Of two that need the same
	// state next, the earlier can skip to the later, so the later is dropped.
	keep := func(r reading) {
		if len(next) == 0 || states[next[len(next)-1].state].nextNeeded != states[r.state].nextNeeded {
			next = append(next, r)
		}
	}
	for g := a.g; len(readings) > 0; g++ {
		furthest := readings[len(readings)-1]
		if states[furthest.state].nextNeeded == accepting && (s.to < len(a.want) || g == a.got.Len()) {
			a.addReading(s, furthest)
			return true
		}
		if g == a.got.Len() {
			break
		}
		if s.floats {
			keep(reading{start: g + 1})
		}
		line := a.got.At(g)
		for _, r := range readings {
			needed := states[r.state].nextNeeded
			for i := r.state; i < needed; i++ {
				if !a.want[states[i].want].Matches(line) {
					continue
				}
				after := i + 1
				if states[i].loops {
					after = i
				}
				keep(reading{state: after, start: r.start, extras: &extra{states[i].want, r.extras}})
				break
			}
			if needed != accepting && a.want[states[needed].want].Matches(line) {
				keep(reading{state: needed + 1, start: r.start, extras: r.extras})
			}
		}
		readings, next = next, readings[:0]
	}
	return false
}

func (a *aligner) addReading(s stretch, r reading) {
	if s.floats {
		a.add(Absorb, 1, r.start-a.g)
	}
	counts := make([]int, s.to-s.from)
	for e := r.extras; e != nil; e = e.earlier {
		counts[e.want-s.from]++
	}
	for _, count := range counts {
		if !a.want[a.w].Optional {
			count++
		}
		a.addMatch(count)
	}
}

// preferMarkedLines lets the optional and repeated lines next to a lone "..." take what they
// match from it, so that they capture their variables and show what they matched.
func (a *aligner) preferMarkedLines() {
	isMarked := func(i int) bool {
		return i >= 0 && i < len(a.ops) && a.ops[i].Kind == Absorb && !a.want[a.ops[i].Want].AnyLines
	}
	isEmpty := func(i int) bool { return a.ops[i].Got == a.ops[i].GotEnd }
	takes := func(i, g int) bool {
		want := &a.want[a.ops[i].Want]
		return (want.Repeated || isEmpty(i)) && want.Matches(a.got.At(g))
	}
	for i := range a.ops {
		gap := &a.ops[i]
		if gap.Kind != Absorb || isMarked(i) {
			continue
		}
		first := i
		for isMarked(first-1) && (first == i || isEmpty(first)) {
			first--
		}
		for k := first; k < i; k++ {
			if isEmpty(k) {
				a.ops[k].Got, a.ops[k].GotEnd = gap.Got, gap.Got
			}
			for !isEmpty(i) && takes(k, gap.Got) {
				gap.Got++
				a.ops[k].GotEnd++
			}
		}
		last := i
		for isMarked(last+1) && (last == i || isEmpty(last)) {
			last++
		}
		for k := last; k > i; k-- {
			if isEmpty(k) {
				a.ops[k].Got, a.ops[k].GotEnd = gap.GotEnd, gap.GotEnd
			}
			for !isEmpty(i) && takes(k, gap.GotEnd-1) {
				gap.GotEnd--
				a.ops[k].Got--
			}
		}
	}
}
