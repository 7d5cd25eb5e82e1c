package expect

// The alignment with the highest score wins. A changed line scores a little for what it shares with its new line,
// so likeness only decides between alignments that keep as many lines.
const (
	// keptScore is for an expected line that matches.
	keptScore = 1 << 30
	// extraScore is for a match of an optional line, or a further one of a repeated line.
	// It is less, so that a required line gets an actual line that both could take.
	extraScore = keptScore / 2
	// skippedScore is for each extra actual line, if the expectation has a lone "...". A match that
	// costs more than 32 extra lines is then taken for a coincidence.
	skippedScore = -keptScore / 32
	// wordTableLimit is the largest table in which lines are also compared by their words.
	wordTableLimit = 1 << 16
)

// step is the best thing to do at one expected line and one actual line.
type step struct {
	kind OpKind
	// repeats is set if a repeated line that took the line before does best to take this one too.
	repeats bool
}

// byTable finds the best alignment by dynamic programming.
func (a *aligner) byTable(wantEnd, gotEnd int) {
	top, left := a.w, a.g
	width := gotEnd - left
	steps := a.fillTable(wantEnd, gotEnd)
	for a.w < wantEnd && a.g < gotEnd {
		want := &a.want[a.w]
		ahead := steps[(a.w-top)*width+a.g-left : (a.w-top+1)*width]
		taken := 0
		switch kind := ahead[0].kind; {
		case want.AnyLines:
			for taken < len(ahead) && (ahead[taken].kind == Absorb || a.w == wantEnd-1) {
				taken++
			}
			a.addMatch(taken)
		case kind == Keep:
			taken = 1
			for taken < len(ahead) && ahead[taken].repeats {
				taken++
			}
			a.addMatch(taken)
		case kind == Delete:
			a.addAbsent()
		case kind == Insert:
			a.add(Insert, 0, 1)
		default:
			a.add(Replace, 1, 1)
		}
	}
	a.blindly(wantEnd, gotEnd)
}

// fillTable returns a row of steps for each expected line up to wantEnd.
func (a *aligner) fillTable(wantEnd, gotEnd int) []step {
	width := gotEnd - a.g
	steps := make([]step, (wantEnd-a.w)*width)
	var insertScore int64
	for _, want := range a.want[a.w:wantEnd] {
		if want.AnyLines {
			insertScore = skippedScore
		}
	}
	var gotWords []wordSet
	for g := a.g; g < gotEnd && len(steps) <= wordTableLimit; g++ {
		gotWords = append(gotWords, wordSetOf(a.got.At(g)))
	}

	// row[g] is the best score from this expected line and actual line g on; below is the next row.
	row, below := make([]int64, width+1), make([]int64, width+1)
	for g := range below {
		below[g] = int64(width-g) * insertScore
	}
	for w := wantEnd - 1; w >= a.w; w-- {
		want := &a.want[w]
		wantWords := wordSetOf(want.Text)
		row[width] = 0
		// afterMatch is the best score from g+1 on, if this line has taken line g.
		afterMatch := below[width]
		for g := width - 1; g >= 0; g-- {
			line := a.got.At(a.g + g)
			matches := want.Matches(line)
			// For a lone "...", Delete means that it takes no more.
			choice, best := step{kind: Delete}, below[g]
			pair, pairScore := Keep, afterMatch+keptScore
			if want.Optional {
				pairScore = afterMatch + extraScore
			}
			if !matches {
				pair, pairScore = Replace, below[g+1]+1+int64(sharedEnds(want.Text, line))
			}
			if !matches && gotWords != nil {
				pairScore += int64(wordWorth * wantWords.shared(&gotWords[g]))
			}
			if pairScore >= best && (matches || !want.AnyLines && !want.Optional) {
				choice.kind, best = pair, pairScore
			}
			if want.AnyLines && row[g+1] > best {
				choice.kind, best = Absorb, row[g+1]
			} else if row[g+1]+insertScore > best {
				choice.kind, best = Insert, row[g+1]+insertScore
			}
			choice.repeats = want.Repeated && matches && afterMatch+extraScore > below[g]
			if choice.repeats {
				afterMatch += extraScore
			} else {
				afterMatch = below[g]
			}
			steps[(w-a.w)*width+g] = choice
			row[g] = best
		}
		row, below = below, row
	}
	return steps
}
