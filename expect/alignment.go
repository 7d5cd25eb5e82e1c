package expect

import (
	"iter"
	"slices"
)

// Expected is an expected line.
type Expected struct {
	// Text is the line as it is written, without its "2> " and its input. Line is its number.
	Text string
	Line int32
	// AnyLines is set for a lone "...". Optional and Repeated are set by their marks.
	AnyLines, Optional, Repeated bool

	isPlain bool
	// matcher is nil if only Text matches.
	matcher *matcher
}

// Matches reports whether the line, which is not a lone "...", can stand for a line of output.
func (e *Expected) Matches(line string) bool {
	if e.matcher == nil {
		return !e.AnyLines && e.Text == line
	}
	return e.matcher.matches(line)
}

// IsSingle reports whether the line takes exactly one line of output.
func (e *Expected) IsSingle() bool { return !e.AnyLines && !e.Optional && !e.Repeated }

// literal returns the only line that matches, if there is just one.
func (e *Expected) literal() (string, bool) {
	switch {
	case e.matcher == nil:
		return e.Text, !e.AnyLines
	case len(e.matcher.literals) == 1:
		return e.matcher.literals[0], true
	}
	return "", false
}

// OpKind says how some expected lines stand to some actual ones.
type OpKind uint8

// The kinds of op.
const (
	// Keep pairs lines that match, one to one.
	Keep OpKind = iota
	// Absorb pairs a lone "...", or one optional or repeated line, with the lines that it takes.
	Absorb
	// Replace pairs lines that differ, one to one.
	Replace
	// Delete is expected lines that did not come.
	Delete
	// Insert is actual lines that were not expected.
	Insert
)

// Op covers the expected lines [Want, WantEnd) and the actual lines [Got, GotEnd).
type Op struct {
	Kind                       OpKind
	Want, WantEnd, Got, GotEnd int
}

// Differs reports whether the op is part of a failure.
func (o Op) Differs() bool { return o.Kind > Absorb }

// Input is a "(type …)" or a "(press …)" as it is written, and the number of its line.
type Input struct {
	Text string
	Line int
}

// Alignment pairs the lines of one stream, or of one frame on a terminal.
type Alignment struct {
	// Stderr is set for standard error, where that is kept apart.
	Stderr bool
	// Input is the one that ends the frame, if any. Prompted is set if the cursor stood on the frame's last line.
	Input    *Input
	Prompted bool
	// Unordered is set if the lines may come in any order. Got is then in the order of Want.
	Unordered bool

	Want []Expected
	Got  Lines
	// Ops cover both sides, in order.
	Ops []Op

	// failedPairs is what match found for unordered lines that do not match, until they are compiled again.
	failedPairs *pairing
}

// Differs reports whether any lines differ.
func (a *Alignment) Differs() bool { return slices.ContainsFunc(a.Ops, Op.Differs) }

// taken yields the index of each expected line that matched, with each actual line that it took.
func (a *Alignment) taken() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for _, op := range a.Ops {
			for g := op.Got; g < op.GotEnd && !op.Differs(); g++ {
				if !yield(min(op.Want+g-op.Got, op.WantEnd-1), a.Got.At(g)) {
					return
				}
			}
		}
	}
}

// match sets Ops if the sides match, and reports whether they do.
func (a *Alignment) match() bool {
	if a.Unordered {
		pairs := pairUnordered(a.Want, a.Got)
		if !pairs.isComplete() {
			a.failedPairs = pairs
			return false
		}
		a.Ops, a.Got = pairs.ops()
		return true
	}
	al := aligner{want: a.Want, got: a.Got}
	if !al.matchInOrder() {
		return false
	}
	a.Ops = al.ops
	return true
}

// matchEach reports whether every stream or frame matches.
func matchEach(alignments []*Alignment) bool {
	for _, a := range alignments {
		if !a.match() {
			return false
		}
	}
	return true
}

// align sets Ops, whether or not the sides match.
func (a *Alignment) align() {
	if a.Unordered {
		pairs := a.failedPairs
		a.failedPairs = nil
		if pairs == nil {
			pairs = pairUnordered(a.Want, a.Got)
		}
		pairs.pairSimilar()
		a.Ops, a.Got = pairs.ops()
	} else if !a.match() {
		al := aligner{want: a.Want, got: a.Got, budget: thoroughWork}
		al.between(len(a.Want), a.Got.Len(), al.byStepping)
		a.Ops = al.ops
	}
}

// aligner builds the ops of an alignment, from the top.
type aligner struct {
	want []Expected
	got  Lines
	ops  []Op
	// w and g are how far the ops reach on each side.
	w, g int
	// budget is the comparisons that are left for the thorough methods.
	budget int
}

// add extends the ops by some expected and some actual lines.
func (a *aligner) add(kind OpKind, wanted, got int) {
	if wanted+got == 0 {
		return
	}
	op := Op{kind, a.w, a.w + wanted, a.g, a.g + got}
	a.w, a.g = op.WantEnd, op.GotEnd
	if last := len(a.ops) - 1; last >= 0 && a.ops[last].Kind == kind && kind != Absorb {
		a.ops[last].WantEnd, a.ops[last].GotEnd = a.w, a.g
	} else {
		a.ops = append(a.ops, op)
	}
}

// addMatch extends the ops by one expected line, and the actual lines that it takes.
func (a *aligner) addMatch(got int) {
	if a.want[a.w].IsSingle() {
		a.add(Keep, 1, got)
	} else {
		a.add(Absorb, 1, got)
	}
}
