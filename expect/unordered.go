package expect

import (
	"fmt"
	"slices"
	"strings"

	"shout/parser"
)

// maxUnordered is the most lines on either side of an unordered command. Pairing more could take gigabytes.
const maxUnordered = 2_000_000

// CheckSize returns an error if a case and its output are too large to compare.
func CheckSize(c *parser.Case, output string) error {
	if !c.Unordered() {
		return nil
	}
	if max(countExpected(c), strings.Count(output, "\n")) > maxUnordered {
		return fmt.Errorf(`"#: unordered" has a limit of %d lines; sort the output instead`, maxUnordered)
	}
	return nil
}

// none stands for no line and no group.
const none = -1

// mostReserved bounds the room that a map is given beforehand, since its keys may all be the same.
const mostReserved = 1 << 17

// pairing says which expected line takes each actual line, when their order is free.
type pairing struct {
	want []Expected
	got  Lines
	// partner holds the actual line of each expected line, and taker the expected line of each actual one.
	partner, taker []int32
	// repeater holds, for each actual line, a repeated line that can take it besides its partner.
	repeater []int32
	// isSimilar marks the expected lines whose partner is only like them.
	isSimilar   []bool
	hasAnyLines bool
}

func filledWithNone(length int) []int32 { return slices.Repeat([]int32{none}, length) }

// pairUnordered finds a pairing that leaves nothing over, if there is one, and else one that leaves little.
func pairUnordered(want []Expected, got Lines) *pairing {
	p := &pairing{
		want: want, got: got, isSimilar: make([]bool, len(want)),
		partner: filledWithNone(len(want)), taker: filledWithNone(got.Len()), repeater: filledWithNone(got.Len()),
	}
	if groups := p.pairLiterals(); len(groups) > 0 {
		p.pairGroups(groups)
	}
	return p
}

func (p *pairing) pair(w, g int32) {
	p.partner[w] = g
	p.taker[g] = w
}

// pairLiterals pairs each line that needs one exact text with that text, which no other
// choice can better. It returns the other lines in groups, since equal ones are interchangeable.
func (p *pairing) pairLiterals() []*group {
	var first map[string]int32
	var following []int32
	type key struct {
		text               string
		optional, repeated bool
	}
	var groups []*group
	byKey := make(map[key]*group, min(len(p.want), mostReserved))
	for w := range p.want {
		want := &p.want[w]
		text, isLiteral := want.literal()
		switch {
		case want.AnyLines:
			p.hasAnyLines = true
		case isLiteral && want.IsSingle():
			if first == nil {
				first, following = listByText(p.got)
			}
			if g := first[text] - 1; g != none {
				p.pair(int32(w), g)
				first[text] = following[g] + 1
			}
		default:
			k := key{want.Text, want.Optional, want.Repeated}
			own := byKey[k]
			if own == nil {
				own = &group{want: want}
				byKey[k] = own
				groups = append(groups, own)
			}
			own.members = append(own.members, int32(w))
		}
	}
	return groups
}

// listByText returns one more than the index of the first line that has each text, and for each line the next with its text.
func listByText(lines Lines) (first map[string]int32, following []int32) {
	first = make(map[string]int32, lines.Len())
	following = make([]int32, lines.Len())
	for g := lines.Len() - 1; g >= 0; g-- {
		following[g] = first[lines.At(g)] - 1
		first[lines.At(g)] = int32(g) + 1
	}
	return first, following
}

// pairGroups pairs the lines that can match in more than one way. A line that has been
// paired stays paired, though its partner may change. So the lines that need a partner, on either side, come first.
func (p *pairing) pairGroups(groups []*group) {
	var open []int32
	for g, taker := range p.taker {
		if taker == none {
			open = append(open, int32(g))
		}
	}
	findCandidates(groups, p.got, open)
	var needed, optional []*group
	for _, group := range groups {
		if group.want.Optional {
			optional = append(optional, group)
		} else {
			needed = append(needed, group)
		}
		if group.want.Repeated {
			p.noteRepeats(group)
		}
	}

	m := bipartite{got: p.got, groups: groups, holder: make([]*group, p.got.Len()), visitedIn: make([]int32, p.got.Len())}
	isFree := func(g int32) bool { return m.holder[g] == nil }
	needsPartner := func(g int32) bool { return isFree(g) && p.repeater[g] == none }
	if !p.hasAnyLines {
		m.fill(needed, needsPartner)
		m.fill(optional, needsPartner)
	}
	m.fill(needed, isFree)
	m.fill(optional, isFree)
	for g, group := range m.holder {
		if group != nil {
			p.pair(group.members[0], int32(g))
			group.members = group.members[1:]
		}
	}
}

func (p *pairing) noteRepeats(repeated *group) {
	for _, g := range repeated.candidates {
		if p.repeater[g] == none && repeated.want.Matches(p.got.At(int(g))) {
			p.repeater[g] = repeated.members[0]
		}
	}
}

func (p *pairing) isMissing(w int) bool {
	return p.partner[w] == none && !p.want[w].Optional && !p.want[w].AnyLines
}

// isLeftOver reports whether only a lone "..." could take an actual line.
func (p *pairing) isLeftOver(g int) bool { return p.taker[g] == none && p.repeater[g] == none }

func (p *pairing) isComplete() bool {
	for w := range p.want {
		if p.isMissing(w) {
			return false
		}
	}
	for g := range p.got.Len() {
		if p.isLeftOver(g) && !p.hasAnyLines {
			return false
		}
	}
	return true
}

// ops returns the pairing as ops, with the actual lines put in the order of the expected ones.
func (p *pairing) ops() ([]Op, Lines) {
	var leftOver []int32
	repeats := map[int32][]int32{}
	for g := range p.got.Len() {
		if p.isLeftOver(g) {
			leftOver = append(leftOver, int32(g))
		} else if p.taker[g] == none {
			repeats[p.repeater[g]] = append(repeats[p.repeater[g]], int32(g))
		}
	}
	a := aligner{want: p.want}
	order := make([]int32, 0, p.got.Len())
	for w := range p.want {
		if p.partner[w] != none {
			order = append(order, p.partner[w])
		}
		if p.want[w].AnyLines {
			order = append(order, leftOver...)
			leftOver = nil
		} else if p.want[w].Repeated {
			order = append(order, repeats[int32(w)]...)
		}
		switch {
		case p.isSimilar[w]:
			a.add(Replace, 1, 1)
		case p.isMissing(w):
			a.add(Delete, 1, 0)
		default:
			a.addMatch(len(order) - a.g)
		}
	}
	a.add(Insert, 0, len(leftOver))
	return a.ops, p.got.reordered(append(order, leftOver...))
}
