package expect

import (
	"slices"
	"strings"
)

// OpKind says how some expected lines stand to some actual ones.
type OpKind uint8

// The kinds of op.
const (
	// Keep pairs lines that match, one to one.
	Keep OpKind = iota
	// Absorb pairs one "..." line with the lines that it stands for.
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

// Alignment is ops that cover both sides, in order.
type Alignment struct {
	Want []Pattern
	Got  Lines
	Ops  []Op

	w, g   int // how far Ops reach
	budget int // comparisons left for the thorough methods
}

// add extends the ops by some expected and some actual lines.
func (a *Alignment) add(kind OpKind, wanted, got int) {
	if wanted+got == 0 {
		return
	}
	op := Op{kind, a.w, a.w + wanted, a.g, a.g + got}
	a.w, a.g = op.WantEnd, op.GotEnd
	if last := len(a.Ops) - 1; last >= 0 && a.Ops[last].Kind == kind && kind != Absorb {
		a.Ops[last].WantEnd, a.Ops[last].GotEnd = a.w, a.g
	} else {
		a.Ops = append(a.Ops, op)
	}
}

// place aligns the sides if they match. Putting each stretch between two "..."
// lines as early as it fits never loses a match, so there is no backtracking.
func (a *Alignment) place() bool {
	wantEnd, gotEnd := len(a.Want), a.Got.Len()
	for a.w < wantEnd {
		floats, at := a.Want[a.w].AnyLines, a.g
		from := a.w
		if floats {
			from++
		}
		to := a.stretchEnd(from, wantEnd)
		if floats && to == wantEnd {
			at = gotEnd - (to - from)
		} else if floats {
			at = a.find(from, to, a.g, gotEnd)
		}
		if at < a.g || at+to-from > gotEnd || a.mismatch(from, to, at) >= 0 {
			return false
		}
		if floats {
			a.add(Absorb, 1, at-a.g)
		}
		a.add(Keep, to-from, to-from)
	}
	return a.g == gotEnd
}

// stretchEnd returns the index of the next "..." line, or limit.
func (a *Alignment) stretchEnd(from, limit int) int {
	for from < limit && !a.Want[from].AnyLines {
		from++
	}
	return from
}

// mismatch returns the first of the expected lines [from, to) that differs when they are put at an actual line, or -1.
func (a *Alignment) mismatch(from, to, at int) int {
	for w := from; w < to; w++ {
		if !a.Want[w].matches(a.Got.At(at + w - from)) {
			return w
		}
	}
	return -1
}

// find returns the first actual line in [at, limit) where the expected lines [from, to) fit, or -1.
func (a *Alignment) find(from, to, at, limit int) int {
	if to-from > 8 && !slices.ContainsFunc(a.Want[from:to], func(p Pattern) bool { return !p.isLiteral() }) {
		return a.findText(from, to, at, limit)
	}
	// The line that failed last is the likeliest to fail again.
	for suspect := -1; at+to-from <= limit; at++ {
		if suspect >= 0 && !a.Want[suspect].matches(a.Got.At(at+suspect-from)) {
			continue
		}
		if suspect = a.mismatch(from, to, at); suspect < 0 {
			return at
		}
	}
	return -1
}

// findText is find for literal lines, in linear time however they repeat.
func (a *Alignment) findText(from, to, at, limit int) int {
	var needle strings.Builder
	needle.WriteByte('\n')
	for _, p := range a.Want[from:to] {
		needle.WriteString(p.Text)
		needle.WriteByte('\n')
	}
	text := a.Got.text[a.Got.starts[at]:a.Got.starts[limit]]
	if strings.HasPrefix(text, needle.String()[1:]) {
		return at
	}
	offset := strings.Index(text, needle.String())
	if offset < 0 {
		return -1
	}
	return at + strings.Count(text[:offset+1], "\n")
}
