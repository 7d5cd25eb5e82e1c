package expect

// byTable finds the best alignment by dynamic programming. Best is most lines
// kept; then each changed line is paired with the new line most like it.
func (a *Alignment) byTable(wantEnd, gotEnd int) {
	const kept = 1 << 30
	// Beside a "...", a match far away is a coincidence, not worth the lines between.
	var inserted int64
	if a.stretchEnd(a.w, wantEnd) < wantEnd {
		inserted = -kept / 32
	}
	top, left, width := a.w, a.g, gotEnd-a.g
	steps := make([]OpKind, (wantEnd-top)*width)

	// row[g] is the best score from this expected line and actual line g on; below is the next row.
	row, below := make([]int64, width+1), make([]int64, width+1)
	for g := range below {
		below[g] = int64(width-g) * inserted
	}
	for w := wantEnd - 1; w >= top; w-- {
		want, rowSteps := &a.Want[w], steps[(w-top)*width:]
		row[width] = 0
		for g := width - 1; g >= 0; g-- {
			line := a.Got.At(left + g)
			step, best := Replace, below[g+1]
			switch {
			case want.AnyLines:
				step, best = Delete, below[g] // here: stop absorbing
			case want.matches(line):
				step, best = Keep, best+kept
			default:
				best += 1 + likeness(want.Text, line)
			}
			if below[g] > best {
				step, best = Delete, below[g]
			}
			if want.AnyLines && row[g+1] > best {
				step, best = Absorb, row[g+1]
			} else if row[g+1]+inserted > best {
				step, best = Insert, row[g+1]+inserted
			}
			rowSteps[g], row[g] = step, best
		}
		row, below = below, row
	}

	for a.w < wantEnd && a.g < gotEnd {
		ahead := steps[(a.w-top)*width+a.g-left : (a.w-top+1)*width]
		switch {
		case a.Want[a.w].AnyLines:
			n := 0
			for n < len(ahead) && (ahead[n] == Absorb || a.w == wantEnd-1) {
				n++
			}
			a.add(Absorb, 1, n)
		case ahead[0] == Delete:
			a.add(Delete, 1, 0)
		case ahead[0] == Insert:
			a.add(Insert, 0, 1)
		default:
			a.add(ahead[0], 1, 1)
		}
	}
	a.blindly(wantEnd, gotEnd)
}

// likeness counts the bytes that two lines share at their starts and at their ends, up to a point.
func likeness(a, b string) int64 {
	limit := min(len(a), len(b), 32)
	start, end := 0, 0
	for start < limit && a[start] == b[start] {
		start++
	}
	for start+end < limit && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return int64(start + end)
}
